"""D³PM's two recipes, side by side."""

from typing import Any

import streamlit as st

from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.options import describe_options

RECIPES = {
    "default": ("Default", "Seconds. Any column type, and units do not matter."),
    "paper": ("As published", "The paper's own training. A minute or more, on numbers in their raw units."),
}


def choose_recipe() -> tuple[dict[str, Any], list[str]]:
    """The option that says which was chosen, and the names of the other options that it takes."""
    preset = st.radio(
        "Recipe",
        list(RECIPES),
        format_func=lambda name: RECIPES[name][0],
        captions=[caption for _, caption in RECIPES.values()],
        key="d3pm option preset",
        persist_state="session",
    )
    if preset == "paper":
        return {"preset": preset}, ["epochs"]
    return {}, [option.name for option in describe_options(D3pmOptions) if option.name not in ("preset", "epochs")]
