"""The pages, and the ways between them."""

from typing import NoReturn

import streamlit as st

from causal_core.project.folders import APP_FOLDER, ASSETS

TITLES = {
    "start": "Start",
    "data": "Data",
    "discover": "Discover",
    "graph": "Graph",
    "generate": "Generate",
    "experiments": "Experiments",
    "workshop": "Workshop",
}


def page(name: str) -> "st.Page":
    return st.Page(APP_FOLDER / "pages" / f"{name}.py", title=TITLES[name], url_path=name, default=name == "start")


def go_to(name: str, **query: str) -> NoReturn:
    st.switch_page(page(name), query_params=query)


def go_to_while_polling(name: str) -> NoReturn:
    """Let the browser open the page. After `go_to`, a poll that was still on its way would leave that page blank."""
    with st.container(key="onward"):
        st.page_link(page(name), label=f"Opening the {TITLES[name]} page")
        st.components.v2.component("onward", js=(ASSETS / "onward.js").read_text(encoding="utf-8"))()
    st.stop()


def next_step(label: str, name: str, *, primary: bool = True, **query: str) -> None:
    """A button that opens another page."""
    if st.button(label, type="primary" if primary else "secondary"):
        go_to(name, **query)
