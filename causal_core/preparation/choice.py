"""Which genes stay: those that vary beyond their noise, and those that the user's question needs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from causal_core.data.expression import MERGE_RULE, strongest_of_each
from causal_core.data.matrix import Moments, column_moments
from causal_core.errors import InputError, counted
from causal_core.preparation import selection
from causal_core.preparation.adjustment import Adjustment
from causal_core.preparation.annotations import SEX_GENES, names_the_sex
from causal_core.preparation.regulator_list import among, expanded, has_transcription_factors, transcription_factors
from causal_core.preparation.scale import Survey, Transform, are_scaled

TopGenes = int | Literal["all"] | None

FEWEST_READS = 10
"""On average. In a bulk sample, a gene with fewer varies mostly by the chance of counting."""


@dataclass(frozen=True, kw_only=True)
class Measured:
    """What is known of every gene of the file."""

    names: pd.Index
    ids: pd.Index
    found: Survey
    moments: Moments
    own_variance: np.ndarray
    """What the adjustment will leave."""
    marks_sex: np.ndarray
    """The genes of which nothing but noise is left once the sex is adjusted for."""

    @classmethod
    def of(
        cls, frame: pd.DataFrame, names: pd.Index, found: Survey, transform: Transform, adjustment: Adjustment | None
    ) -> "Measured":
        removed, parts = [], []
        for block in transform.blocks(frame):
            removed.append(adjustment.removed_variance(block) if adjustment else np.zeros(block.shape[1]))
            parts.append(column_moments([block]))
        moments = Moments(*map(np.concatenate, zip(*parts, strict=True)))
        return cls(
            names=names,
            ids=frame.columns,
            found=found,
            moments=moments,
            own_variance=np.maximum(moments.variance - np.concatenate(removed), 0),
            marks_sex=among(names, SEX_GENES if adjustment and names_the_sex(adjustment.names) else ()),
        )

    @property
    def well_counted(self) -> np.ndarray:
        in_bulk = self.found.counts and not self.found.single_cells
        return self.found.means >= (FEWEST_READS if in_bulk else -np.inf)


def choose_genes(
    measured: Measured,
    samples: int,
    targets: np.ndarray,
    *,
    top_genes: TopGenes = None,
    genes: list[str] | None = None,
    regulators: list[str] | None = None,
    drop_unexpressed: bool = True,
) -> tuple[np.ndarray, list[str]]:
    """The positions of the genes that stay. `targets` is a mask of the perturbed ones."""
    names, steps = measured.names, []
    candidates = np.isin(np.arange(len(names)), strongest_of_each(names, measured.moments.mean))
    if not candidates.all():
        merged = counted(names[~candidates].nunique(), "gene")
        steps.append(f"Merged the probes of {merged} by keeping {MERGE_RULE}, which leaves {candidates.sum():,} genes.")
    kept, only_listed = np.zeros(len(names), bool), bool(genes) and top_genes is None
    if genes:
        listed, listing_steps = selection.listed_genes(names, measured.ids, genes)
        kept, steps = listed & candidates, steps + listing_steps
    if only_listed and not regulators:
        return np.flatnonzero(kept), steps
    if drop_unexpressed:
        candidates, dropping_steps = selection.expressed(measured.moments, samples, candidates)
        steps += dropping_steps
    if not only_listed:
        variable, more = _variable(measured, samples, candidates, top_genes)
        kept, steps = kept | variable, steps + more
    if (spared := candidates & targets & ~kept).any():
        steps.append(f"Also kept {counted(int(spared.sum()), 'perturbed gene')}.")
    usable = candidates & measured.well_counted & ~measured.marks_sex
    if regulators:
        listed = among(names, expanded(regulators)) | among(measured.ids, regulators)
        kept |= listed & usable
        steps += _regulators_step(listed, kept, names)
    elif regulators is None and top_genes is None and has_transcription_factors(names):
        factors = among(names, transcription_factors()) & usable
        if added := int((factors & ~kept).sum()):
            steps.append(f"Also kept {added:,} more expressed transcription factors, as the names are human or mouse.")
        kept |= factors
    return np.flatnonzero(kept | spared), steps


def _regulators_step(listed: np.ndarray, kept: np.ndarray, names: pd.Index) -> list[str]:
    present, stay = names[listed].nunique(), int((listed & kept).sum())
    rest = f" The other {present - stay:,} in the file are barely expressed." if present > stay else ""
    return [f"Kept {counted(stay, 'listed regulator')}.{rest}"]


def _variable(
    measured: Measured, samples: int, candidates: np.ndarray, asked: TopGenes
) -> tuple[np.ndarray, list[str]]:
    top = len(candidates) if asked == "all" else asked or selection.DEFAULT_TOP_GENES
    if top >= candidates.sum():
        return candidates, []
    if are_scaled(measured.moments, samples):
        problem = "The genes are already scaled, so their variance says nothing"
        if asked is not None:
            raise InputError(f"{problem}. Use unscaled values, list the genes to keep, or keep all.")
        return candidates, [f"{problem}. Kept them all."]
    variance, sound, how = measured.own_variance, candidates & measured.well_counted, ""
    if measured.found.counts or measured.found.single_cells:
        variance = selection.beyond_trend(measured.moments.mean, variance, sound if sound.any() else candidates)
        how = ", each compared with genes of a similar mean"
    if top <= sound.sum() < candidates.sum():
        how += f", among the {sound.sum():,} that average {FEWEST_READS} reads or more"
    # Poorly counted genes only fill the places that the others leave.
    merit = np.where(measured.marks_sex, -2, np.where(sound, variance, -1 / (1 + variance)))
    step = f"Kept the {top:,} most variable of {candidates.sum():,} genes{how}."
    return selection.most_variable(measured.names, merit, candidates, top), [step]
