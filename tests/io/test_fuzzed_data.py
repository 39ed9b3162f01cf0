import os
import random
from contextlib import suppress

import pandas as pd
import pytest

import causal_core as cc
from tests.files import GCT, GEO, TENX, counts, read, workbook, zipped

TRIALS = int(os.environ.get("FUZZ_TRIALS", 30))
MIXED = "id,a,b,c\n" + "".join(f"p{i},{i * 1.5},{i % 3},{'yn'[i % 2]}\n" for i in range(9))
PIECES = [*"\t,;\n\" .-#!e0'", "\r", "\x00", "NA", "1e999", "9" * 30, "\n\n", "gene", "Total", "é", "²", "٣", "inf"]
TEXTS = {"table": MIXED, "counts": counts(3)[:6].to_csv(sep="\t"), "gct": GCT, "geo": GEO, "tiny": "a,b\n1,2\n"}


def mutate(text, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*PIECES, "", ""]) + text[at + rng.choice([0, 0, 1, 3, 12, 400]) :]
    return text


def reads_or_refuses(content, rng):
    with suppress(cc.InputError):
        data = read(content, genes_in_rows=rng.choice([None, None, True, False]))
        assert data.frame.columns.is_unique
        assert list(data.types) == list(data.frame)
        assert all(data.frame[name].dtype.kind in "iuf" for name, kind in data.types.items() if kind == "continuous")
        cc.prepare(data)


@pytest.mark.parametrize("kind", TEXTS)
def test_damaged_text_gives_data_or_an_input_error(kind):
    rng = random.Random(0)
    for _ in range(TRIALS):
        reads_or_refuses(mutate(TEXTS[kind], rng), rng)


def test_damaged_10x_files_give_data_or_an_input_error():
    rng = random.Random(0)
    for _ in range(TRIALS):
        name = rng.choice(list(TENX))
        reads_or_refuses(zipped(TENX | {name: mutate(TENX[name], rng)}), rng)


@pytest.mark.parametrize(
    "write", [lambda table: workbook(Data=table), pd.DataFrame.to_parquet], ids=["xlsx", "parquet"]
)
def test_damaged_binary_files_give_data_or_an_input_error(write):
    rng, whole = random.Random(0), write(read(MIXED).frame)
    for _ in range(TRIALS):
        content = bytearray(whole)
        content[rng.randrange(len(content))] = rng.randrange(256)
        reads_or_refuses(bytes(content), rng)
