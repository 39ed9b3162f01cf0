"""One lesson: a question, a guess, a live run, and what it showed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import streamlit as st

from causal_core.jobs.job import Job
from causal_core.lessons.lesson import Lesson
from causal_core.lessons.staging import Findings, Staging, measure
from causal_core.ui.components import page_header
from causal_core.ui.job_status import job_result
from causal_core.ui.text import markdown_safe
from causal_core.ui.workshop.links import CHALLENGE, explore, lesson_button
from causal_core.ui.workshop.pictures import draw_picture
from causal_core.ui.workspace import Workspace


@dataclass
class Notebook:
    """Where one student is in one lesson."""

    guess: str | None = None
    choices: dict[str, str] = field(default_factory=dict)


def lesson_notebook(workspace: Workspace, lesson: Lesson) -> Notebook:
    notebooks: dict[str, Notebook] = workspace.memory.setdefault("lessons", {})
    return notebooks.setdefault(lesson.key, Notebook())


def lesson_page(workspace: Workspace, lesson: Lesson, following: Sequence[Lesson]) -> None:
    notebook, opening = lesson_notebook(workspace, lesson), Staging(lesson, lesson.opening)
    page_header(markdown_safe(lesson.title))
    st.markdown(_without_images(lesson.story))
    _job(workspace, opening)  # It runs while the student thinks.
    if notebook.guess is None:
        _ask(lesson, notebook)
        return
    staging = opening
    if findings := _findings(workspace, opening):
        _verdict(opening, findings, notebook.guess)
        staging = Staging(lesson, _controls(lesson, notebook))
        if findings := _findings(workspace, staging):
            _panels(staging, findings)
            with st.container(border=True):
                st.subheader("What it showed", anchor=False)
                st.markdown(_without_images(staging.showed(findings, markdown_safe)))
    _ways_on(workspace, staging, following)


def _findings(workspace: Workspace, staging: Staging) -> Findings | None:
    return job_result(_job(workspace, staging), "The run", lambda: workspace.jobs.pop(repr(staging), None))


def _job(workspace: Workspace, staging: Staging) -> Job:
    """Each position of the controls has its own slot, so that moving on stops no warm worker. A room runs it once."""
    key = repr(staging)
    return workspace.jobs.get(key) or workspace.submit(key, measure, staging.exhibits(), share=key)


def _ask(lesson: Lesson, notebook: Notebook) -> None:
    with st.container(border=True):
        st.subheader(markdown_safe(lesson.question), anchor=False)
        texts = [guess.text for guess in lesson.guesses]
        guess = st.radio("Your guess", texts, None, format_func=markdown_safe, key=f"guess {lesson.key}")
        st.button("Find out", type="primary", disabled=guess is None, on_click=setattr, args=(notebook, "guess", guess))
    lesson_button("All lessons", None, type="tertiary")


def _verdict(opening: Staging, findings: Findings, guess: str) -> None:
    right = [guess.text for guess in opening.right_guesses(findings)]
    asked = f"{markdown_safe(opening.lesson.question)} You guessed: *{markdown_safe(guess)}*."
    if guess in right:
        st.success(f"{asked} **The first run agrees.**")
    else:
        st.info(f"{asked} The first run says: **{markdown_safe(', or '.join(right) or 'None of the guesses')}**.")


def _controls(lesson: Lesson, notebook: Notebook) -> dict[str, str]:
    with st.container(horizontal=True, gap="medium"):
        for name, control in lesson.controls.items():
            key = f"control {lesson.key} {name}"
            if st.session_state.get(key) not in control.choices:
                kept = notebook.choices.get(name)
                st.session_state[key] = kept if kept in control.choices else lesson.opening[name]
            label, choices = markdown_safe(control.label), list(control.choices)
            st.segmented_control(label, choices, format_func=markdown_safe, required=True, key=key)
            notebook.choices[name] = st.session_state[key]
    return {name: notebook.choices[name] for name in lesson.controls}


def _panels(staging: Staging, findings: Findings) -> None:
    panels = staging.lesson.panels
    for wide, group in groupby(panels, lambda name: panels[name].wide):
        names = list(group)
        across = 1 if wide else 2 if len(names) == 4 else 3
        for row in (names[start : start + across] for start in range(0, len(names), across)):
            for name, column in zip(row, st.columns(len(row)), strict=True):
                with column:
                    title = staging.title(panels[name]) or name.capitalize()
                    st.markdown(f"**{markdown_safe(title)}**")
                    draw_picture(findings[name].picture, title, key=f"panel {name}", wide=len(row) == 1)


def _ways_on(workspace: Workspace, staging: Staging, following: Sequence[Lesson]) -> None:
    with st.container(horizontal=True):
        title, key = (following[0].title, following[0].key) if following else ("The challenge", CHALLENGE)
        lesson_button(f"Next: {markdown_safe(title)}", key, type="primary")
        if st.button("Explore this data", help="Make it the current data, and run any method on it."):
            explore(workspace, staging.data())
        lesson_button("All lessons", None, type="tertiary")


def _without_images(markdown: str) -> str:
    """An image would be fetched from the web."""
    return markdown.replace("![", "!\u2060[")
