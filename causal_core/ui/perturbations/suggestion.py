"""The next experiment, which a simulation can run at once."""

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.experiments.suggestions import next_experiments
from causal_core.graphs.result import Result
from causal_core.methods.registry import METHODS
from causal_core.project.run import Run
from causal_core.simulation.scenario import simulate
from causal_core.ui.components import shown_errors
from causal_core.ui.navigation import go_to
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def suggested_experiment(workspace: Workspace, run: Run, shown: Result) -> None:
    if not shown.graph.undirected:
        return
    if workspace.memory.get("next experiments", [None])[0] is not shown:
        workspace.memory["next experiments"] = shown, next_experiments(shown)
    if (table := workspace.memory["next experiments"][1]).empty:
        return
    variable, count = table["variable"].iat[0], int(table["edges"].iat[0])
    edges = f"{_NUMBERS[count] if count < len(_NUMBERS) else count} open edge{'s' * (count > 1)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Perturbing **{markdown_safe(variable)}** would direct {edges}.", width="content")
        about = "Simulate it, add its rows to the data, and learn the graph again."
        if _is_simulated(run.data) and st.button("Run this experiment", key=f"perturb {variable}", help=about):
            with shown_errors():
                _run_experiment(workspace, run, variable)


def _is_simulated(data: Dataset) -> bool:
    scenario = data.origin.get("scenario")
    is_as_drawn = set(data.origin) <= {"scenario", "example", "partial_truth"}
    return scenario is not None and is_as_drawn and not any(scenario.get(key) for key in ("do", "selection"))


def _run_experiment(workspace: Workspace, run: Run, variable: str) -> None:
    scenario, result = run.data.origin["scenario"], run.result
    data = simulate(**scenario | {"perturb": [*scenario.get("perturb", ()), variable]})
    with workspace.revising() as project:
        project.revise_data(data)
    can_use_it = result.method in METHODS and METHODS[result.method].perturbations != "none"
    method, options = (result.method, result.options) if can_use_it else ("auto", {})
    workspace.discover({method: options}, seed=result.seed)
    st.session_state["awaiting graph"] = True
    go_to("discover", method=method)
