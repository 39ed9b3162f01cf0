"""A download that is made from the values on screen, even one that was typed just before the click.

Streamlit's own download button fetches what the page's last run offered. A plain button's click carries every
widget's value with it, so here the click makes the file, and the browser then fetches it by a random token.
"""

import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from causal_core.io.text import Upload
from causal_core.project.folders import ASSETS
from causal_core.ui.components import shown_errors
from causal_core.ui.gate import cookie_name
from causal_core.ui.visitors import current_workspace, visitors

FILES_KEPT = 3


def download_button(label: str, make: Callable[[], bytes | str], file_name: str, **look: Any) -> None:
    """Use it wherever the file depends on a text or number box. `look` goes to `st.button`."""
    key = look.pop("key", label)
    asked, ready = f"download asked {key}", f"download ready {key}"
    # The flag outlasts a run of the page that a later click cuts short.
    st.button(label, key=f"download {key}", on_click=st.session_state.update, args=({asked: True},), **look)
    files = current_workspace().downloads
    if st.session_state.get(asked):
        token = secrets.token_hex(16)
        with shown_errors(), st.spinner("Making the file"):
            content = make()
            files[token] = Upload(file_name, content.encode() if isinstance(content, str) else content)
        st.session_state.update({asked: False, ready: token})
        for old in list(files)[:-FILES_KEPT]:
            del files[old]
    if (made := st.session_state.get(ready)) in files:
        with st.container(key=f"fetch {key}"):
            fetch = st.components.v2.component("fetch", js=(ASSETS / "fetch.js").read_text(encoding="utf-8"))
            fetch(data={"url": f"download/{made}"})


def _send(request: Request) -> Response:
    file = visitors().workspace(request.cookies.get(cookie_name(), "")).downloads.get(request.path_params["token"])
    if file is None:
        return PlainTextResponse("This file is no longer kept. Press its Download button again.", 404)
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name, safe='')}"}
    return Response(file.content, headers=headers, media_type="application/octet-stream")


DOWNLOAD_ROUTE = Route("/download/{token}", _send)
