"""Each regulator with its targets, and how active it is in each sample."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.data.design import units
from causal_core.data.matrix import column_blocks, column_moments, dense
from causal_core.errors import InputError, counted
from causal_core.genes.differences import compare_groups
from causal_core.genes.inputs import Preparation, groups_of, is_prepared, prepared
from causal_core.graphs.graph import GraphLike, as_graph
from causal_core.graphs.result import Result
from causal_core.io.export import escape_cell
from causal_core.methods.regulators.network import signed_edges
from causal_core.methods.regulators.prior import known_pairs
from causal_core.options import whole_number
from causal_core.preparation.annotations import find_annotation
from causal_core.preparation.choice import FEWEST_READS
from causal_core.preparation.pipeline import prepare

FEWEST_SAMPLES = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Regulons:
    targets: pd.DataFrame
    """regulator, target and sign, the largest regulon first. A run with a prior adds `known`."""
    activity: pd.DataFrame
    """Samples × regulators: the sum of the targets' signed z-scores, over the root of their number."""
    differences: pd.DataFrame | None = None
    """With `by`: regulator, targets, the mean activity in each group, highest, explained and q, clearest first."""
    groups: pd.Series | None = None
    notes: tuple[str, ...] = ()

    def gmt(self) -> str:
        """The text of a GMT file. Raised and lowered targets are two sets, such as "MYC(+)" and "MYC(-)"."""
        sets = self.targets.groupby(["regulator", "sign"], sort=False)["target"]
        lines = (
            [f"{regulator}({'+' if sign > 0 else '-'})", f"{'Rise' if sign > 0 else 'Fall'} with {regulator}", *targets]
            for (regulator, sign), targets in sets
        )
        return "".join("\t".join(escape_cell(" ".join(cell.split())) for cell in line) + "\n" for line in lines)


def regulons(
    data: DataLike,
    network: GraphLike,
    *,
    by: str | None = None,
    fewest_targets: int = 5,
    preparation: Preparation = None,
) -> Regulons:
    """Gather each regulator's targets, and score its activity in each sample. With a prior, a few samples will do.

    Args:
        data: Expression data. As read, they are prepared so that every expressed target counts.
        network: A result of `discover`, or a prior network such as TRRUST. A link without a sign counts as raising.
        by: A sample annotation, such as the cell type or the treatment, whose groups are compared.
        fewest_targets: A regulator with fewer measured targets is left out.
        preparation: Keywords of `prepare`, for data as read.
    """
    fewest, graph = whole_number(fewest_targets, "fewest_targets", least=1), as_graph(network)
    if not graph.edges:
        raise InputError("The network has no edges, so there are no regulons. Give a prior network instead.")
    dataset = _unadjusted(as_dataset(data), [name for edge in graph.edges for name in edge], by, preparation)
    if len(dataset.frame) < FEWEST_SAMPLES:
        raise InputError(
            f"Activities compare samples, and need {FEWEST_SAMPLES}. These data have {len(dataset.frame)}."
        )
    links, notes = _links(network, dataset)
    links = links[links["target"].isin(_measured(dataset))]
    sizes = links["regulator"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if not (sizes := sizes[sizes >= fewest]).size:
        raise InputError(f"No regulator has {counted(fewest, 'target')} among the expressed genes. Ask for fewer.")
    links = links.set_index("regulator").loc[sizes.index].rename_axis("regulator").reset_index()
    found = Regulons(targets=links, activity=_activity(dataset, links, sizes), notes=tuple(notes))
    if by is None:
        return found
    groups, repeated = groups_of(dataset, by), units(dataset)
    differences, more = compare_groups(found.activity, groups, repeated.codes if repeated else None)
    differences.insert(1, "targets", sizes[differences["regulator"]].to_numpy())
    return replace(found, differences=differences, groups=groups, notes=(*notes, *more))


def _unadjusted(data: Dataset, genes: list[str], by: str | None, preparation: Preparation) -> Dataset:
    """Prepared, but not adjusted for the annotation that is to be compared."""
    needed = {"genes": list(dict.fromkeys(genes)), "top_genes": None, "regulators": False}
    done = prepared(data, preparation, **needed)
    record = done.origin["preparation"]
    compared = by and find_annotation(done.annotations, by).name
    if compared not in record.get("adjusted_for", ()):
        return done
    # A batch may hold one group alone, and adjusting for it would then remove that group too.
    others = [
        name
        for name in record["adjusted_for"]
        if name != compared
        and find_annotation(done.annotations, str(by)).groupby(find_annotation(done.annotations, name)).nunique().min()
        > 1
    ]
    if not is_prepared(data):
        return prepared(data, preparation, **needed, adjust_for=others)
    scale = {name: record["options"].get(name) for name in ("normalise", "log")}
    as_read = replace(data, frame=data.original_frame(), untransformed=None)
    return prepare(as_read, top_genes="all", adjust_for=others, **scale)


def _links(network: GraphLike, data: Dataset) -> tuple[pd.DataFrame, list[str]]:
    graph, notes = as_graph(network), []
    if isinstance(network, Result) and set(network.edges["source"]) | set(network.edges["target"]) <= set(data.frame):
        edges = signed_edges(network, data).drop_duplicates(["source", "target"])
        links = edges.assign(sign=np.where(edges["sign"] == "-", -1, 1)).filter(["source", "target", "sign", "known"])
    else:
        # A regulator need not be expressed for its targets to show its activity.
        absent = {name.casefold(): name for name, targets in graph.children.items() if targets}
        names = list((absent | {name.casefold(): name for name in data.variables}).values())
        links = known_pairs(replace(graph, undirected=frozenset()), names)
        if unsigned := int((links["sign"] == 0).sum()):
            notes.append(f"Took {counted(unsigned, 'link')} without a sign as raising the target.")
        links = links.assign(sign=links["sign"].replace(0, 1))
    if graph.undirected:
        notes.append("A line counts for the gene that ranks higher as its regulator, which is a guess.")
    return links.rename(columns={"source": "regulator"}), notes


def _measured(data: Dataset) -> pd.Index:
    """The genes that vary, and are counted well enough."""
    read = column_moments(data.original_frame())
    in_bulk = data.origin["preparation"].get("bulk_counts", False)
    enough = read.mean >= FEWEST_READS if in_bulk else read.nonzero >= min(3, len(data.frame))
    return data.frame.columns[enough & (read.variance > 0)]


def _activity(data: Dataset, links: pd.DataFrame, sizes: pd.Series) -> pd.DataFrame:
    frame = data.frame.loc[:, _measured(data)]
    values = pd.DataFrame(dense(column_blocks(frame), frame.shape), columns=frame.columns).replace(
        [np.inf, -np.inf], np.nan
    )
    z = ((values - values.mean()) / values.std().clip(lower=1e-9)).fillna(0).to_numpy()
    places = frame.columns.get_indexer(links["target"]), sizes.index.get_indexer(links["regulator"])
    weights = links["sign"].to_numpy() / np.sqrt(sizes.to_numpy()[places[1]])
    activity = z @ csr_array((weights, places), shape=(z.shape[1], len(sizes)))
    return pd.DataFrame(activity, frame.index, sizes.index.rename(None))
