"""What the panels for genes have in common."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.errors import counted
from causal_core.genes.inputs import MOST_GROUPS
from causal_core.io.graphs import read_graph
from causal_core.io.text import Upload
from causal_core.methods.regulators.prior import known_pairs
from causal_core.preparation.annotations import cell_types, groupings, treatments
from causal_core.preparation.symbols import rename
from causal_core.project.revisions import joined_options
from causal_core.ui.data.opening import take_file
from causal_core.ui.workspace import Workspace

Answer = TypeVar("Answer")


def remembered(workspace: Workspace, slot: str, about: tuple[Any, ...], work: Callable[[], Answer]) -> Answer:
    """The last answer of this slot, if it was about the very same things."""
    before, answer = workspace.memory.get(slot, (None, None))
    if before is None or any(
        a is not b and not (isinstance(a, str | float) and a == b) for a, b in zip(before, about, strict=True)
    ):
        with st.spinner("Working"):
            answer = work()
        workspace.memory[slot] = about, answer
    found: Answer = answer
    return found


def all_genes(data: Dataset, source: Dataset | None) -> tuple[Dataset, Mapping[str, Any]]:
    """The table as read where it is at hand, with the keywords that prepared `data` from it."""
    options = data.origin.get("preparation", {}).get("options", {})
    return (source, joined_options(source, options)) if source else (data, {})


def gene_names(data: Dataset, source: Dataset | None) -> list[str]:
    column = data.origin.get("preparation", {}).get("symbols")
    if source is None or source.genes is None:
        return data.variables
    return list(rename(source.genes, column if column in source.genes else None)[0].unique())


def choose_groups(data: Dataset, label: str, key: str) -> str | None:
    """An annotation, by default the cell type or else the treatment that explains most."""
    facts, explained = data.annotations, data.origin.get("preparation", {}).get("explained", {})
    names = [name for name in groupings(facts) if facts is not None and facts[name].nunique() <= MOST_GROUPS]
    likely = [*cell_types(facts), *sorted(treatments(facts), key=lambda name: -explained.get(name, 0)), *names]
    return (
        st.selectbox(label, [name for name in dict.fromkeys(likely) if name in names], key=key, width=240)
        if names
        else None
    )


def prior_network(workspace: Workspace) -> None:
    entry = workspace.project.current

    def keep(file: Upload) -> None:
        graph = read_graph(file)
        known_pairs(graph, gene_names(entry.data, entry.source))
        entry.prior = graph

    if entry.prior is None:
        about = "A table of regulator and target, such as TRRUST or CollecTRI. It is evidence, and never a rule."
        take_file(workspace, "Prior network", about, keep)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"The prior network has {counted(len(entry.prior.edges), 'pair')}. Runs weigh it as evidence.")
        if st.button("Remove the prior network"):
            entry.prior = None
            st.rerun()


def show_table(table: pd.DataFrame, columns: Mapping[str, Any], most_height: int = 390) -> None:
    st.dataframe(table, hide_index=True, column_config=dict(columns), height=min(most_height, 38 + 35 * len(table)))


def number(label: str | None, form: str = "%.2f", about: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format=form, help=about)
