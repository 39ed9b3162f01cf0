"""What regulates this gene, and how sure are we?"""

from functools import partial

import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from causal_core.data.dataset import Dataset
from causal_core.genes.question import GeneAnswer, regulators_of
from causal_core.graphs.graph import Graph
from causal_core.io.export import csv_bytes
from causal_core.preparation.annotations import find_annotation, levels
from causal_core.preparation.checks import check_sample_count
from causal_core.ui.charts import PALETTE, show_chart
from causal_core.ui.components import show_notes
from causal_core.ui.genes.shared import all_genes, choose_groups, gene_names, number, remembered, show_table
from causal_core.ui.text import markdown_safe, plotly_safe
from causal_core.ui.workspace import Workspace

PLOTS, MOST_POINTS = 3, 1500
_COLUMNS = {
    "regulator": "Regulator",
    "sign": st.column_config.TextColumn("Sign", help="Whether the gene rises (+) or falls (−) with it."),
    "correlation": number("Correlation"),
    "stability": st.column_config.ProgressColumn(
        "Stability", help="Resamples in which it is among the best three.", format="percent", min_value=0, max_value=1
    ),
    "chance": number("Chance", "%.3f", "How often a shuffled gene finds any candidate as close. Below 0.05 is clear."),
    "within_groups": number(
        "Within groups", about="The correlation with the annotations that were left in held fixed."
    ),
    "known": st.column_config.CheckboxColumn("In the prior"),
}


def ask_about_a_gene(workspace: Workspace) -> None:
    entry = workspace.project.current
    check_sample_count(len(entry.data.frame))
    with st.container(horizontal=True):
        gene = st.text_input("What regulates this gene?", placeholder="A gene's name", key="asked gene", width=320)
        colour = choose_groups(entry.data, "Colour by", "gene colour") if gene.strip() else None
    if gene.strip():
        gene_answer(workspace, entry.data, entry.source, entry.prior, gene.strip(), colour)
    else:
        examples = ", ".join(entry.data.variables[:3])
        st.caption(
            f"Any of the file's {len(gene_names(entry.data, entry.source)):,} genes, such as {markdown_safe(examples)}."
        )


def gene_answer(
    workspace: Workspace, data: Dataset, source: Dataset | None, prior: Graph | None, gene: str, colour: str | None
) -> None:
    table, preparation = all_genes(data, source)
    work = partial(regulators_of, table, gene, prior=prior, preparation=preparation)
    answer = remembered(workspace, "gene answer", (data, prior, gene), work)
    st.markdown(f"**{markdown_safe(answer.summary)}**")
    show_chart(
        _scatter(answer, colour), "The gene against its three likeliest regulators.", key="gene plots", height=280
    )
    show_table(answer.table.assign(sign=answer.table["sign"].map({1: "+", -1: "−"})), _COLUMNS)
    st.download_button(
        "Download these regulators", partial(csv_bytes, answer.table), "regulators.csv", on_click="ignore"
    )
    show_notes(answer.notes)


def _scatter(answer: GeneAnswer, colour: str | None) -> go.Figure:
    some, names = slice(None, None, 1 + len(answer.values) // MOST_POINTS), answer.table["regulator"][:PLOTS]
    values, figure = answer.values[some], make_subplots(1, len(names), shared_yaxes=True, horizontal_spacing=0.03)
    groups = levels(find_annotation(answer.annotations, colour))[some].to_numpy() if colour else [""] * len(values)
    for column, name in enumerate(names, 1):
        for place, (group, rows) in enumerate(values.groupby(groups)):
            marker = {"color": PALETTE[place % len(PALETTE)], "size": 8 if len(values) < 200 else 4, "opacity": 0.8}
            marker["symbol"] = place // len(PALETTE)
            points = go.Scatter(x=rows[name], y=rows[answer.gene], mode="markers", marker=marker)
            points.update(name=plotly_safe(group), legendgroup=str(place), showlegend=bool(colour) and column == 1)
            figure.add_trace(points.update(hovertext=list(map(plotly_safe, rows.index)), hoverinfo="text"), 1, column)
        figure.update_xaxes(title_text=plotly_safe(name), col=column)
    return figure.update_yaxes(title_text=plotly_safe(answer.gene), col=1)
