"""Start with `streamlit run app.py`, or with the `causal-explorer` command."""

import streamlit as st
from starlette.middleware import Middleware

from causal_core.ui.downloads import DOWNLOAD_ROUTE
from causal_core.ui.gate import Gate
from causal_core.ui.graph.script import SCRIPT_ROUTE
from causal_core.ui.shell import show_current_page
from causal_core.ui.visitors import lifespan


def main() -> None:
    show_current_page()


# Streamlit finds this line by parsing the file, so it must keep this form.
app = st.App(main, routes=[DOWNLOAD_ROUTE, SCRIPT_ROUTE], middleware=[Middleware(Gate)], lifespan=lifespan)
