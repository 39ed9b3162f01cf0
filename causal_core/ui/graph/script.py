"""The graph view's JavaScript. The browser fetches it once, since a component's own script comes with every change."""

import hashlib
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from causal_core.project.folders import ASSETS


@cache
def graph_asset(name: str) -> str:
    return (ASSETS / "graph" / name).read_text(encoding="utf-8")


@cache
def loader() -> str:
    """The component's script. The address changes with the content, so the browser may keep it for good."""
    address = f"graph-view.js?{hashlib.blake2s(_script(), digest_size=8).hexdigest()}"
    view = f'import(new URL("{address}", document.baseURI))'
    return f"export default function (page) {{\n  {view}.then((view) => view.default(page));\n}}"


@cache
def _script() -> bytes:
    """pyvis' own page fetches from a CDN, so its bundled library is used, with an `exports` of its own."""
    library = (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")
    wrapped = f"const vis = {{}};\n(function (exports, module) {{\n{library}\n}}).call(globalThis, vis, {{}});\n"
    return (wrapped + "\n".join(map(graph_asset, ("crowd.js", "pane.js", "paint.js", "view.js")))).encode()


def _send(_: Request) -> Response:
    return Response(_script(), headers={"Cache-Control": "private, max-age=31536000"}, media_type="text/javascript")


SCRIPT_ROUTE = Route("/graph-view.js", _send)
