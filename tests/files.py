"""Small files for the readers' tests."""

import zipfile
from io import BytesIO

import numpy as np
import pandas as pd

import causal_core as cc
from causal_core.io.text import Upload

SYMBOLS = ["TP53", "EGFR", "MYC", "GAPDH", "ACTB", *(f"ZNF{number}" for number in range(1, 26))]


def read(content, name="data.csv", **options):
    return cc.read_data(Upload(name, content.encode() if isinstance(content, str) else content), **options)


def counts(samples=24, seed=0):
    """Genes × samples, as a counter writes them."""
    rng = np.random.default_rng(seed)
    values = rng.poisson(rng.lognormal(4, 1, (len(SYMBOLS), 1)) * rng.lognormal(0, 0.4, (len(SYMBOLS), samples)))
    return pd.DataFrame(values, pd.Index(SYMBOLS, name="gene"), [f"S{number}" for number in range(samples)])


def workbook(**sheets):
    content = BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


def zipped(files):
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in files.items():
            archive.writestr(zipfile.ZipInfo(name), member)
    return content.getvalue()


TENX = {
    "run/matrix.mtx": "%%MatrixMarket matrix coordinate integer general\n3 2 3\n1 1 5\n2 2 7\n3 1 9\n",
    "run/features.tsv": "E1\tTP53\tGene Expression\nE2\tMYC\tGene Expression\nA1\tCD3\tAntibody Capture\n",
    "run/barcodes.tsv": "AAAC-1\nAAAG-1\n",
}
GCT = "#1.3\n2\t3\t1\t1\nid\tentrez\ta\tb\tc\nbatch\tna\t1\t1\t-666\np1\t7157\t1.5\t2.5\t3.5\np2\t4609\t4.5\tNA\t6.5\n"
GEO = (
    '!Series_title\t"Test"\n!Sample_title\t"one"\t"two"\n!Sample_characteristics_ch1\t"tissue: liver"\t"age: 4"\n'
    '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n10\t1.5\t2.5\n20\tnull\t4.5\n!series_matrix_table_end\n'
)
