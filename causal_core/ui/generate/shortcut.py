"""From two clicked variables on the Graph page to the effect of one on the other."""

from collections.abc import Sequence

import streamlit as st

from causal_core.ui.generate.fitted import Source
from causal_core.ui.navigation import go_to
from causal_core.ui.text import markdown_safe

VIEW_KEY, EFFECT_TAB = "generate view", "Effect"
_ASKED, _CLICKED = "effect asked", "effect clicked"


def effect_button(selected: Sequence[str], variables: Sequence[str]) -> None:
    """For the selected edge, or for the last two variables that were clicked."""
    pair = list(selected)
    if len(pair) == 1:
        pair = [*(name for name in st.session_state.get(_CLICKED, []) if name not in selected), *selected][-2:]
    st.session_state[_CLICKED] = pair if len(selected) == 1 else []
    if not pair or not set(pair) <= set(variables):
        return
    if len(set(pair)) == 1:
        st.caption(markdown_safe(f"Click another variable for the effect of {pair[0]} on it."))
    elif st.button(markdown_safe(f"Estimate the effect of {pair[0]} on {pair[1]}"), key="estimate effect"):
        st.session_state[_ASKED] = pair
        go_to("generate")


def open_asked_effect(source: Source) -> None:
    """Call it before the Generate page's tabs are drawn."""
    if pair := st.session_state.pop(_ASKED, None):
        st.session_state[VIEW_KEY] = EFFECT_TAB
        choose_pair(source, *pair)


def choose_pair(source: Source, treatment: str, outcome: str) -> None:
    st.session_state.update({source.key("Treatment"): treatment, source.key(f"Outcome {treatment}"): outcome})
