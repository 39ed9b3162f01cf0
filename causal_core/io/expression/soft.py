"""GEO's SOFT files: a curated data set (GDS), or a series' family file with a table for each sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from causal_core.data.cells import as_text
from causal_core.data.columns import CellRules, as_numbers
from causal_core.data.expression import Expression
from causal_core.data.limits import check_shape
from causal_core.errors import InputError, quoted
from causal_core.io.expression.geo import sample_facts
from causal_core.io.tables.delimited import Dialect, read_delimited

_TABLE_BEGIN = re.compile(r"^!\w+_table_begin.*\n", re.M)


@dataclass(frozen=True)
class _Entity:
    """One part of the file, such as "^SAMPLE = GSM1", with its attributes and the text of its table."""

    kind: str
    name: str
    facts: dict[str, list[str]]
    table: str

    def first(self, fact: str) -> str:
        return self.facts.get(fact, [""])[0]

    def cells(self) -> pd.DataFrame:
        """Indexed by the IDs in the first column."""
        frame = read_delimited(self.table, Dialect(separator="\t", decimal=".", header=True)).frame
        return frame.iloc[:, 1:].set_axis(pd.Index(as_text(frame.iloc[:, 0]).to_numpy()))


def is_soft(text: str) -> bool:
    return text[:100].lstrip().startswith("^") and any(f"^{kind} = " in text for kind in ("DATASET", "SAMPLE"))


def read_soft(text: str, platform: str | None, rules: CellRules) -> tuple[Expression, list[str]]:
    """The expression, and the file's platforms with the one that was read first."""
    entities = list(_entities(text))
    if dataset := next((entity for entity in entities if entity.kind == "DATASET" and entity.table), None):
        return _read_dataset(dataset, [entity for entity in entities if entity.kind == "SUBSET"], rules), []
    samples = [entity for entity in entities if entity.kind == "SAMPLE" and entity.table.count("\n") > 1]
    if not samples:
        raise InputError(
            "This SOFT file has no values: GEO keeps this series' counts in its supplementary files. "
            "Download the counts from the series' page, and open those."
        )
    platforms = [name for name, _ in Counter(sample.first("!Sample_platform_id") for sample in samples).most_common()]
    if (chosen := platform or platforms[0]) not in platforms:
        raise InputError(f'The file has no platform "{chosen}". Choose from {quoted(platforms)}.')
    probes = next((entity for entity in entities if entity.name == chosen and entity.table), None)
    expression = _read_samples([one for one in samples if one.first("!Sample_platform_id") == chosen], probes, rules)
    if len(platforms) == 1:
        return expression, []
    note = f'Read the samples of "{chosen}", of the platforms {quoted(platforms)}.'
    return replace(expression, notes=(note,)), list(dict.fromkeys([chosen, *platforms]))


def _entities(text: str) -> Iterator[_Entity]:
    for part in text.lstrip().removeprefix("^").split("\n^"):
        begin = _TABLE_BEGIN.search(part)
        end = part.rfind("\n!", begin.end() - 1) if begin else 0
        if end < 0:
            raise InputError("This GEO file stops before the end of its table. Download it again.")
        title, *lines = (part[: begin.start()] if begin else part).split("\n")
        facts = defaultdict(list)
        for line in lines:
            key, _, value = line.partition(" = ")
            facts[key].append(value.strip())
        kind, _, name = title.partition(" = ")
        yield _Entity(kind, name.strip(), dict(facts), part[begin.end() : end + 1] if begin else "")


def _read_dataset(dataset: _Entity, subsets: list[_Entity], rules: CellRules) -> Expression:
    """Each subset lists the samples that have one value of one annotation."""
    cells = dataset.cells()
    is_sample = cells.columns.str.fullmatch(r"GSM\d+")
    values, facts = as_numbers(cells.loc[:, is_sample], rules).T, defaultdict[str, dict[str, str]](dict)
    for subset in subsets:
        listed = ",".join(subset.facts.get("!subset_sample_id", [])).replace(" ", "").split(",")
        facts[subset.first("!subset_type")] |= dict.fromkeys(listed, subset.first("!subset_description"))
    genes = cells.loc[:, ~is_sample]
    genes = genes if "Gene symbol" in genes else genes.rename(columns={"IDENTIFIER": "symbol"})
    return Expression(values=values, samples=pd.DataFrame(facts, values.index), genes=genes)


def _read_samples(samples: list[_Entity], probes: _Entity | None, rules: CellRules) -> Expression:
    check_shape(len(samples), samples[0].table.count("\n"))
    columns, about = {}, []
    for sample in samples:
        if "VALUE" not in (cells := sample.cells()):
            raise InputError(f'The sample "{sample.name}" has no column VALUE. Open the series matrix instead.')
        columns[sample.name] = as_numbers(cells.loc[~cells.index.duplicated(), ["VALUE"]], rules)["VALUE"]
        about.append(sample_facts([[key, cell] for key, found in sample.facts.items() for cell in found], 1))
    values = pd.concat(columns, axis=1, sort=False).T
    genes = probes.cells() if probes else pd.DataFrame()
    return Expression(
        values=values, samples=pd.concat(about), genes=genes[~genes.index.duplicated()].reindex(values.columns)
    )
