import json
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.data.matrix import sparse_frame
from causal_core.io.text import Upload
from causal_core.project.autosave import Autosave
from causal_core.project.file import project_bytes

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1.causal"


def assert_same(opened, saved):
    """Field by field, so that a field that the file forgets fails here."""
    if isinstance(saved, pd.DataFrame):
        pd.testing.assert_frame_equal(opened, saved)
    elif is_dataclass(saved):
        for field in fields(saved):
            assert_same(getattr(opened, field.name), getattr(saved, field.name))
    elif isinstance(saved, dict):
        assert list(opened) == list(saved)
        for key in saved:
            assert_same(opened[key], saved[key])
    elif isinstance(saved, list | tuple):
        for pair in zip(opened, saved, strict=True):
            assert_same(*pair)
    else:
        assert opened == saved


@pytest.fixture(scope="module")
def project():
    chain = cc.simulate([("IL-1β", 'a"b'), ('a"b', "=1+1")], rows=200)
    project = cc.Project(data=cc.simulate(variables=4, rows=100))
    project.add_run(cc.discover(project.data, "order", penalty=2))
    project.use_data(chain, source=cc.load_example("sachs"))
    project.knowledge = cc.Knowledge(tiers=[["IL-1β"], ["=1+1"]], required=[("IL-1β", 'a"b')])
    first = project.add_run(cc.discover(chain, "order", knowledge=project.knowledge, seed=7))
    edited = replace(first.result, edited=True, details={"loss": pd.DataFrame({"loss": [2.0, 1.0]})})
    project.add_run(edited, edited_from=first.number).threshold = 0.5
    project.layout = {"IL-1β": (1.5, -2.0)}
    return project


def reopened(project):
    return cc.open_project(Upload("work.causal", project_bytes(project)))


def test_a_project_opens_as_it_was_saved(project, tmp_path):
    cc.save_project(project, tmp_path / "work.causal")
    opened = cc.open_project(tmp_path / "work.causal")
    assert_same(opened, project)
    assert opened.runs_on_data == opened.runs[1:]
    assert [path.name for path in tmp_path.iterdir()] == ["work.causal"]


def test_a_version_1_file_opens_whole():
    opened = cc.open_project(VERSION_1)
    first, found, edited = opened.runs
    assert (opened.source.frame.shape, opened.data.frame.shape) == ((24, 600), (24, 4))
    assert opened.source.frame.to_numpy().sum() == 1594
    assert list(opened.data.frame) == ["IL-1β", 'a"b', "=1+1", "TP53"]
    assert opened.data.origin["preparation"]["adjusted_for"] == ["batch"]
    assert opened.data.annotations["batch"].tolist() == ["one", "two"] * 12
    assert opened.data.original_frame().equals(opened.source.frame[list(opened.data.frame)].sparse.to_dense())
    assert opened.data.truth.edges == (("IL-1β", 'a"b'),)
    assert opened.knowledge == cc.Knowledge([["IL-1β"], ["=1+1"]], [("TP53", "=1+1")], [("IL-1β", 'a"b')])
    assert opened.layout == {"IL-1β": (1.5, -2.0)}
    assert (first.label, first.data.frame.shape, first.data.frame.iloc[3, 7]) == ("Run 1: PC", (12, 501), 1510 / 8)
    assert (found.result.options, found.result.seed, found.result.knowledge) == ({"penalty": 2}, 7, opened.knowledge)
    assert (edited is opened.run, edited.edited_from, edited.threshold) == (True, 2, 0.5)
    assert set(edited.result.graph.edges) - set(found.result.graph.edges) == {("=1+1", "TP53")}
    assert edited.result.details["loss"]["loss"].tolist() == [2.0, 1.0]


def test_wide_sparse_and_mixed_tables_keep_their_values_and_types():
    counts = np.random.default_rng(0).poisson(0.3, (30, 600))
    cells, genes = [f"cell{i}" for i in range(30)], [f"G{i}" for i in range(600)]
    mixed = {
        "dose": [1.5, np.nan, 2.5, 4.0],
        "grade": pd.Categorical([3, 1, 2, 1], categories=[3, 2, 1], ordered=True),
        "answer": pd.Categorical(["yes", None, "no", "no"]),
        "ill": [True, False, True, True],
        "day": pd.date_range("2020-01-01", periods=4),
        "code": ["b", "a", 2.5, "b"],
    }
    wide, sparse = pd.DataFrame(counts / 7, cells, genes), sparse_frame(csc_array(counts), cells, genes)
    for data in (wide, sparse, pd.DataFrame(mixed), cc.prepare(as_dataset(sparse), top_genes=20)):
        project = cc.Project(data=data)
        assert_same(reopened(project), project)


def test_every_damaged_copy_is_refused_or_opens_unharmed(project):
    content, rng = project_bytes(project), np.random.default_rng(0)
    for position in rng.integers(len(content), size=25):
        with pytest.raises(cc.InputError, match="damaged"):
            cc.open_project(Upload("cut.causal", content[:position]))
        flipped = bytearray(content)
        flipped[position] ^= 0xFF
        with suppress(cc.InputError):
            assert_same(cc.open_project(Upload("flipped.causal", bytes(flipped))), project)


def test_a_newer_version_is_refused_by_name():
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("project.json", json.dumps({"format": "causal-explorer project", "version": 3}))
    with pytest.raises(cc.InputError, match="newer"):
        cc.open_project(Upload("future.causal", content.getvalue()))


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    content = project_bytes(cc.Project(data=pd.DataFrame({"a": np.full(500_000, 0.5), "b": 0.5})))
    assert len(content) < 100_000
    with pytest.raises(cc.InputError, match="limit of 1 MB"):
        cc.open_project(Upload("big.causal", content), limit=1_000_000)


def test_autosave_restores_work_and_sets_an_unreadable_file_aside(project):
    Autosave("one browser").save(project)
    assert_same(Autosave("one browser").restore(), project)
    assert Autosave("another browser").restore().data is None

    autosave = Autosave("one browser")
    autosave.path.write_bytes(b"damaged")
    assert autosave.restore().data is None
    assert "could not be restored" in autosave.failure
    assert [path.read_bytes() for path in autosave.path.parent.glob("*.unreadable")] == [b"damaged"]
