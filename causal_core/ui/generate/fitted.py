"""The model behind the page, and the work that it hands to workers."""

from collections.abc import Collection, Sequence
from concurrent import futures
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from causal_core.data.dataset import Dataset
from causal_core.generate.building import fit_alternatives, fit_model
from causal_core.generate.model import Model
from causal_core.generate.structure import MAX_ALTERNATIVES, alternative_dags
from causal_core.graphs.graph import Graph, as_graph
from causal_core.graphs.result import Result
from causal_core.jobs.job import Task
from causal_core.ui.components import require_data, require_run
from causal_core.ui.job_status import job_result
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace, public_key

PATIENCE_SECONDS = 0.5
"""How long a new job may take before a progress bar replaces what the page showed."""


@dataclass(frozen=True)
class Source:
    """What the page works from."""

    workspace: Workspace
    data: Dataset
    graph: Result | Graph
    data_number: int

    def key(self, name: str) -> str:
        """A widget's key. Another data set starts with fresh widgets, as its variables and ranges may differ."""
        return f"generate {self.data_number} {name}"


@dataclass(frozen=True)
class Fitted(Source):
    model: Model


def choose_source(workspace: Workspace, place: DeltaGenerator) -> Source:
    """The current run's graph as the user left it, or the data's true graph."""
    data, run = require_data(workspace), workspace.project.run
    graphs: dict[str, Result | Graph] = {"True graph": data.truth} if data.truth else {}
    if run or not data.truth:
        run = require_run(workspace)
        # Jobs run again when their arguments are other objects, and `shown` is a new one each time.
        if workspace.memory.get("generate run") != (run.result, run.threshold):
            workspace.memory.update({"generate run": (run.result, run.threshold), "generate result": run.shown})
        graphs = {"Learned graph": workspace.memory["generate result"]} | graphs
    earlier, number = workspace.memory.get("generate data", (data, 0))
    workspace.memory["generate data"] = data, (number := number + (earlier is not data))
    first = next(iter(graphs))
    if len(graphs) == 1:
        return Source(workspace, data, graphs[first], number)
    chosen = place.container(horizontal_alignment="right").segmented_control(
        "Graph",
        list(graphs),
        default=first,
        required=True,
        label_visibility="collapsed",
        persist_state="session",
        key=f"generate from {list(graphs)}",
    )
    return Source(workspace, data, graphs[chosen or first], number)


def require_model(source: Source) -> Fitted:
    workspace, data, graph = source.workspace, source.data, as_graph(source.graph)
    device = st.session_state.get("device", "auto")  # as chosen on the Discover page
    share = public_key(
        data,
        "model",
        device,
        sorted(graph.edges),
        sorted(graph.undirected),
        graph.hidden_links,
        sorted(graph.lags.items()),
    )
    model = computed(workspace, "Fitting the model", fit_model, data, source.graph, device=device, share=share)
    if model is None:
        st.stop()
    return Fitted(workspace, data, source.graph, source.data_number, model)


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
