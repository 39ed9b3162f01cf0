import streamlit as st

from causal_core.lessons.catalogue import catalogue
from causal_core.ui.visitors import current_workspace
from causal_core.ui.workshop.challenge import challenge_page
from causal_core.ui.workshop.lesson import lesson_page
from causal_core.ui.workshop.links import CHALLENGE
from causal_core.ui.workshop.menu import menu

workspace = current_workspace()
lessons, faults = catalogue()
wanted = st.query_params.get("lesson")

if wanted == CHALLENGE:
    challenge_page(workspace)
elif lesson := next((lesson for lesson in lessons if lesson.key == wanted), None):
    lesson_page(workspace, lesson, following=lessons[lessons.index(lesson) + 1 :])
else:
    menu(workspace, lessons, faults, unknown=wanted)
