"""The steps that led from the file to the genes, and the controls that change them."""

from functools import partial
from typing import Any

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.io.text import Upload
from causal_core.preparation.annotations import find_annotation, groupings, is_amount, levels
from causal_core.preparation.selection import DEFAULT_TOP_GENES, split_list
from causal_core.project.revisions import attach, prepare_again, table_as_read
from causal_core.ui.components import require_data, shown_errors
from causal_core.ui.data.opening import take_file
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

Options = dict[str, Any]
_VARIABLE, _LISTED, _BOTH, _ALL = "The most variable", "A list", "A list, and the most variable", "All"
_AUTOMATIC = {None: "As suits the values", True: "Yes", False: "No"}


def preparation(workspace: Workspace) -> None:
    data = require_data(workspace)
    source, record = table_as_read(workspace.project), data.origin.get("preparation", {})
    used: Options = record.get("options", {})
    steps, controls = st.columns([1, 1], gap="large")
    with steps:
        listed = "\n".join(f"1. {markdown_safe(step)}" for step in record.get("steps", ()))
        st.markdown(listed or "The values are used as they were read.")
        st.caption("Every change starts again from the data as read, so each step can be undone.")
    # A key of its own for each preparation, so that the widgets always start from what was done.
    key = f"prepare {id(data.frame)}"
    with controls:
        options = _genes(used, key) | _adjustment(data, record, key) | {"regulators": used.get("regulators")}
        with st.expander("Gene symbols"):
            options |= _symbols(workspace, source, record, key)
        with st.expander("Sample sheet and filter"):
            options |= _samples(workspace, source, record, key)
        with st.expander("Normalisation"):
            options |= _scale(used, key)
    if st.session_state.get("prepared with", ("",))[0] != key:
        st.session_state["prepared with"] = key, options
    if options != st.session_state["prepared with"][1] and options.get("genes") != []:
        with steps, shown_errors():
            with st.spinner("Preparing"), workspace.revising() as project:
                prepare_again(project, options)
            st.rerun()


def _attach(workspace: Workspace, kind: str, file: Upload) -> None:
    with st.spinner("Preparing"), workspace.revising() as project:
        attach(project, kind, file)


def _genes(used: Options, key: str) -> Options:
    top, genes = used.get("top_genes"), used.get("genes")
    modes = [_VARIABLE, _LISTED, _BOTH, _ALL]
    current = _ALL if top == "all" else _VARIABLE if not genes else _BOTH if top else _LISTED
    left, right = st.columns([3, 2])
    mode = left.selectbox("Genes to keep", modes, modes.index(current), key=f"{key} mode")
    options: Options = {"top_genes": "all"} if mode == _ALL else {}
    if mode in (_VARIABLE, _BOTH):
        start = top if isinstance(top, int) else DEFAULT_TOP_GENES
        count = right.number_input("How many", 2, None, start, 100, key=f"{key} top")
        options["top_genes"] = count if mode == _BOTH or count != DEFAULT_TOP_GENES else None
    if mode in (_LISTED, _BOTH):
        hint = "Paste names, such as the genes of one pathway"
        options["genes"] = split_list(
            st.text_area("Gene list", "\n".join(genes or ()), placeholder=hint, key=f"{key} list")
        )
    return options


def _adjustment(data: Dataset, record: Options, key: str) -> Options:
    done = record.get("adjusted_for", [])
    if not (names := list(dict.fromkeys([*groupings(data.annotations), *_amounts(data), *done]))):
        return {}
    about = "Genes that differ between cell types, batches or sexes would look as if they regulated each other."
    chosen = st.multiselect("Adjust for", names, done, help=about, placeholder="Nothing", key=f"{key} adjust")
    if explained := sorted(record.get("explained", {}).items(), key=lambda item: -item[1]):
        shares = ", ".join(f"{markdown_safe(name)} {share:.0%}" for name, share in explained[:12])
        st.caption(f"What each explains of a typical gene's variance: {shares}.")
    return {"adjust_for": record.get("options", {}).get("adjust_for") if chosen == done else chosen}


def _amounts(data: Dataset) -> list[str]:
    return [] if data.annotations is None else [name for name, column in data.annotations.items() if is_amount(column)]


def _symbols(workspace: Workspace, source: Dataset, record: Options, key: str) -> Options:
    choices = [None, *([] if source.genes is None else source.genes.columns)]
    current = record.get("symbols")
    column = st.selectbox(
        "Name the genes by",
        choices,
        choices.index(current) if current in choices else 0,
        lambda name: name or "Their IDs in the file",
        key=f"{key} symbols",
    )
    take_file(
        workspace,
        "Table of IDs and symbols",
        "Such as the GPL annotation of a GEO series. The probes of one gene are then merged.",
        partial(_attach, workspace, "symbols"),
    )
    return {"symbols": record.get("options", {}).get("symbols") if column == current else column or False}


def _samples(workspace: Workspace, source: Dataset, record: Options, key: str) -> Options:
    used = record.get("options", {})
    take_file(
        workspace,
        "Sample sheet",
        "One row for each sample, with its name and facts such as the cell type or the batch.",
        partial(_attach, workspace, "sample_sheet"),
    )
    if source.annotations is None:
        return {}
    kept, keep = used.get("keep", {}), {}
    names = list(dict.fromkeys([*source.annotations.columns, *kept]))
    for name in st.multiselect("Filter the samples by", names, list(kept), key=f"{key} filters"):
        values = sorted(
            {*levels(find_annotation(source.annotations, name).drop_duplicates()[:1000]), *kept.get(name, ())}
        )
        label = markdown_safe(f"Keep these values of {name}")
        if chosen := st.multiselect(label, values, kept.get(name), key=f"{key} keep {name}"):
            keep[name] = chosen
    return {"keep": keep}


def _scale(used: Options, key: str) -> Options:
    options: Options = {}
    for column, (name, label) in zip(st.columns(2), (("normalise", "Library size"), ("log", "Logarithm")), strict=True):
        current = list(_AUTOMATIC).index(used.get(name))
        options[name] = column.selectbox(label, list(_AUTOMATIC), current, _AUTOMATIC.__getitem__, key=f"{key} {name}")
    drop = st.toggle("Drop unexpressed genes", used.get("drop_unexpressed", True), key=f"{key} drop")
    return options | {"drop_unexpressed": None if drop else False}
