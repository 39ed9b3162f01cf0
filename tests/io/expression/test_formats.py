import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import causal_core as cc
from causal_core.data.matrix import is_sparse
from causal_core.io.expression import h5ad
from tests.files import GCT, GEO, TENX, counts, read, zipped

PUBLISHED = [
    ("geo/GSE19161_series_matrix.txt.gz", (61, 658), "121_at", 10.03559303),
    ("geo/GSE25320-GPL7724_series_matrix.txt", (3, 161), "4610", 2.6),
    ("geo/GSE53384-GPL11532_series_matrix.txt.gz", (9, 33297), "7892501", 3.25),
    ("gct/all_aml_train.gct", (38, 7129), "AFFX-BioB-5_at", -214),
    ("gct/test_v1point2_n5x10.gct", (5, 10), "200814_at", 11.3819),
    ("gct/test_l1000.gct", (377, 978), "200814_at", 11.3819),
    ("h5ad/10x_pbmc68k_reduced.h5ad", (700, 765), "HES4", 0),
    ("10x_v3", (1107, 507), "CH507-9B2.2", 0),
    ("featurecounts/all_features.out", (6, 198), "gene-LEPBI_RS00020", 11),
    ("featurecounts/WT__1_S1_feature.out", (1, 198), "gene-LEPBI_RS00020", 17),
    ("r_write_table/inferelator_dream4_expression.tsv", (421, 100), "G1", 0.1399892),
    ("dream4/insilico_size100_1_multifactorial.tsv", (100, 100), "G1", 0.2608087),
]


@pytest.mark.parametrize(("file", "shape", "gene", "value"), PUBLISHED)
def test_a_published_file_gives_its_known_reading_by_path_and_as_an_upload(shared_data, file, shape, gene, value):
    path = shared_data / "formats" / file
    content = zipped({part.name: part.read_bytes() for part in path.iterdir()}) if path.is_dir() else path.read_bytes()
    for data in (cc.read_data(path), read(content, path.name)):
        assert (data.frame.shape, data.frame.columns[0], data.frame.iloc[0, 0]) == (shape, gene, value)
        assert data.is_expression


def test_a_series_without_values_points_to_its_supplementary_files(shared_data):
    with pytest.raises(cc.InputError, match=r"supplementary files .*counts\.csv"):
        cc.read_data(shared_data / "formats/geo/GSE99709_series_matrix.txt.gz")


@pytest.mark.parametrize("text", [GEO, GEO.replace("\t", ",").replace('"', ""), GEO.replace("\n", "\r\n")])
def test_a_series_matrix_gives_values_and_characteristics_by_key(text):
    data = read(text)
    assert data.frame.fillna(-1).to_dict("list") == {"10": [1.5, 2.5], "20": [-1, 4.5]}
    assert data.annotations.fillna("").to_dict("list") == {
        "title": ["one", "two"],
        "tissue": ["liver", ""],
        "age": ["", "4"],
    }


def test_numeric_gct_annotations_are_neither_samples_nor_genes():
    data = read(GCT)
    assert (list(data.frame.index), list(data.frame)) == (["a", "b", "c"], ["p1", "p2"])
    assert data.genes["entrez"].tolist() == [7157, 4609]
    assert data.annotations["batch"].fillna("").tolist() == ["1", "1", ""]
    assert read(GCT, genes_in_rows=False).frame.shape == (2, 3)


@pytest.mark.parametrize("text", [GCT.rpartition("p2")[0], GEO.partition("20\t")[0]])
def test_an_incomplete_download_is_refused(text):
    with pytest.raises(cc.InputError, match="Download it again"):
        read(text)


def test_10x_data_stay_sparse_and_lose_their_antibodies():
    frame = read(zipped(TENX)).frame
    assert is_sparse(frame)
    assert frame.sparse.to_dense().to_dict() == {"TP53": {"AAAC-1": 5, "AAAG-1": 0}, "MYC": {"AAAC-1": 0, "AAAG-1": 7}}
    with pytest.raises(cc.InputError, match=r"barcodes\.tsv. is missing"):
        read(zipped({name: text for name, text in TENX.items() if "barcodes" not in name}))


@pytest.fixture
def cells():
    table = counts().T
    return table.where(table > 60, 0).astype(np.float32)


@pytest.mark.parametrize("store", [sparse.csr_matrix, sparse.csc_matrix, np.array])
def test_h5ad_counts_are_preferred_to_scaled_values_and_read_in_pieces(store, cells, tmp_path, monkeypatch):
    monkeypatch.setattr(h5ad, "_PIECE", 50)
    monkeypatch.setattr(h5ad, "MAX_CELLS", 100)
    file = anndata.AnnData(cells - cells.mean(), layers={"unspliced": cells * 2, "counts": store(cells.to_numpy())})
    file.write_h5ad(tmp_path / "cells.h5ad")
    data = cc.read_data(tmp_path / "cells.h5ad")
    assert is_sparse(data.frame)
    assert np.array_equal(data.frame.to_numpy(float), cells)
    assert 'Read the matrix "counts"' in data.notes[1]
    assert cc.read_data(tmp_path / "cells.h5ad", layer="X").frame.to_numpy(float).min() < 0


def test_an_h5ad_file_cannot_point_into_another_file(cells, tmp_path):
    anndata.AnnData(cells).write_h5ad(tmp_path / "other.h5ad")
    with h5py.File(tmp_path / "cells.h5ad", "w") as file:
        file["X"] = h5py.ExternalLink(tmp_path / "other.h5ad", "X")
    with pytest.raises(cc.InputError, match="points into other files"):
        cc.read_data(tmp_path / "cells.h5ad")


def test_cell_rangers_h5_has_cells_in_columns(cells, tmp_path):
    matrix = sparse.csc_array(cells.T.to_numpy())
    labels = {"barcodes": cells.index, "features/id": cells.columns, "features/name": cells.columns}
    with h5py.File(tmp_path / "filtered.h5", "w") as file:
        for part in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{part}"] = getattr(matrix, part)
        for part, names in (labels | {"features/feature_type": ["Gene Expression"] * cells.shape[1]}).items():
            file[f"matrix/{part}"] = np.array(names, "S")
    pd.testing.assert_frame_equal(
        cc.read_data(tmp_path / "filtered.h5").frame.sparse.to_dense(), cells, check_names=False
    )
