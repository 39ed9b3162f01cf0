"""The flags that say how to read and prepare a data file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import causal_core as cc
from causal_core.cli.flags import Flags, assignments
from causal_core.cli.output import say
from causal_core.errors import InputError
from causal_core.options import describe_options, option

if TYPE_CHECKING:
    from causal_core.data.dataset import Dataset

DataFile = Annotated[Path | None, typer.Argument(help="A table or an expression matrix.", show_default=False)]
Example = Annotated[str | None, typer.Option(help="An example, such as sachs, in place of a file.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
TableOut = Annotated[Path | None, typer.Option("--out", "-o", help="Write a .csv, .tsv or .parquet file.")]


@dataclass(frozen=True, kw_only=True)
class Reading:
    genes_in_rows: bool | None = option(None, "Which way round an expression matrix lies.")
    sheet: str | None = option(None, "The Excel sheet.")
    layer: str | None = option(None, "The matrix of an h5ad file.")
    types: tuple[str, ...] = option(
        (), "COLUMN=TYPE: continuous, categorical, label, perturbed, condition, time or unit."
    )
    missing: tuple[str, ...] = option((), "Further texts that mark a missing cell.")
    not_missing: tuple[str, ...] = option((), "Texts or codes, such as NA or 99, that are values and not gaps.")
    encoding: str | None = option(None, "The encoding of a text file that is not Unicode, such as cp1251.")
    separator: str | None = option(None, 'The column separator, or "tab".')
    decimal: Literal[".", ","] | None = option(None, "The decimal mark.")
    header: bool | None = option(None, "Whether the first row names the columns.")


@dataclass(frozen=True, kw_only=True)
class Preparing:
    top_genes: int | None = option(None, "Keep this many of the most variable genes.")
    genes: tuple[str, ...] = option((), "Keep these genes.")
    symbols: str | None = option(None, "A column, or a table such as a GPL file, that maps IDs to gene symbols.")
    sample_sheet: str | None = option(None, "A table of sample annotations, joined by name.")
    keep: tuple[str, ...] = option((), "Keep only the samples with ANNOTATION=VALUE.")
    adjust_for: tuple[str, ...] = option((), 'Take these annotations out of each gene, or "none".')
    normalise: bool | None = option(None, "Scale counts to one library size.")
    log: bool | None = option(None, "Take logarithms.")
    drop_unexpressed: bool | None = option(None, "Leave out the genes that few samples express.")


READING = {"Reading": Reading}
READING_AND_PREPARING = READING | {"Genes": Preparing}


def read(file: Path | None, example: str | None, flags: Flags) -> Dataset:
    from causal_core.data.cells import TextAmongNumbersError
    from causal_core.data.dataset import retype
    from causal_core.data.orientation import UnclearOrientationError

    if (file is None) == (example is None):
        raise InputError("Name one data file, or one example with --example.")
    reading = {
        described.name: flags[described.name] for described in describe_options(Reading) if described.name in flags
    }
    if "types" in reading:
        reading["types"] = assignments(reading["types"], "--types")
        if "sample_sheet" in flags:  # A type may be meant for one of its columns.
            reading["sample_sheet"] = flags["sample_sheet"]
    if reading.get("separator") in ("tab", "\\t"):
        reading["separator"] = "\t"
    try:
        data: Dataset = cc.load_example(str(example)) if file is None else cc.read_data(file, **reading)
    except UnclearOrientationError as error:
        raise InputError(f"{error} Pass --genes-in-rows or --no-genes-in-rows.") from None
    except TextAmongNumbersError as error:
        raise InputError(f"{error} Pass --missing TEXT or --types COLUMN=categorical.") from None
    return retype(data, reading["types"]) if file is None and "types" in reading else data


def read_and_prepare(
    file: Path | None, example: str | None, flags: Flags, regulators: tuple[str, ...] | None = None
) -> Dataset:
    data, steps = read_with_steps(file, example, flags)
    prepared: Dataset = cc.prepare(data, **steps, regulators=regulators if data.is_expression else None)
    say(prepared.notes)
    return prepared


def read_with_steps(file: Path | None, example: str | None, flags: Flags) -> tuple[Dataset, dict[str, Any]]:
    """The data as read, and the keywords of `prepare` that the flags stand for."""
    steps = {
        described.name: flags[described.name] for described in describe_options(Preparing) if described.name in flags
    }
    if "types" in flags and file is not None:
        steps.pop("sample_sheet", None)
    if "keep" in steps:
        keep: dict[str, list[str]] = {}
        for condition in steps["keep"]:
            for annotation, value in assignments([condition], "--keep").items():
                keep.setdefault(annotation, []).append(value)
        steps["keep"] = keep
    if steps.get("adjust_for") == ("none",):
        steps["adjust_for"] = []
    return read(file, example, flags), steps
