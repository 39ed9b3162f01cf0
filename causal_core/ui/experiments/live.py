"""Starting a sweep, watching its curves fill in, and opening one of its runs."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import NoReturn

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from causal_core.errors import counted
from causal_core.experiments.sweep import METRICS, Sweep, run_trial
from causal_core.experiments.sweep_file import sweep_toml
from causal_core.experiments.trials import Batch
from causal_core.io.export import csv_bytes
from causal_core.methods.registry import METHODS
from causal_core.project.project import FinishedSweep
from causal_core.simulation.scenario import simulate
from causal_core.ui.charts import show_chart
from causal_core.ui.downloads import download_button
from causal_core.ui.experiments.curves import curves
from causal_core.ui.experiments.setup import LOCAL_LIMITS, ROOM_LIMITS, check_size
from causal_core.ui.forms import confirm_deletion
from causal_core.ui.navigation import go_to_while_polling
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

REDRAW_SECONDS = 1.0
CHART_HEIGHT = 320


@dataclass(eq=False)
class Experiment:
    """A sweep that runs. Once it is `kept`, the project has its records."""

    sweep: Sweep
    batch: Batch
    kept: bool = False


def start_controls(workspace: Workspace, sweep: Sweep) -> None:
    limits = _limits(workspace)
    stated = ", ".join(f"{most:,} {name.replace('_', ' ')}" for name, most in limits.items())
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button("Run", type="primary", width=140)
        about = "Run it with `causal-explorer sweep sweep.toml`, at any size."
        download_button("Download as a file", lambda: sweep_toml(sweep), "sweep.toml", help=about)
        st.caption(f"{counted(sweep.size, 'run')}. The limits here are {stated}.")
    if start:
        check_size(sweep, limits)
        _start(workspace, sweep)


def _limits(workspace: Workspace) -> dict[str, int]:
    return LOCAL_LIMITS if workspace.local else ROOM_LIMITS


def _start(workspace: Workspace, sweep: Sweep) -> None:
    experiment = Experiment(sweep, Batch(run_trial, sweep.trials(), workspace.executor("sweep")))

    def keep() -> None:
        if records := experiment.batch.so_far():
            workspace.project.sweeps.append(FinishedSweep(asdict(sweep), records))
        experiment.kept = True

    experiment.batch.when_ended(keep)
    workspace.memory["experiment"] = experiment


def follow_experiment(workspace: Workspace) -> None:
    if st.session_state.get("awaiting graph"):
        go_to_while_polling("discover")
    experiment: Experiment | None = workspace.memory.get("experiment")
    if experiment and not experiment.kept:
        _watch(workspace, experiment)
    elif workspace.project.sweeps:
        _finished(workspace)
    else:
        st.info("Press Run. Each dot will be one run, and the curves fill in as the runs finish.")


@st.fragment(run_every=REDRAW_SECONDS)
def _watch(workspace: Workspace, experiment: Experiment) -> None:
    sweep, batch = experiment.sweep, experiment.batch
    _open_clicked_run(workspace, sweep)
    if experiment.kept:
        st.rerun()
    table = sweep.table(batch.so_far())
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        st.progress(len(table) / sweep.size, _status(sweep, table))
        st.button("Cancel", on_click=batch.cancel)
    _curves(sweep, table, row)


def _finished(workspace: Workspace) -> None:
    """The newest sweep, or an earlier one."""
    project, row = workspace.project, st.container(horizontal=True, vertical_alignment="center")
    kept = {f"{number}. {each.plan['title']}": each for number, each in enumerate(project.sweeps, 1)}
    with row:
        status, names = st.container(), list(reversed(kept))
        name = st.selectbox("Sweep", names, label_visibility="collapsed", width=240) if len(kept) > 1 else names[0]
    finished = kept[name]
    with row:
        confirm_deletion("Delete", "Delete this sweep?", partial(project.delete_sweep, finished), f"{id(finished)}")
    sweep = Sweep(**finished.plan)
    check_size(sweep, _limits(workspace))  # It may come from a project file.
    _open_clicked_run(workspace, sweep)
    table = sweep.table(finished.records)
    status.markdown(f"**{_status(sweep, table)}**{'' if len(table) == sweep.size else '. The rest were cancelled.'}")
    _curves(sweep, table, row)
    _every_run(workspace, sweep, table)


def _status(sweep: Sweep, table: pd.DataFrame) -> str:
    return f"{markdown_safe(sweep.title)}: {len(table):,} of {counted(sweep.size, 'run')}"


def _open_clicked_run(workspace: Workspace, sweep: Sweep) -> None:
    if clicked := st.session_state.pop("clicked run", None):
        _open_run(workspace, sweep, *clicked)


def _curves(sweep: Sweep, table: pd.DataFrame, row: DeltaGenerator) -> None:
    with row:
        metric = st.selectbox(
            "Score",
            list(METRICS),
            list(METRICS).index(sweep.metric),
            format_func=METRICS.__getitem__,
            key=f"sweep metric {sweep.title}",
            persist_state="session",
            label_visibility="collapsed",
            width=210,
        )
    figure, events = curves(sweep, table, metric), {"on_select": _note_click, "selection_mode": "points"}
    show_chart(figure, f"{METRICS[metric]} for each method", key="curves", height=CHART_HEIGHT, **events)
    note = markdown_safe(sweep.note)
    st.caption(f"Each dot is one run: click it to open its graph. Means come with one standard deviation. {note}")
    _failures(table)


def _note_click() -> None:
    points = st.session_state["curves"]["selection"]["points"]
    if run := next((point["customdata"] for point in points if "customdata" in point), None):
        st.session_state["clicked run"] = list(run.values() if isinstance(run, dict) else run)[:3]


def _failures(table: pd.DataFrame) -> None:
    for (method, message), runs in table.groupby(["method", "failure"]):
        st.warning(f"{counted(len(runs), 'run')} of {METHODS[method].label} failed. {markdown_safe(message)}")


def _every_run(workspace: Workspace, sweep: Sweep, table: pd.DataFrame) -> None:
    with st.expander("Every run"):
        st.caption("Tick a row to open its graph.")
        shown = table.dropna(axis="columns", how="all").rename(columns=METRICS)
        ticked = st.dataframe(shown, hide_index=True, on_select="rerun", selection_mode="single-row")
        st.download_button("Download the runs", lambda: csv_bytes(table), "sweep.csv", on_click="ignore")
    ((setting, values),) = sweep.vary.items()
    for _, run in table.iloc[ticked["selection"]["rows"]].iterrows():
        _open_run(workspace, sweep, values.index(run[setting]), run["method"], int(run["seed"]))


def _open_run(workspace: Workspace, sweep: Sweep, point: int, method: str, seed: int) -> NoReturn:
    """A sweep keeps only scores. The same seed gives the same data and graph again."""
    workspace.use_data(simulate(**{**sweep.scenario, **sweep.points[point], "seed": seed}))
    workspace.discover({method: sweep.methods[method]}, seed=seed)
    st.session_state["awaiting graph"] = True
    st.rerun()
