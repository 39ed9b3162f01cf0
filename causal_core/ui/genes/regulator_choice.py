"""The questions before a run on genes: which may regulate, and what is already known?"""

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.preparation.regulator_list import SHIPPED_LIST, has_transcription_factors
from causal_core.preparation.selection import split_list
from causal_core.project.revisions import keep_regulators
from causal_core.ui.components import shown_errors
from causal_core.ui.genes.shared import gene_names, prior_network
from causal_core.ui.workspace import Workspace

_ANY, _FACTORS, _OWN = "Any gene", "Transcription factors", "My list"


def who_may_regulate(workspace: Workspace, data: Dataset) -> None:
    source = workspace.project.source
    if not data.is_expression or source is None:
        return
    listed = data.origin.get("preparation", {}).get("options", {}).get("regulators") or []
    current = _FACTORS if listed == [SHIPPED_LIST] else _OWN if listed else _ANY
    proposed = current == _FACTORS or has_transcription_factors(gene_names(data, source))
    choices, key = [_ANY, *[_FACTORS] * proposed, _OWN], f"regulators {id(data.frame)}"
    with st.container(border=True, gap="xsmall"), shown_errors():
        about = "An edge from a listed gene to one that is not listed becomes an arrow. Expressed ones are all kept."
        choice = st.radio(
            "Which genes may regulate?", choices, choices.index(current), help=about, key=key, horizontal=True
        )
        wanted = [SHIPPED_LIST] if choice == _FACTORS else []
        if choice == _OWN:
            start = "\n".join(listed) if current == _OWN else ""
            wanted = split_list(st.text_area("Regulators", start, placeholder="Paste names", key=f"{key} list"))
        elif choice == _FACTORS:
            st.caption("The 1,430 genes under GO:0003700, by the Gene Ontology Consortium (CC BY 4.0).")
        elif proposed:
            st.caption("These are human or mouse symbols, so try **Transcription factors**. Otherwise edges are lines.")
        with st.expander("Add a prior network" if workspace.project.current.prior is None else "With a prior network"):
            prior_network(workspace)
        if wanted != listed and (wanted or choice == _ANY):
            with st.spinner("Preparing"), workspace.revising() as project:
                keep_regulators(project, wanted)
            st.rerun()
