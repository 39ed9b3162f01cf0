"""The confidence slider, the metrics, and the table of all edges."""

import pandas as pd
import streamlit as st

from causal_core.drawing.review import Review
from causal_core.errors import counted
from causal_core.evaluate.glossary import NOT_COMPUTED, UNDEFINED, metrics_table
from causal_core.evaluate.report import EAGER_SID_VARIABLES
from causal_core.evaluate.thresholds import threshold_curve, threshold_stops
from causal_core.project.run import Run
from causal_core.ui.components import show_notes
from causal_core.ui.graph.curve import draw_curve
from causal_core.ui.graph.state import GraphState
from causal_core.ui.job_status import job_result
from causal_core.ui.workspace import Workspace

_INLINE_VARIABLES = 100


def confidence_card(run: Run, review: Review) -> None:
    confidence = review.result.edges["confidence"]
    _slider(run, sorted({*threshold_stops(confidence), run.threshold}))
    kept = f"{len(review.shown.edges):,} of {counted(len(confidence), 'edge')}"
    if (whole := review.whole.report) is None:
        settings = pd.Series([0.0, *confidence.sort_values()], name="Least confidence")
        left = pd.Series([len(confidence), *range(len(confidence), 0, -1)], name="Edges")
        draw_curve(settings, left, (run.threshold, len(review.shown.edges)), top=max(len(confidence), 2))
    else:
        curve = threshold_curve(review.result, whole).dropna()
        reached = curve.loc[curve["confidence"] >= run.threshold, ["recall", "precision"]].to_numpy()
        current = tuple(reached[-1]) if len(reached) else None
        curve = pd.concat([curve.head(1).assign(recall=0.0), curve])
        draw_curve(curve["recall"].rename("Recall"), curve["precision"].rename("Precision"), current)
        kept += "  \nRecall {:.2f}, precision {:.2f}".format(*current) if current else ""
    st.caption(kept)


def _slider(run: Run, stops: list[float]) -> None:
    if len(stops) == 1:
        st.caption("No edge is less confident than another, so there is no threshold to set.")
        return
    key = f"graph threshold {id(run)}"
    st.session_state[key] = run.threshold

    def keep() -> None:
        run.threshold = st.session_state[key]

    hint = "Hides less confident edges, without refitting. Exports and Generate use what is left."
    st.select_slider("Least confidence", stops, format_func="{:g}".format, key=key, on_change=keep, help=hint)


def metrics_section(workspace: Workspace, review: Review) -> None:
    section = (
        st.expander("Metrics, beside the baselines", key="graph metrics", on_change="rerun") if review.report else None
    )
    if section is None or not section.open:
        return
    with section:
        st.caption("If the truth lists only some regulators, mark it as a partial reference on the Data page.")
        is_large = len(review.result.nodes) > EAGER_SID_VARIABLES
        slow = is_large and st.toggle(f"Compute SID too, which is slow at this size ({NOT_COMPUTED})")
        if (table := _metrics(workspace, review, slow)) is not None:
            st.table(table, hide_index=True, border="horizontal")
            st.caption(
                "The random graph has as many edges as this result. Sorting by variance takes the variables with the "
                f"least spread for the causes. {UNDEFINED} marks a metric that is undefined here."
            )


def _metrics(workspace: Workspace, review: Review, slow: bool) -> pd.DataFrame | None:
    assert review.report is not None
    if len(review.result.nodes) <= _INLINE_VARIABLES:
        return metrics_table(review.report, review.data)
    if workspace.memory.get("graph metrics") != (review, slow):
        workspace.memory["graph metrics"] = (review, slow)
        workspace.submit(
            "graph metrics", "causal_core.evaluate.glossary:metrics_table", review.report, review.data, slow=slow
        )
    return job_result(workspace.jobs.get("graph metrics"), "Metrics")


def edges_section(state: GraphState, review: Review) -> None:
    section = st.expander("All edges", key="graph edges", on_change="rerun")
    if not section.open:
        return
    table = review.shown.edges
    if review.report:
        table = review.report.edges.merge(table, how="left", on=["source", "target"])

    def select() -> None:
        for row in st.session_state["graph edge table"].selection.rows:
            state.select(table[["source", "target"]].iloc[row].tolist())

    edge, way = (
        st.column_config.ProgressColumn(help=meaning, min_value=0, max_value=1, format="%.2f")
        for meaning in ("The probability that there is an edge.", "The probability that it runs from source to target.")
    )
    section.dataframe(
        table,
        hide_index=True,
        column_config={"confidence": edge, "direction": way, "lag": "lag" if review.shown.graph.lags else None},
        key="graph edge table",
        on_select=select,
        selection_mode="single-row",
    )


def notes_section(review: Review) -> None:
    show_notes([*review.result.notes, *(review.report.notes if review.report else ())])
