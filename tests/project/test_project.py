"""Work belongs to its data set or its run, and only deleting removes it."""

from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest

import causal_core as cc
from causal_core.graphs.edits import add_edge, remove_edge
from causal_core.graphs.result import EdgeRow, edge_table
from causal_core.io.text import Upload
from causal_core.project.file import project_bytes
from causal_core.project.revisions import attach, prepare_again, read_again, set_types
from tests.files import counts, read

IDS = [f"ENSG{number:011}" for number in range(30)]
COUNTS = counts().set_axis(pd.Index(IDS, name="gene")).to_csv()
SYMBOLS = Upload("symbols.csv", ("id,symbol\n" + "".join(f"{gene},ZNF{n}\n" for n, gene in enumerate(IDS))).encode())
SHEET = Upload("sheet.csv", ("name,litter\n" + "".join(f"S{n},l{n % 2}\n" for n in range(24))).encode())


def run(project):
    """A chain through the first three variables."""
    a, b, c, *_ = nodes = tuple(project.data.frame)
    edges = edge_table([EdgeRow(a, b), EdgeRow(b, c, confidence=0.4)])
    return project.add_run(cc.Result(nodes=nodes, edges=edges, ranking=pd.DataFrame(), method="pc"))


def restarted(project):
    return cc.open_project(Upload("work.causal", project_bytes(project)))


@pytest.fixture
def genes():
    source = read(COUNTS)
    project = cc.Project(data=cc.prepare(source), source=source)
    prepare_again(project, {"top_genes": 10})
    return project


def test_a_reopened_run_is_prepared_again_from_the_table_as_read(genes):
    run(genes)
    genes.use_data(cc.simulate())
    project = restarted(genes)
    project.select_run(project.runs[0])
    prepare_again(project, {"top_genes": 20})
    pd.testing.assert_frame_equal(project.data.frame, cc.prepare(read(COUNTS), top_genes=20).frame)
    assert project.runs[0].data.frame.shape[1] == 10


def test_opening_an_earlier_run_keeps_the_later_preparation(genes):
    early = run(genes)
    prepare_again(genes, {"top_genes": 20})
    genes.select_run(early)
    assert genes.data.frame.shape[1] == 10
    genes.select_data(genes.entry)
    assert (genes.data.frame.shape[1], genes.run) == (20, None)


def test_prepared_values_are_never_prepared_again():
    project = cc.Project(data=cc.prepare(read(COUNTS), top_genes=10))
    with pytest.raises(cc.InputError, match="open their file again"):
        prepare_again(project, {"top_genes": 20})


def test_each_data_set_has_its_own_knowledge_and_layouts():
    first, second = cc.Knowledge(required=[("X1", "X2")]), cc.Knowledge(required=[("X2", "X1")])
    project = cc.Project(data=cc.simulate(seed=1), knowledge=first)
    project.current.layout_of(["X1", "X2"])["X1"] = (3.0, 4.0)
    project.use_data(cc.simulate(seed=2))
    assert (project.knowledge, project.current.layout_of(["X1", "X2"])) == (None, {})
    project.knowledge = second
    entries = restarted(project).entries
    assert [entry.knowledge for entry in entries] == [first, second]
    assert entries[0].layout_of(["X2", "X1"]) == {"X1": (3.0, 4.0)}


def test_flipping_and_flipping_back_restores_all_that_was_added(genes):
    attach(genes, "symbols", SYMBOLS)
    attach(genes, "sample_sheet", SHEET)
    prepare_again(genes, {"top_genes": 10, "symbols": SYMBOLS.name, "adjust_for": ["litter"]})
    set_types(genes, {"litter": "unit"})
    genes.set_truth(cc.Graph.from_edges(pairwise(IDS)), partial=True)
    before = genes.data
    read_again(genes, read(COUNTS, genes_in_rows=False))
    assert genes.data.truth is None
    project = restarted(genes)
    read_again(project, read(COUNTS, genes_in_rows=True))
    pd.testing.assert_frame_equal(project.data.frame, before.frame)
    assert (project.data.truth, project.data.origin["partial_truth"]) == (before.truth, True)
    assert list(project.data.design("unit")) == ["litter"]


