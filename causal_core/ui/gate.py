"""Who may connect, and which workspace is theirs."""

import hmac
import os
import re
import secrets
from html import escape
from string import Template

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from causal_core.project.folders import ASSETS, JOIN_CODE_VARIABLE

COOKIE_SECONDS = 365 * 24 * 3600
_SIGNING_KEY = secrets.token_bytes()


def join_code() -> str | None:
    return os.environ.get(JOIN_CODE_VARIABLE)


def cookie_name() -> str:
    """Browsers share cookies between ports, so a room must not overwrite the teacher's own."""
    return "causal_explorer_room" if join_code() else "causal_explorer"


def _signed(visitor: str) -> str:
    return f"{visitor}.{hmac.new(_SIGNING_KEY, visitor.encode(), 'sha256').hexdigest()}"


def _is_admitted(cookie: str) -> bool:
    """A room admits the cookies that this process issued. A local server also honours its earlier ones."""
    if not re.fullmatch(r"[0-9a-f]{32}\.[0-9a-f]{64}", cookie):
        return False
    return not join_code() or hmac.compare_digest(cookie, _signed(cookie.partition(".")[0]))


class Gate:
    """ASGI middleware that checks the join code, if there is one, and gives each visitor a random cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_admitted(HTTPConnection(scope).cookies.get(cookie_name(), "")):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif _has_code(HTTPConnection(scope)):
            await self.app(scope, receive, _with_new_cookie(send))
        else:
            await HTMLResponse(_join_page(HTTPConnection(scope)), 403)(scope, receive, send)


def _has_code(connection: HTTPConnection) -> bool:
    code, given = join_code(), connection.query_params.get("code", "").strip().lower()
    return not code or hmac.compare_digest(given.encode(), code.encode())


def _join_page(connection: HTTPConnection) -> str:
    """A form that asks for the same address again, with the code added."""
    query = connection.query_params
    kept = ((escape(name), escape(value)) for name, value in query.multi_items() if name != "code")
    return Template((ASSETS / "join.html").read_text(encoding="utf-8")).substitute(
        fields="".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in kept),
        refusal="That is not this room's code. Check it and try again." if "code" in query else "",
    )


def _with_new_cookie(send: Send) -> Send:
    cookie = f"{cookie_name()}={_signed(secrets.token_hex(16))}"

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            attributes = f"Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
            MutableHeaders(scope=message).append("Set-Cookie", f"{cookie}; {attributes}")
        await send(message)

    return send_with_cookie
