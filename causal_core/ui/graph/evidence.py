"""Folded sections with further evidence. Each appears only where it applies, and is drawn only once opened."""

import streamlit as st

from causal_core.project.run import Run
from causal_core.ui.components import shown_errors
from causal_core.ui.paire_evidence import paire_evidence
from causal_core.ui.perturbations.contrast import contrast_panel, has_groups
from causal_core.ui.regulators import regulator_panel
from causal_core.ui.stability import stability_panel
from causal_core.ui.workspace import Workspace


def evidence_sections(workspace: Workspace, run: Run) -> None:
    regulator_panel(workspace, run)
    result = run.result
    sections = [
        ("How PAIRE decided", "v_structures" in result.details, lambda: paire_evidence(result)),
        ("Does the network differ between groups?", has_groups(run), lambda: contrast_panel(workspace, run)),
        (
            "Stability: would other samples give these edges?",
            not result.edited,
            lambda: stability_panel(workspace, run),
        ),
    ]
    for title, applies, draw in sections:
        if applies and (section := st.expander(title, key=f"graph {title}", on_change="rerun")).open:
            with section, shown_errors():
                draw()
