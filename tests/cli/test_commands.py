import json
import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest

import causal_core as cc
from causal_core.cli.main import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command in a folder that holds data.csv and truth.csv, and give its status, output and errors."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["causal-explorer", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    assert command("simulate", "--edges", "a -> c\nb -> c\nc -> d", "-o", "data.csv", "--truth", "truth.csv")[0] == 0
    return command


def test_the_commands_chain_from_simulation_to_a_score(run, tmp_path):
    status, edges, notes = run("discover", "data.csv", "--method", "order", "--penalty", "2")
    assert status == 0
    assert "Found 3 edges" in notes
    found = pd.read_csv(StringIO(edges))
    assert list(found) == ["source", "target", "directed", "confidence", "direction", "sign", "lag"]
    assert set(found["source"] + found["target"]) == {"ac", "bc", "cd"}
    (tmp_path / "found.csv").write_text(edges)
    metrics = json.loads(run("compare", "found.csv", "truth.csv", "--json")[1])
    assert (metrics["errors"], metrics["undecided"], metrics["skeleton_f1"]) == (0, 0, 1)
    assert json.loads(run("compare", "found.csv", "truth.csv", "--json", "--flip")[1])["reversed"] == 3


def test_simulate_prints_what_python_returns(run):
    printed = run("simulate", "--mechanism", "f1", "--rows", "5", "--no-equal-noise", "--do", "X1=2")[1]
    expected = cc.simulate(mechanism="f1", rows=5, equal_noise=False, do={"X1": 2}).frame
    pd.testing.assert_frame_equal(pd.read_csv(StringIO(printed)), expected)


def test_inspect_names_the_size_and_obeys_a_type(run):
    printed = run("inspect", "data.csv", "--types", "d=label")[1]
    assert "1,000 samples × 4 variables" in printed
    assert [line.split()[1] for line in printed.splitlines()[-4:]] == ["continuous"] * 3 + ["label"]


def test_sample_obeys_an_intervention(run):
    rows = pd.read_csv(StringIO(run("sample", "data.csv", "--graph", "truth.csv", "-n", "50", "--do", "c=1")[1]))
    assert rows.shape == (50, 4)
    assert (rows["c"] == 1).all()


def test_discover_writes_each_file_that_is_asked_for(run):
    files = ["-o", "g.graphml", "--ranking", "r.csv", "--project", "p.causal"]
    assert "0 errors" in run("discover", "data.csv", "--truth", "truth.csv", *files)[2]
    assert set(cc.read_graph("g.graphml").edges) == set(cc.open_project("p.causal").run.result.graph.edges)
    assert list(pd.read_csv("r.csv")) == ["source", "target", "score"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["discover", "absent.csv"], "absent.csv"),
        (["discover"], "Name one data file"),
        (["discover", "data.csv", "--method", "magic"], '"d3pm"'),
        (["discover", "data.csv", "--method", "pc", "--start", "cold"], 'no option "start"'),
        (["discover", "data.csv", "-o", "data.csv"], "would be lost"),
        (["discover", "data.csv", "-o", "nowhere/g.csv"], "no folder"),
        (["discover", "data.csv", "-o", "g.docx"], ".docx"),
        (["discover", "data.csv", "--method", "d3pm", "--device", "abacus"], "no device"),
        (["sample", "data.csv", "--do", "c"], "NAME=VALUE"),
        (["simulate", "--rows", "0"], '"rows"'),
    ],
)
def test_a_refusal_names_its_cause_and_exits_with_2(run, arguments, cause):
    status, output, errors = run(*arguments)
    assert (status, output) == (2, "")
    assert cause in errors


def test_help_loads_no_numerical_library():
    script = "import sys, causal_core.cli.main; print({'numpy', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
