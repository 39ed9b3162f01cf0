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
from causal_core.experiments.sweep import Sweep
from causal_core.io.text import Upload
from causal_core.project.autosave import Autosave
from causal_core.project.file import project_bytes
from causal_core.project.project import FinishedSweep
from causal_core.project.revisions import prepare_again

FIXTURES = Path(__file__).parents[1] / "fixtures"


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
    opened = cc.open_project(FIXTURES / "version-1.causal")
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


def test_a_version_1_autosave_is_sorted_into_its_data_sets():
    """It holds a simulation, its knowledge, and then two files of one name. The second was prepared in two ways."""
    autosave = Autosave("an earlier release")
    autosave.path.parent.mkdir(parents=True, exist_ok=True)
    autosave.path.write_bytes((FIXTURES / "version-1-autosave.causal").read_bytes())
    opened = autosave.restore()
    simulated, other_file, found, edited = opened.runs
    assert len(opened.entries) == 3
    assert simulated.entry.knowledge.required == (("X1", "X2"), ("X2", "X3"))
    assert (other_file.source, other_file.entry.knowledge, opened.knowledge) == (None, None, None)
    assert found.entry is edited.entry is opened.entry
    assert (opened.data.frame.shape[1], len(opened.layout), found.data.frame.shape[1]) == (8, 8, 5)
    assert_same(reopened(opened), opened)

    opened.select_run(found)
    prepare_again(opened, opened.entry.preparation | {"top_genes": "all"})
    assert (len(opened.data.truth.edges), opened.data.origin["partial_truth"]) == (29, True)


def test_a_version_2_file_opens_whole():
    opened = cc.open_project(FIXTURES / "version-2.causal")
    genes, trial = opened.entries
    assert (genes.source.frame.shape, list(genes.data.frame)) == ((24, 30), ["ZNF0", "ZNF1", "ZNF2"])
    assert (len(genes.truth.edges), genes.data.truth.edges, genes.partial_truth) == (2, (("ZNF0", "ZNF1"),), True)
    assert (list(genes.data.design("condition")), genes.prior.signs) == (["litter"], {("ZNF0", "ZNF2"): -1})
    assert genes.attachments["sample_sheet"].content.startswith(b"name,litter")

    assert list(trial.data.types.values())[4:] == ["time", "unit", "condition", "perturbed"]
    assert trial.data.frame["half"].iloc[-1] == pd.Interval(5.5, 11.0)
    truth, edge = trial.truth, ("dose", "IL-1β")
    assert (truth.hidden, truth.lags) == ({"Diet": ("dose", "half")}, {edge: (0, 2)})
    assert (truth.signs[edge], truth.confidence[edge], truth.direction[edge]) == (-1, 0.8, 0.7)
    assert (trial.knowledge.forbidden, trial.layout_of(["age", "dose"])) == ((edge[::-1],), {"age": (1.5, -2.0)})

    assert (opened.run.result.graph.lags, opened.run.result.graph.edges) == ({edge: (2,)}, (edge,))
    opened.undo(opened.run)
    (run,) = opened.runs
    assert tuple(run.result.edges.iloc[1, :7]) == ("age", "dose", False, 0.6, 0.7, 1, 0)
    assert (run.result.graph.hidden, run.result.details["hidden values"]["Diet"].sum()) == (truth.hidden, 66)
    assert (run.threshold, run.stability["pair"].tolist(), run.result.fixed) == (0.25, [0.9], ("age",))
    (sweep,) = opened.sweeps
    assert Sweep(**sweep.plan).table(sweep.records)["errors"].tolist() == [3]


def test_a_field_that_the_file_lacks_takes_its_default_and_one_too_many_or_of_the_wrong_type_is_refused(project):
    def changed(change):
        content = BytesIO()
        with zipfile.ZipFile(BytesIO(project_bytes(project))) as old, zipfile.ZipFile(content, "w") as new:
            saved = json.loads(old.read("project.json"))
            change(saved["records"]["Run"][-1])
            for name in old.namelist():
                new.writestr(name, json.dumps(saved) if name == "project.json" else old.read(name))
        return cc.open_project(Upload("changed.causal", content.getvalue()))

    assert changed(lambda run: run.pop("threshold")).run.threshold == 0
    with pytest.raises(cc.InputError, match="newer"):
        changed(lambda run: run.update(mood="fine"))
    with pytest.raises(cc.InputError, match="damaged"):
        changed(lambda run: run.update(threshold="high"))


def test_wide_sparse_and_mixed_tables_keep_their_values_and_types():
    counts = np.random.default_rng(0).poisson(0.3, (30, 600))
    cells, genes = [f"cell{i}" for i in range(30)], [f"G{i}" for i in range(600)]
    mixed = {
        "dose": [1.5, np.nan, 2.5, 4.0],
        "grade": pd.Categorical([3, 1, 2, 1], categories=[3, 2, 1], ordered=True),
        "answer": pd.Categorical(["yes", None, "no", "no"]),
        "half": pd.qcut([1.5, np.nan, 2.5, 4.0], 2),
        "decade": pd.cut([11, 25, 12, 39], [10, 20, 30, 40]),
        "month": pd.Categorical(pd.to_datetime(["2020-01", "2020-02"] * 2)),
        "level": pd.Categorical([1, "high", 1, "high"]),
        "ill": [True, False, True, True],
        "day": pd.date_range("2020-01-01", periods=4),
        "code": ["b", "a", 2.5, "b"],
    }
    wide, sparse = pd.DataFrame(counts / 7, cells, genes), sparse_frame(csc_array(counts), cells, genes)
    for data in (
        wide,
        sparse,
        pd.DataFrame(mixed).set_index("decade", drop=False),
        cc.prepare(as_dataset(sparse), top_genes=20),
    ):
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


def test_autosave_notices_every_kind_of_change(project):
    autosave, work = Autosave("busy"), reopened(project)
    for change in (
        lambda: None,
        lambda: work.current.layout_of(["a"]).update(a=(1.0, 2.0)),
        lambda: setattr(work.entries[0], "knowledge", cc.Knowledge(required=[("X1", "X2")])),
        lambda: setattr(work.runs[0], "stability", pd.DataFrame({"pair": [1.0]})),
        lambda: work.sweeps.append(FinishedSweep({"title": "Rows"}, [{"errors": 3}])),
        lambda: work.edit(work.run, replace(work.run.result, seed=9)),
        lambda: work.select_data(work.entries[0]),
        lambda: work.delete_data(work.entries[1]),
    ):
        change()
        autosave.save(work, now=True)
        assert_same(Autosave("busy").restore(), work)


def test_autosave_restores_work_and_sets_an_unreadable_file_aside(project):
    Autosave("one browser").save(project)
    assert_same(Autosave("one browser").restore(), project)
    assert Autosave("another browser").restore().data is None

    autosave = Autosave("one browser")
    autosave.path.write_bytes(b"damaged")
    assert autosave.restore().data is None
    assert "could not be restored" in autosave.failure
    assert [path.read_bytes() for path in autosave.path.parent.glob("*.unreadable")] == [b"damaged"]