def test_a_true_edge_returns_when_its_column_becomes_a_variable():
    project = cc.Project(data=read("store_id,price,sales\n" + "".join(f"{n % 3},{n},{n * n}\n" for n in range(2, 30))))
    set_types(project, {"store_id": "label"})
    project.set_truth(cc.Graph.from_edges([("store_id", "price"), ("price", "sales")]))
    assert project.data.truth.edges == (("price", "sales"),)
    set_types(project, {"store_id": "categorical"})
    assert set(project.data.truth.edges) == {("store_id", "price"), ("price", "sales")}


def test_a_truth_in_the_files_ids_fits_the_runs_before_and_after_symbols(genes):
    prepare_again(genes, {"top_genes": "all"})
    before = run(genes)
    attach(genes, "symbols", SYMBOLS)
    after = run(genes)
    genes.set_truth(cc.Graph.from_edges([(IDS[0], IDS[1])]))
    assert (before.data.truth.edges, after.data.truth.edges) == (((IDS[0], IDS[1]),), (("ZNF0", "ZNF1"),))
    with pytest.raises(cc.InputError, match="share no variable"):
        genes.set_truth(cc.Graph.from_edges([("x", "y")]))
    assert genes.data.truth.edges == (("ZNF0", "ZNF1"),)


def test_edits_can_be_undone_after_a_restart_back_to_the_methods_own_run():
    project = cc.Project(data=cc.simulate("chain"))
    found = run(project)
    found.stability = pd.DataFrame({"source": ["X1"], "target": ["X2"], "pair": [0.9]})
    edited = project.edit(found, remove_edge(found.result, "X1", "X2"))
    project.edit(edited, add_edge(edited.result, "X1", "X3"))
    project = restarted(project)
    assert [each.label for each in project.runs] == ["Run 1: PC", "Run 2: PC, edited"]
    project.undo(project.run)
    assert project.run.result.graph.edges == (("X2", "X3"),)
    project.undo(project.run)
    assert project.runs == [project.run]
    assert (project.run.label, project.run.stability["pair"].tolist()) == ("Run 1: PC", [0.9])


def test_a_run_that_ends_in_the_background_leaves_the_open_one_open_and_gets_a_truth_added_meanwhile():
    project = cc.Project(data=replace(cc.simulate("chain"), truth=None))
    shown, started_on = run(project), project.data
    project.set_truth(cc.simulate("chain").truth)
    late = project.keep_run(shown.result, project.entry, started_on, None)
    assert (project.run, project.runs_on_data) == (shown, [shown, late])
    assert late.data.truth == cc.simulate("chain").truth


def test_deleting_removes_only_what_was_named():
    project = cc.Project(data=cc.simulate("chain"))
    kept = run(project)
    entry = project.use_data(cc.simulate("chain"))
    assert entry.name == f"{kept.entry.name} (2)"
    first, second = run(project), run(project)
    project.delete_run(second)
    assert (project.runs, project.run) == ([kept, first], first)
    project.delete_data(entry)
    assert (project.entries, project.runs, project.run) == ([kept.entry], [kept], kept)
    project.delete_data(kept.entry)
    assert restarted(project).data is None


def test_an_opened_project_joins_the_work_that_is_there():
    project = cc.Project(data=cc.simulate("chain"))
    found = run(project)
    project.edit(found, remove_edge(found.result, "X1", "X2"))
    project.merge(restarted(project))
    assert [(each.number, each.edited_from) for each in project.runs] == [(1, None), (2, 1), (3, None), (4, 3)]
    assert (project.run.number, len({entry.name for entry in project.entries})) == (4, 2)
