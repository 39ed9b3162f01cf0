"""Choosing a sweep: a preset, or one setting to vary."""

import re
from dataclasses import dataclass
from typing import Any

import streamlit as st

from causal_core.errors import InputError
from causal_core.experiments.sweep import Sweep, plan_sweep
from causal_core.experiments.sweep_file import presets
from causal_core.methods.registry import METHODS
from causal_core.options import describe_options
from causal_core.simulation.options import Scenario
from causal_core.ui.forms import options_form


@dataclass(frozen=True)
class Axis:
    label: str
    values: tuple[Any, ...]


AXES = {
    "rows": Axis("Rows", (50, 100, 300, 1000, 3000)),
    "variables": Axis("Variables", (5, 10, 20, 40)),
    "edges_per_variable": Axis("Edges per variable", (0.5, 1, 2, 3, 4)),
    "noise": Axis("Noise", ("gaussian", "gumbel", "uniform", "laplace")),
    "mechanism": Axis("Mechanism", ("linear", "f1", "f2", "rff", "mlp")),
    "graph": Axis("Graph shape", ("er", "sf", "ws", "sbm")),
    "measurement_error": Axis("Measurement error", (0, 0.1, 0.25, 0.5, 1)),
    "hidden_causes": Axis("Hidden causes", (0, 1, 2, 4)),
    "targets": Axis("Perturbed variables", (0, 1, 2, 5, 10)),
}
LOCAL_LIMITS = {"runs": 500, "variables": 200, "rows": 20_000, "edges_per_variable": 10, "rows_per_target": 1_000}
ROOM_LIMITS = {"runs": 100, "variables": 50, "rows": 5_000, "edges_per_variable": 5, "rows_per_target": 200}
_SETTINGS = {option.name: option for option in describe_options(Scenario)}
_KEPT: dict[str, Any] = {"persist_state": "session"}


def choose_sweep() -> Sweep:
    choices = [*AXES, *presets()]
    what, values, methods, seeds = st.columns([5, 5, 8, 2])
    choice = what.selectbox("Experiment", choices, format_func=_experiment_label, key="experiment", **_KEPT)
    if choice in presets():
        return presets()[choice]
    with values:
        varied = _values(choice)
    chosen = methods.multiselect(
        "Methods", list(METHODS), ["order", "paire", "pc"], format_func=_method_label, key="sweep methods", **_KEPT
    )
    count = seeds.number_input("Seeds", 1, 100, 5, key="sweep seeds", **_KEPT)
    with st.expander("Settings that stay the same"):
        scenario = options_form(Scenario, "sweep", only=set(_SETTINGS) - {choice, "seed"}, columns=4)
    title = _experiment_label(choice)
    return plan_sweep(vary={choice: varied}, methods=chosen, seeds=count, scenario=scenario, title=title)


def _values(setting: str) -> list[Any]:
    axis, described, key = AXES[setting], _SETTINGS[setting], f"sweep values {setting}"
    if described.choices:
        return st.multiselect(axis.label, described.choices, axis.values, key=key, help=described.help, **_KEPT)
    typed = st.text_input(axis.label, ", ".join(map(str, axis.values)), max_chars=200, key=key, **_KEPT)
    return typed_numbers(typed, described.kind)


def typed_numbers(text: str, kind: type) -> list[Any]:
    """A bare comma may be part of a number, as in 1,000 or 0,5. Where that is plausible, it is refused."""
    spaced = re.search(r"[\s;]", text.strip())
    if ambiguous := re.search(r"\d+,\d+" if spaced else r"\d+,0\d+|^\d,\d+$", text.strip()):
        raise InputError(f'"{ambiguous[0]}" could be one number or two. Write 1000 and 0.5, with ", " between numbers.')
    try:
        return sorted(kind(word) for word in re.findall(r"[^\s,;]+", text))
    except ValueError:
        raise InputError(f"List {'whole ' if kind is int else ''}numbers, with commas between them.") from None


def check_size(sweep: Sweep, limits: dict[str, int]) -> None:
    for name, most in limits.items():
        if (sweep.size if name == "runs" else sweep.largest(name)) > most:
            raise InputError(
                f"A sweep in this browser takes at most {most:,} {name.replace('_', ' ')}. "
                'Ask for fewer, or download its file and run it with "causal-explorer sweep".'
            )


def _experiment_label(choice: str) -> str:
    return f"Vary the {AXES[choice].label.lower()}" if choice in AXES else presets()[choice].title


def _method_label(name: str) -> str:
    return METHODS[name].label
