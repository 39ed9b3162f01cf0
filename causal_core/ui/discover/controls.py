"""Choosing a method and starting it."""

from pkgutil import resolve_name
from typing import Any

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.methods.auto.suitability import objection, suitable_methods
from causal_core.methods.registry import METHODS, Method
from causal_core.ui.components import shown_errors
from causal_core.ui.discover.first import what_came_first
from causal_core.ui.discover.recipe import choose_recipe
from causal_core.ui.discover.sharing import share_link
from causal_core.ui.forms import options_form
from causal_core.ui.genes.regulator_choice import who_may_regulate
from causal_core.ui.job_status import duration
from causal_core.ui.links import MAX_SEED
from causal_core.ui.text import markdown_safe
from causal_core.ui.visitors import devices
from causal_core.ui.workspace import Workspace

SECONDS_WORTH_A_WARNING = 10
DEVICE_LABELS = {"cuda": "GPU (CUDA)", "mps": "GPU (Apple)", "cpu": "CPU"}


def choose_method() -> Method:
    name = st.radio(
        "Method",
        list(METHODS),
        format_func=lambda name: f"**{METHODS[name].label}**",
        captions=[method.assumes for method in METHODS.values()],
        key="method",
        persist_state="session",
        label_visibility="collapsed",
    )
    return METHODS[name]


def run_controls(workspace: Workspace, data: Dataset, method: Method) -> None:
    what_came_first(workspace.project, data)
    who_may_regulate(workspace, data)
    buttons = st.container(border=True)
    with buttons:
        st.subheader(method.label, anchor=False)
        recipe, shown = choose_recipe() if method.name == "d3pm" else ({}, None)
        shown = ["find_hidden"] if method.name == "auto" else shown  # Its regulators are asked for above.
    with st.expander("Advanced options"):
        seed, device = _seed_and_device()
        options: dict[str, Any] = recipe | options_form(method.options_class, method.name, only=shown, columns=2)
    chosen = st.session_state.setdefault("options of each method", {})
    chosen[method.name] = options
    share_link(workspace, method.name, seed, options)

    with buttons:
        if refusal := objection(method, data):
            st.warning(markdown_safe(refusal))
        else:
            st.caption(_outlook(data, method, device))
        with st.container(horizontal=True):
            run = st.button("Run", type="primary", disabled=bool(refusal), width=140)
            run_all = st.button(
                "Run all", help="Run every method that suits this data, each with its options as you set them."
            )
    if run or run_all:
        names = [method.name] if run else suitable_methods(data)
        with buttons, shown_errors():
            workspace.discover({name: chosen.get(name, {}) for name in names}, seed=seed, device=device)
            st.session_state["awaiting graph"] = True
            st.rerun()


def _seed_and_device() -> tuple[int, str]:
    left, right = st.columns(2)
    seed = left.number_input("Seed", 0, MAX_SEED, key="seed", persist_state="session")
    device = right.selectbox(
        "Device",
        ["auto", *devices()],
        format_func=lambda name: DEVICE_LABELS.get(name, "Best available"),
        help="D³PM and PAIRE can use a GPU. The other methods run on the CPU.",
        key="device",
        persist_state="session",
    )
    return seed, device


def _outlook(data: Dataset, method: Method, device: str) -> str:
    rows, variables = len(data.frame), len(data.variables)
    used = next(iter(devices()), None) if device == "auto" else device
    label = DEVICE_LABELS.get(used or "", "best available")
    if device == "auto" and used in ("cuda", "mps"):
        label += " for large jobs"
    outlook = f"{variables:,} variables × {rows:,} rows. Device: {label}."
    seconds = resolve_name(method.estimate_seconds)(rows, variables) if method.estimate_seconds else 0
    if seconds >= SECONDS_WORTH_A_WARNING:
        outlook += f" Expect about {duration(seconds)} on two CPU cores."
    return outlook
