"""Check stability: rerun a run's method on parts of the rows, and show how often each edge returns."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from causal_core.errors import counted
from causal_core.experiments.stability import Drawn, stability_tasks, tally
from causal_core.io.export import csv_bytes
from causal_core.jobs.executors import when_all_end
from causal_core.project.run import Run
from causal_core.ui.components import show_error, shown_errors
from causal_core.ui.job_status import POLL_SECONDS, duration
from causal_core.ui.workspace import Workspace

SLOT = "stability"
RESAMPLES = 50
STABLE = 0.9
MOST_ROWS_SHOWN = 2000
SHARE: dict[str, Any] = {"format": "percent", "min_value": 0, "max_value": 1}


@dataclass(eq=False)
class Check:
    reruns: list[Future[Drawn]]

    @property
    def cancelled(self) -> bool:
        return any(rerun.cancelled() for rerun in self.reruns)

    @property
    def failure(self) -> BaseException | None:
        ended = (rerun for rerun in self.reruns if rerun.done() and not rerun.cancelled())
        return next(filter(None, (rerun.exception() for rerun in ended)), None)

    @property
    def ended(self) -> bool:
        return self.failure is not None or all(rerun.done() for rerun in self.reruns)

    def cancel(self) -> None:
        for rerun in reversed(self.reruns):
            rerun.cancel()

    def keep(self, run: Run) -> None:
        """Give a complete check's table to its run, whether or not anyone watches."""
        if run.stability is None and not self.cancelled and not self.failure:
            run.stability = tally([rerun.result() for rerun in self.reruns])


def stability_panel(workspace: Workspace, run: Run) -> None:
    check = _checks(workspace).get(run)
    if check and not check.ended:
        _watch(check)
        return
    if check:
        check.keep(run)
    if run.stability is not None:
        _show(run.stability, run)
        return
    if check and (failure := check.failure):
        check.cancel()
        show_error(failure)
    elif check:
        st.warning("The stability check was cancelled, so there is no result.")
    _offer(workspace, run)


def _checks(workspace: Workspace) -> dict[Run, Check]:
    """Those of the runs that still lack their table. Nobody needs the others any more."""
    checks: dict[Run, Check] = workspace.memory.setdefault(SLOT, {})
    for run in [run for run in checks if run.stability is not None or run not in workspace.project.runs]:
        checks.pop(run).cancel()
    return checks


def _offer(workspace: Workspace, run: Run) -> None:
    result = run.result
    st.caption(
        f"Would other rows give the same graph? This runs the method {RESAMPLES} more times, each on a random half "
        f"of the rows, and counts how often each edge returns. It takes up to {duration(RESAMPLES * result.seconds)}."
    )
    if st.button("Check stability"):
        with shown_errors():
            workspace.check_options(result.method, result.options)
            settings = {"seed": result.seed, "knowledge": result.knowledge, "device": result.device, **result.options}
            settings["fixed_first"] = bool(result.fixed)
            if len(result.details.get("prior", ())):
                settings["prior"] = result.details["prior"]
            tasks = stability_tasks(run.data, result.method, resamples=RESAMPLES, **settings)
            executor = workspace.executor(f"{SLOT} {id(run)}")
            check = _checks(workspace)[run] = Check([executor.submit(task) for task in tasks])
            when_all_end(check.reruns, lambda: check.keep(run))
            st.rerun()


@st.fragment(run_every=POLL_SECONDS)
def _watch(check: Check) -> None:
    if check.ended:
        st.rerun()
    done = sum(rerun.done() for rerun in check.reruns)
    st.progress(done / len(check.reruns), f"Checking stability: {done} of {len(check.reruns)} reruns done")
    st.button("Cancel", key="cancel stability", on_click=check.cancel)


def _show(table: pd.DataFrame, run: Run) -> None:
    given = run.result.knowledge.required if run.result.knowledge else ()
    drawn = {frozenset(edge) for edge in run.shown.graph.edges} - {frozenset(edge) for edge in given}
    in_graph = pd.Series([frozenset(pair) in drawn for pair in table[["source", "target"]].to_numpy()], dtype=bool)
    stable = int((in_graph & (table["pair"] > STABLE)).sum())
    st.markdown(
        f"**{stable:,} of {counted(len(drawn), 'edge')}** returned in more than {STABLE:.0%} of the reruns."
        + (" Required edges are not counted." if given else "")
    )
    st.dataframe(
        table.assign(drawn=in_graph).head(MOST_ROWS_SHOWN),
        hide_index=True,
        column_config={
            "source": "From",
            "target": "To",
            "pair": st.column_config.ProgressColumn("Joined", help="Reruns with an edge either way.", **SHARE),
            "direction": st.column_config.ProgressColumn("This way", help="Reruns with this arrow.", **SHARE),
            "drawn": "In this graph",
        },
    )
    st.download_button("Download stability (CSV)", lambda: csv_bytes(table), "stability.csv", on_click="ignore")
