"""Bringing one's own file, and correcting how it was read."""

from os.path import expanduser

import streamlit as st

from causal_core.data.cells import TextAmongNumbersError
from causal_core.data.orientation import UnclearOrientationError
from causal_core.errors import quoted
from causal_core.io.archive import bundle
from causal_core.io.tables.delimited import SEPARATORS
from causal_core.io.text import ENCODINGS, source_name
from causal_core.ui.data.opening import OpenFile, ask_for_files, open_file, read_file, refused_file
from causal_core.ui.forms import change_of
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

_FORMATS = "CSV, TSV, Excel, Parquet, Stata, SPSS, SAS, R, GEO, GCT, featureCounts, h5ad, or 10x's three files"
_OVERRIDES: dict[str, tuple[str, dict[object, str]]] = {
    "genes_in_rows": ("Each row is", {False: "A sample", True: "A gene"}),
    "header": ("First row", {True: "Names", False: "Data"}),
    "separator": ("Separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": ("Encoding, for garbled names", {name: f"{label} ({name})" for name, label in ENCODINGS.items()}),
}
_LISTS = {"missing": ("Also missing", "-999, n.d."), "not_missing": ("Not missing", "NA, 99")}


def upload_form(workspace: Workspace) -> None:
    if uploads := ask_for_files(workspace, "Data file", several=True, help=f"{_FORMATS}, gzipped or not."):
        source = uploads[0] if len(uploads) == 1 else bundle(uploads, f"{len(uploads)} files")
        read_file(workspace, OpenFile(source=source))
    file = refused_file(workspace) or open_file(workspace)
    show_refusal(workspace)
    if file is None and workspace.project.data is None:
        st.caption(f"{_FORMATS}. The data stay on the machine that runs this app.")
    left, right = st.columns(2)
    if file:
        with left.expander("Change how the file is read"):
            _overrides(workspace, file)
    if workspace.local:
        with (right if file else left).expander("Open a large file or a folder by its path"):
            _by_path(workspace)


def show_refusal(workspace: Workspace) -> None:
    """Why a file was refused, with the remedies as buttons."""
    if (file := refused_file(workspace)) is None:
        return
    refusal, remedies = file.refusal, dict[str, dict[str, object]]()
    if isinstance(refusal, UnclearOrientationError):
        remedies = {"Each row is a gene": {"genes_in_rows": True}, "Each row is a sample": {"genes_in_rows": False}}
    elif isinstance(refusal, TextAmongNumbersError):
        texts = quoted((text[:20] for text in refusal.texts), 3)
        types = file.reading.get("types", {})
        if refusal.limits:
            remedies["Read them at their limit"] = {"types": types | {refusal.column: "continuous"}}
        remedies[f"Mark {texts} as missing"] = {"missing": [*file.reading.get("missing", ()), *refusal.texts]}
        remedies["Treat the column as categories"] = {"types": types | {refusal.column: "categorical"}}
    kept = " Your current data are unchanged." if workspace.project.data else ""
    (st.warning if remedies else st.error)(markdown_safe(f"{source_name(file.source)}: {refusal}{kept}"))
    with st.container(horizontal=True):
        for label, changes in remedies.items():
            if st.button(markdown_safe(label)):
                read_file(workspace, file, **changes)
        if st.button("Dismiss", type="tertiary"):
            workspace.memory.pop("refused file", None)
            st.rerun()


def _overrides(workspace: Workspace, file: OpenFile) -> None:
    with st.form(f"reading {source_name(file.source)} {file.reading}", border=False):
        changes: dict[str, object] = {}
        with st.container(horizontal=True):
            for option, (label, choices) in _OVERRIDES.items():
                shown: dict[object, str] = {None: "Automatic", **choices}
                current = list(shown).index(file.reading.get(option))
                changes[option] = st.selectbox(label, list(shown), current, shown.__getitem__, width=190)
            for option, (label, example) in _LISTS.items():
                marked = ", ".join(file.reading.get(option, ()))
                if (typed := st.text_input(label, marked, placeholder=example, width=190)) != marked:
                    changes[option] = [text.strip() for text in typed.split(",") if text.strip()]
        if st.form_submit_button("Read again"):
            read_file(workspace, file, **changes)


def _by_path(workspace: Workspace) -> None:
    with st.form("path", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        path = st.text_input("Path", placeholder="~/data/cells.h5ad").strip().strip("\"'")
        if st.form_submit_button("Open") and path:
            read_file(workspace, OpenFile(source=expanduser(path)))  # noqa: PTH111  Path's raises on an unknown user.


def reading_switches(workspace: Workspace) -> None:
    """The decisions that are most often wrong, one click away: the orientation, the sheet and the matrix."""
    data, file = workspace.project.data, open_file(workspace)
    if data is None or file is None:
        return
    for option, choices in data.origin.get("choices", {}).items():
        if len(choices) > 1:
            label = "Sheet" if option == "sheet" else "Matrix"
            if (chosen := change_of(st.selectbox, label, choices, choices[0], width=160)) is not None:
                read_file(workspace, file, **{option: chosen, "types": {}, "genes_in_rows": None})
    flipped = data.origin.get("genes_in_rows")
    if flipped is not None and (data.is_expression or file.reading.get("genes_in_rows") is not None):
        about = "A matrix that is read the wrong way round gives a plausible, wrong network."
        if st.button("Flip genes and samples", help=about):
            read_file(workspace, file, genes_in_rows=not flipped, types={})
