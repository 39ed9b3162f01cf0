"""A gene network as an analyst reads it: hubs, one gene's neighbours, the top edges, a reference, exports."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from causal_core.errors import counted
from causal_core.graphs.matching import match_truth
from causal_core.io.export import csv_bytes
from causal_core.io.graphs import read_graph
from causal_core.io.text import Upload
from causal_core.methods.regulators import network
from causal_core.project.run import Run
from causal_core.ui.components import shown_errors
from causal_core.ui.data.opening import take_file
from causal_core.ui.genes.groups import has_large_groups, networks_by_group
from causal_core.ui.genes.question import gene_answer
from causal_core.ui.genes.regulons import regulon_view
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

MOST_TOP_EDGES = 10_000
_COLUMNS: dict[str, Any] = {
    **{name: name.capitalize() for name in ("regulator", "gene", "source", "target", "targets", "sign")},
    "up": st.column_config.NumberColumn("Rise with it"),
    "down": st.column_config.NumberColumn("Fall with it"),
    "directed": st.column_config.CheckboxColumn("Direction known"),
    "known": st.column_config.CheckboxColumn("In the prior"),
    "confidence": st.column_config.ProgressColumn("Confidence", format="%.2f", min_value=0, max_value=1),
}


def regulator_panel(workspace: Workspace, run: Run) -> None:
    """Draws nothing unless the run is a gene network."""
    if not (run.data.is_expression or "regulation" in run.result.details):
        return
    views = {"Hubs": _hubs, "Find a gene": _gene}
    if run.data.is_expression:
        views |= {"Regulons": _regulons, **({"By group": networks_by_group} if has_large_groups(run) else {})}
    views |= {"Top edges": _top_edges, "Reference": _reference, "Export": _export}
    with st.container(border=True):
        st.subheader("Gene network", anchor=False)
        for tab, view in zip(st.tabs(list(views), key="network view", on_change="rerun"), views.values(), strict=True):
            if tab.open:
                with tab, shown_errors():
                    view(workspace, run)


def _edges(workspace: Workspace, run: Run) -> pd.DataFrame:
    result, threshold, edges = workspace.memory.get("signed edges", (None, None, None))
    if result is not run.result or threshold != run.threshold:
        edges = network.signed_edges(run.shown, run.data)
        workspace.memory["signed edges"] = run.result, run.threshold, edges
    return edges


def _table(table: pd.DataFrame, if_empty: str) -> None:
    if table.empty:
        st.caption(if_empty)
    else:
        st.dataframe(table, hide_index=True, column_config=_COLUMNS, height=min(280, 38 + 35 * len(table)))


def _hubs(workspace: Workspace, run: Run) -> None:
    edges = _edges(workspace, run)
    _table(network.hubs(edges), "The graph has no edges. To see the best candidates anyway, open Top edges.")
    if "known" in edges:
        known = edges[edges["known"]]
        st.markdown(
            f"**{len(known):,} of {counted(len(edges), 'edge')}** are in the prior network, and the rest are new."
        )
        _table(known[["source", "target", "sign", "confidence"]], "None is known.")
    if not edges["directed"].all():
        st.caption("An undirected pair counts for the gene that ranks higher as its regulator, which is a guess.")


def _gene(workspace: Workspace, run: Run) -> None:
    gene = st.selectbox("Gene", sorted(run.result.nodes), None, placeholder="Type a gene's name", width=320)
    if gene is None:
        return
    tables = network.neighbours(_edges(workspace, run), gene)
    for column, role, table in zip(st.columns(2), ("Regulators", "Targets"), tables, strict=True):
        with column:
            st.markdown(f"**{role} of {markdown_safe(gene)}**")
            _table(table, "None in this graph.")
    if run.data.is_expression and st.toggle("How sure are we?", key="how sure"):
        gene_answer(workspace, run.data, run.source, run.entry.prior, gene, None)


def _regulons(workspace: Workspace, run: Run) -> None:
    regulon_view(workspace, run.data, run.source, run.shown, (run.result, run.threshold))


def _top_edges(workspace: Workspace, run: Run) -> None:
    with st.form("top edges", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Edges to keep", 1, MOST_TOP_EDGES, 100, 50, width=200)
        keep = st.form_submit_button("Keep the top edges")
    st.caption("This adds a run whose graph is the top of the ranking. Past the method's cut, more edges are chance.")
    if keep:
        workspace.project.add_run(
            network.top_edges(run.result, count), run.data, edited_from=run.edited_from or run.number
        )
        st.rerun()


def _reference(workspace: Workspace, run: Run) -> None:
    def remember(file: Upload) -> None:
        graph = read_graph(file)
        match_truth(graph, run.result.nodes)
        run.entry.reference = graph

    take_file(workspace, "Reference network", "Known regulation, such as a table of TF and target.", remember)
    if (reference := run.entry.reference) is None:
        return
    found = network.overlap(_edges(workspace, run), run.result.nodes, reference)
    st.markdown(
        f"**{found.shared.shape[0]:,} of {counted(found.comparable, 'edge')}** between genes that "
        f"the reference names are among its {counted(found.reference_pairs, 'pair')} of these genes. "
        f"Random edges would share {found.expected:.1f}."
    )
    _table(found.shared, "No edge is shared.")


def _export(workspace: Workspace, run: Run) -> None:
    edges = _edges(workspace, run)
    files = {
        "edges for Cytoscape": (edges, "network.csv", "In Cytoscape: File, Import, Network from File."),
        "ranking for SCENIC": (network.scenic_table(run.result), "adjacencies.csv", "TF, target and importance."),
        "hubs": (network.hubs(edges), "hubs.csv", "The table of hubs."),
    }
    for column, (label, (table, name, about)) in zip(st.columns(3), files.items(), strict=True):
        column.download_button(f"Download {label}", partial(csv_bytes, table), name, "text/csv", on_click="ignore")
        column.caption(about)
