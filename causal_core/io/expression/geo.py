"""GEO's series matrices, and its platform (GPL) tables."""

import csv
import re

import pandas as pd

from causal_core.errors import InputError, quoted
from causal_core.io.separators import find_separator, first_lines
from causal_core.io.tables.delimited import Dialect, RawTable, read_delimited
from causal_core.io.tables.margins import trim

_BEGIN = re.compile(r'^"?!(series_matrix|platform)_table_begin.*\n', re.M)
_END = re.compile(r'^"?!(series_matrix|platform)_table_end', re.M)
_DESCRIBES_SAMPLES = ("!Sample_title", "!Sample_source_name_ch1")


def is_geo(text: str) -> bool:
    return bool(re.match(r'\s*"?(![A-Z][a-z]+_\w+|!series_matrix_table_begin|\^(Annotation|PLATFORM|DATABASE))', text))


def read_geo(text: str) -> tuple[RawTable, pd.DataFrame]:
    """The table between the markers, and the facts about its samples."""
    begin = _BEGIN.search(text)
    end = _END.search(text, max(begin.end(), text.rfind("_table_end") - 20)) if begin else None
    if not begin or not end:
        raise InputError("This GEO file stops before the end of its table. Download it again.")
    body = text[begin.end() : end.start()]
    # It is a tab, unless Excel has saved the file.
    separator = find_separator(first_lines(body), otherwise="\t")
    about = _description(text[: begin.start()], separator)
    if body.count("\n") < 2:
        files = [row[1].rpartition("/")[2] for row in about if row[0] == "!Series_supplementary_file" and row[1:]]
        raise InputError(
            "This series matrix has no values: GEO keeps this series' counts in its supplementary files"
            f"{f' ({quoted(files, 3)})' if files else ''}. Download the counts from the series' page, and open those."
        )
    table = trim(read_delimited(body, Dialect(separator=separator, header=True)))
    return table, sample_facts(about, table.frame.shape[1] - 1)


def sample_facts_only(text: str) -> pd.DataFrame:
    """A series matrix as a sample sheet, for counts that came from its supplementary files."""
    head, _, body = text.partition("!series_matrix_table_begin")
    about = _description(head, find_separator(first_lines(body.partition("\n")[2].partition("\n")[0]), otherwise="\t"))
    accessions = next((row[1:] for row in about if row[0] == "!Sample_geo_accession"), [])
    return sample_facts(about, len(accessions)).assign(accession=accessions)


def _description(head: str, separator: str) -> list[list[str]]:
    """The rows above the table. Each starts with "!", so any other line break is inside a cell."""
    head = re.sub(r'\n(?![\n"]*!|\s*\Z)', " ", head)
    try:
        return [row for line in head.split("\n") for row in csv.reader([line], delimiter=separator) if row]
    except csv.Error:
        raise InputError("This GEO file has a damaged description. Download it again.") from None


def sample_facts(about: list[list[str]], samples: int) -> pd.DataFrame:
    """Characteristics are "key: value" cells, and one line may hold different keys for different samples."""
    facts: list[dict[str, str]] = [{} for _ in range(samples)]
    for name, *cells in about:
        for sample, cell in zip(facts, cells, strict=False):
            if name in _DESCRIBES_SAMPLES:
                sample[name.removeprefix("!Sample_").removesuffix("_name_ch1")] = cell
            elif name == "!Sample_characteristics_ch1" and ":" in cell:
                key, _, value = cell.partition(":")
                sample[key.strip()] = value.strip()
    return pd.DataFrame(facts)
