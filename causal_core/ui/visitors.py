"""The server's shared state: the pool, and each visitor's workspace."""

import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module

import streamlit as st

from causal_core.errors import InputError
from causal_core.jobs.job import Job
from causal_core.jobs.pool import Pool
from causal_core.project.autosave import Autosave
from causal_core.ui.gate import cookie_name, join_code
from causal_core.ui.workspace import Workspace

IDLE_SECONDS = 3 * 3600
MAX_VISITORS = 200
WORKERS_PER_ROOM_VISITOR = 2
TIDY_EVERY_SECONDS = 1.0
LOOPBACK = ("127.0.0.1", "localhost", "::1")
FIRST_PAINT_SECONDS = 1.0
SLOW_TO_IMPORT = ("pyvis.network", "scipy.special", "gadjid")
WARM_UP = (
    "causal_core.methods.discover",
    "causal_core.jobs.warm_up:d3pm",
    "causal_core.jobs.warm_up:paire",
    "causal_core.jobs.warm_up:search",
    "causal_core.jobs.warm_up:generate",
)


class Visitors:
    def __init__(self, pool: Pool, *, local: bool) -> None:
        self.pool, self._local = pool, local
        self._lock = threading.Lock()
        self._workspaces: dict[str, Workspace] = {}

    def workspace(self, visitor: str) -> Workspace:
        with self._lock:
            if visitor not in self._workspaces:
                if len(self._workspaces) >= MAX_VISITORS:
                    raise InputError(f"This room is full, with {MAX_VISITORS} visitors. Try again later.")
                self._workspaces[visitor] = Workspace(self.pool, Autosave(visitor) if self._local else None)
            self._workspaces[visitor].last_seen = time.monotonic()
            return self._workspaces[visitor]

    def tidy(self, *, closing: bool = False) -> None:
        """Save local work, and free the workspaces that nobody has used for hours."""
        for visitor, workspace in list(self._workspaces.items()):
            idle = time.monotonic() - workspace.last_seen > IDLE_SECONDS and not workspace.busy
            if workspace.autosave:
                workspace.autosave.save(workspace.project, now=idle or closing)
            if idle or closing:
                self._workspaces.pop(visitor, None)


@cache
def visitors() -> Visitors:
    local = not join_code() and st.get_option("server.address") in LOOPBACK
    return Visitors(Pool(warm_up=WARM_UP, per_owner=None if local else WORKERS_PER_ROOM_VISITOR), local=local)


def current_workspace() -> Workspace:
    """The workspace of the visitor whose page is being drawn."""
    return visitors().workspace(str(st.context.cookies.get(cookie_name(), "")))


@cache
def warm_up_soon() -> None:
    """Warm the workers and the other pages while the user reads the first, once the browser has drawn it."""

    def warm_up() -> None:
        time.sleep(FIRST_PAINT_SECONDS)
        _start_workers()
        for module in SLOW_TO_IMPORT:
            import_module(module)

    threading.Thread(target=warm_up, daemon=True).start()


@cache
def _start_workers() -> Job:
    """One of them lists the devices."""
    visitors().pool.prestart()
    return visitors().pool.lane().start("causal_core.jobs.compute:available_devices")


def devices() -> list[str]:
    """The devices, best first, once a worker has found them. The server itself never imports torch."""
    search = _start_workers()
    return search.result() if search.succeeded else []


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    everyone, stopping = visitors(), threading.Event()

    def keep_tidy() -> None:
        while not stopping.wait(TIDY_EVERY_SECONDS):
            everyone.tidy()

    threading.Thread(target=keep_tidy, daemon=True).start()
    yield
    stopping.set()
    everyone.tidy(closing=True)
    everyone.pool.shutdown()
