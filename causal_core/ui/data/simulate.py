"""The simulator's form."""

from typing import Any

import streamlit as st

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs import parse_graph
from causal_core.options import describe_options
from causal_core.preparation.selection import split_list
from causal_core.simulation.graphs import MOTIFS
from causal_core.simulation.options import MAX_ROWS, MAX_VARIABLES, Scenario
from causal_core.simulation.scenario import simulate
from causal_core.ui.forms import options_form
from causal_core.ui.workspace import Workspace

OWN = "My own edges"
_LABELS = {
    "er": "Random",
    "sf": "Scale-free",
    "ws": "Small world",
    "sbm": "Blocks",
    "linear": "Straight lines",
    "f1": "Cosines (f1)",
    "f2": "Nested waves (f2)",
    "rff": "Smooth curves",
    "mlp": "Neural network",
    "discrete": "Categories",
}
_DETAILS = ("edges_per_variable", "noise", "equal_noise", "standardise")
_EXPERIMENTS = ("targets", "rows_per_target", "perturbation", "side_effects")
_VIOLATIONS = (
    "hidden_causes",
    "hidden_children",
    "measurement_error",
    "everyday_columns",
    "selection",
    "cancelling_paths",
)
_KEEP: dict[str, Any] = {"persist_state": "session"}


def simulate_form(workspace: Workspace) -> None:
    choices = {option.name: option.choices for option in describe_options(Scenario)}
    row = st.container(horizontal=True, vertical_alignment="bottom")  # It wraps where columns would cut labels short.
    graph = row.selectbox("Graph", [*choices["graph"], OWN], format_func=_label, key="sim graph", width=160, **_KEEP)
    effects = row.selectbox("Effects", choices["mechanism"], format_func=_label, key="sim effects", width=200, **_KEEP)
    usual = 3 if graph in MOTIFS else 10
    number: dict[str, Any] = {**_KEEP, "width": 130}
    variables = row.number_input(
        "Variables", 2, MAX_VARIABLES, usual, key=f"sim {usual}", disabled=graph == OWN, **number
    )
    settings: dict[str, Any] = {
        "mechanism": effects,
        "rows": row.number_input("Rows", 1, MAX_ROWS, 1000, 100, key="sim rows", **number),
        "seed": row.number_input("Seed", 0, 2**32 - 1, key="sim seed", **number),
    }
    typed, hidden = _own_edges() if graph == OWN else ("", "")
    details, violations, series, experiments = (*st.columns(2), *st.columns(2))
    with experiments.expander("Experiments"):
        settings |= options_form(Scenario, "sim", only=_EXPERIMENTS, columns=2)
    with details.expander("Density and noise"):
        settings |= options_form(Scenario, "sim", only=_DETAILS, columns=2)
    with violations.expander("Break an assumption"):
        settings |= options_form(Scenario, "sim", only=_VIOLATIONS, columns=2)
    with series.expander("Time and repeated measures"):
        settings |= options_form(Scenario, "sim", only=("lags", "trend", "units"), columns=2)
    if row.button("Draw data", key="simulate", type="secondary" if workspace.project.data else "primary"):
        with st.spinner("Simulating"):
            if graph == OWN:
                own = _read_edges(typed)
                workspace.use_data(simulate(own, hidden=_names(hidden, own), **settings))
            else:
                workspace.use_data(simulate(graph, variables=variables, **settings))
        st.rerun()


def _label(choice: str) -> str:
    return _LABELS.get(choice, choice.capitalize())


def _own_edges() -> tuple[str, str]:
    edges, hidden = st.columns([2, 1])
    example = "Rain -> Wet\nSprinkler -> Wet\nWet -> Slippery"
    about = "These act on the others, but get no column in the table."
    return (
        edges.text_area("Edges, one on each line", example, key="sim edges", **_KEEP),
        hidden.text_input("Unmeasured variables", help=about, key="sim hidden", **_KEEP),
    )


def _names(typed: str, graph: Graph) -> list[str]:
    """Commas part names. So do spaces, except within a name that the graph has."""
    pieces = (piece.strip() for piece in typed.split(","))
    return [name for piece in pieces for name in ([piece] if piece in graph.nodes else split_list(piece))]


def _read_edges(typed: str) -> Graph:
    try:
        graph = parse_graph(typed)
    except InputError as error:
        raise InputError(f"The edges cannot be read. {error}") from None
    if graph.undirected:
        a, b = min(graph.undirected)
        raise InputError(f'The edge between "{a}" and "{b}" has no direction. Write "{a} -> {b}" or "{b} -> {a}".')
    return graph
