"""The server's shared state: the pool, and each visitor's workspace."""

import threading
import time
from functools import cache

import streamlit as st

from causal_core.jobs.job import Job
from causal_core.jobs.pool import Pool
from causal_core.ui.gate import cookie_name, join_code
from causal_core.ui.workspace import Workspace

IDLE_SECONDS = 2 * 3600
LOOPBACK = ("127.0.0.1", "localhost", "::1")
WARM_UP = ("causal_core.methods.discover", "torch")

_lock = threading.Lock()
_workspaces: dict[str, Workspace] = {}


def is_local() -> bool:
    return not join_code() and st.get_option("server.address") in LOOPBACK


@cache
def pool() -> Pool:
    return Pool(warm_up=WARM_UP, per_owner=None if is_local() else 2)


@cache
def _device_search() -> Job:
    return pool().lane().start("causal_core.compute:available_devices")


def devices() -> list[str]:
    """The devices, best first, once a worker has found them. The server itself never imports torch."""
    search = _device_search()
    return search.result() if search.succeeded else []


def current_workspace() -> Workspace:
    """The workspace of the visitor whose page is being drawn."""
    visitor = str(st.context.cookies.get(cookie_name(), ""))
    with _lock:
        if visitor not in _workspaces:
            _workspaces[visitor] = Workspace(pool(), local=is_local())
            _device_search()
        workspace = _workspaces[visitor]
        workspace.last_seen = time.monotonic()
    return workspace
