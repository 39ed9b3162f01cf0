"""The model behind the page, and the work that it hands to workers."""

from collections.abc import Collection, Sequence
from concurrent import futures
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from causal_core.data.dataset import Dataset
from causal_core.generate.model import Model, fit_alternatives, fit_model
from causal_core.generate.structure import MAX_ALTERNATIVES, alternative_dags
from causal_core.graphs.graph import Graph
from causal_core.jobs.job import Task
from causal_core.ui.components import require_data, require_run
from causal_core.ui.job_status import job_result
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace, public_key

PATIENCE_SECONDS = 0.5
"""How long a new job may take before a progress bar replaces what the page showed."""


@dataclass(frozen=True)
class Fitted:
    workspace: Workspace
    data: Dataset
    model: Model
    data_number: int

    def key(self, name: str) -> str:
        """A widget's key. Another data set starts with fresh widgets, as its variables and ranges may differ."""
        return f"generate {self.data_number} {name}"


def choose_graph(workspace: Workspace, place: DeltaGenerator) -> Graph:
    """The current run's graph as the user left it, or the data's true graph."""
    truth, run = require_data(workspace).truth, workspace.project.run
    graphs = {"True graph": truth} if truth else {}
    if run or not truth:
        graphs = {"Learned graph": require_run(workspace).shown.graph} | graphs
    first = next(iter(graphs))
    chosen = place.container(horizontal_alignment="right").segmented_control(
        "Graph",
        list(graphs),
        default=first,
        required=True,
        label_visibility="collapsed",
        persist_state="session",
        key=f"generate from {list(graphs)}",
    )
    return graphs[chosen or first]


def require_model(workspace: Workspace, graph: Graph) -> Fitted:
    data = require_data(workspace)
    device = st.session_state.get("device", "auto")  # as chosen on the Discover page
    share = public_key(data, "model", device, sorted(graph.edges), sorted(graph.undirected))
    model = computed(workspace, "Fitting the model", fit_model, data, graph, device=device, share=share)
    if model is None:
        st.stop()
    earlier, number = workspace.memory.get("generate data", (data, 0))
    workspace.memory["generate data"] = data, (number := number + (earlier is not data))
    return Fitted(workspace, data, model, number)


def alternatives(fitted: Fitted, causes: Collection[str]) -> tuple[Model, ...]:
    """The models for the other directions of plain lines at `causes`. There are none while they are being fitted."""
    dags, complete = alternative_dags(fitted.model.graph, causes)
    if not dags:
        return ()
    if not complete:
        st.caption(f"More than {MAX_ALTERNATIVES} other sets of directions fit the data. Only that many are tried.")
    label = "Trying the other directions"
    return tuple(computed(fitted.workspace, label, fit_alternatives, fitted.model, fitted.data, set(causes)) or ())


def name_open_directions(model: Model, others: Sequence[Model], causes: Collection[str]) -> None:
    if others:
        lines = (edge for edge in sorted(model.graph.undirected) if not set(edge).isdisjoint(causes))
        used = " and ".join(f"{source} → {target}" for source, target in lines)
        also = "; ".join(reversals(model, other, causes) for other in others)
        st.caption(markdown_safe(f"The data leave directions open. The model assumes {used}. Also tried: {also}."))


def reversals(model: Model, other: Model, causes: Collection[str]) -> str:
    """How an alternative differs at `causes`."""
    changed = sorted(set(other.graph.edges) - set(model.graph.edges))
    return " and ".join(f"{source} → {target}" for source, target in changed if source in causes or target in causes)


def computed(workspace: Workspace, label: str, task: Task, *args: Any, **kwargs: Any) -> Any | None:
    """The task's result, or None while its progress or failure shows. It runs again only when its arguments change."""
    if workspace.memory.get(label) != (args, kwargs):
        workspace.memory[label] = (args, kwargs)
        patience = PATIENCE_SECONDS if label in workspace.jobs else 0
        futures.wait([workspace.submit(label, task, *args, **kwargs)], patience)
    return job_result(workspace.jobs[label], label, lambda: workspace.memory.pop(label, None))
