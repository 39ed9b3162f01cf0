import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import causal_core as cc
from causal_core.drawing import scene as scenes
from causal_core.drawing.curves import bends, curve_points
from causal_core.drawing.differences import differences
from causal_core.drawing.exports import export_bytes
from causal_core.drawing.focus import READABLE, around, densest_part, readable_part
from causal_core.drawing.recipe import python_lines
from causal_core.drawing.review import Review
from causal_core.drawing.styles import STYLES
from causal_core.graphs.edits import remove_edge
from causal_core.graphs.layout import layered
from causal_core.graphs.result import EdgeRow, edge_table, hidden_table
from tests.made_up import flawed_result, result_with

NAMES = ["<img src=x>", "![a](b)", "=1+1", "IL-1β", 'a"b']
FIVE = [STYLES[kind] for kind in ("correct", "reversed", "extra", "missing", "undecided")]
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "typical": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
}


def xyz(colour, eye="typical"):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    seen = (EYES[eye] @ np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)).clip(0, 1)
    return [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]] @ seen


def lab(colour, eye):
    x, y, z = np.cbrt(xyz(colour, eye) / [0.9505, 1, 1.089])
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("shade, background", [("light", "#fafafa"), ("dark", "#161d22")])
def test_the_five_statuses_differ_in_line_and_in_colour_for_every_eye(shade, background):
    assert len({style.dashes for style in FIVE}) == 5
    colours = [getattr(style, shade) for style in FIVE]
    assert all(np.linalg.norm(lab(a, eye) - lab(b, eye)) > 20 for a, b in combinations(colours, 2) for eye in EYES)
    assert all(abs(np.log((xyz(colour)[1] + 0.05) / (xyz(background)[1] + 0.05))) > np.log(3) for colour in colours)


def test_each_pane_shows_its_own_graph_with_the_errors_marked():
    report = cc.compare(result_with(["ba", "ac"], "abc"), cc.Graph.from_edges([("a", "b"), ("b", "c")]))
    predicted, true = (
        {s.source + s.target: s.kind for s in strokes} for _, strokes in scenes.side_by_side(report).panes
    )
    assert (predicted, true) == ({"ba": "reversed", "ac": "extra"}, {"ab": "reversed", "bc": "missing"})


def test_an_edge_bows_round_a_node_in_its_way_and_a_two_way_pair_parts():
    graph = cc.Graph.from_edges(map(tuple, ["ab", "bc", "cb", "ac"]))
    bend = bends(scenes.plain(graph).at({"a": (0, 0), "b": (0, 100), "c": (0, 200)}))
    assert bend["a", "b"] == 0 and bend["b", "c"] != bend["c", "b"]
    assert np.abs(curve_points(0, 200j, bend["a", "c"], np.linspace(0, 1, 99)) - 100j).min() > 18


def test_relatives_are_reached_over_arrows_and_only_neighbours_over_lines():
    scene = scenes.plain(cc.Graph.from_edges(map(tuple, ["ab", "bc", "cd", "de", "xd"]), undirected=[("a", "b")]))
    assert [around(scene, "c", reach) for reach in ("neighbours", "ancestors", "descendants")] == [
        [*"cbd"],
        [*"cb"],
        [*"cde"],
    ]
    assert "a" in around(scene, "b", "neighbours") and "b" not in around(scene, "a", "descendants")


def test_a_large_graph_opens_on_its_errors():
    truth = cc.simulate(variables=300, rows=10).truth
    scene = scenes.overlay(cc.compare(cc.Graph(truth.nodes, truth.edges[1:]), truth))
    assert set(truth.edges[0]) <= set(part := readable_part(scene)) and len(part) <= READABLE
    assert len(densest_part(scene, truth.nodes, 100)) == 100


@pytest.fixture(scope="module")
def awkward():
    edges = list(pairwise(NAMES))
    data = replace(cc.simulate(edges, rows=100), name="<script>x</script>")
    return Review(result_with([edges[0], edges[1][::-1], (NAMES[0], NAMES[4], 0.2)], data.frame.columns), data)


def test_the_svg_holds_names_as_text_and_every_edge_in_its_status(awkward):
    picture = ElementTree.fromstring(export_bytes(".svg", awkward))
    assert set(NAMES) <= {text.text for text in picture.iterfind(".//{*}text")}
    kinds = sorted(group.get("class") for group in picture.iterfind(".//{*}g[@class]"))
    assert kinds == ["correct"] * 2 + ["extra"] + ["missing"] * 2 + ["reversed"] * 2


def test_the_report_is_whole_offline_and_holds_names_as_text(awkward):
    page, tags, words, parser = export_bytes(".html", awkward).decode(), set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = words.append
    parser.feed(page)
    assert (
        "svg" in tags and not tags & {"script", "img", "link", "src", "href"} and not re.search("url\\(|@import", page)
    )
    assert all(part in " ".join(words) for part in (*NAMES, "4 errors", "SID", "Seed", "cc.discover(data"))


def test_exports_hold_the_graph_as_the_user_left_it(awkward):
    assert b"extra" in export_bytes(".csv", awkward)
    assert b"extra" not in export_bytes(".csv", replace(awkward, threshold=0.5))


@pytest.mark.parametrize("leave", ["as is", "threshold", "edited", "own truth"])
def test_the_python_lines_make_the_same_graph_and_score(leave, capsys):
    data = cc.simulate(variables=6, rows=150, seed=3)
    result = cc.discover(data, "pc", alpha=0.2, knowledge=cc.Knowledge(forbidden=[data.truth.edges[0]]))
    partial = {**data.origin, "partial_truth": True}
    review = {
        "as is": Review(result, data),
        "threshold": Review(result, data, float(result.edges["confidence"].median())),
        "edited": Review(remove_edge(result, *result.graph.edges[0]), data),
        "own truth": Review(result, replace(data, truth=flawed_result(data.truth, 5).graph, origin=partial)),
    }[leave]
    exec(python_lines(review), {})
    printed = capsys.readouterr().out
    assert all(f"'{key}': {review.report.metrics[key]}," in printed for key in ("errors", "shd", "precision", "recall"))


def test_a_network_of_scattered_pairs_opens_on_all_its_edges():
    pairs = [(f"G{i}", f"G{i + 1}") for i in range(0, 100, 2)]
    assert len(readable_part(scenes.plain(cc.Graph.from_edges(pairs[:22])))) == 44
    assert 20 < len(readable_part(scenes.plain(cc.Graph.from_edges(pairs)))) <= READABLE


def drawn(review, scene, ending=".svg", other=None):
    return export_bytes(ending, review, scene, other).decode()


def test_the_picture_and_the_report_follow_the_legend_the_view_and_the_variables_shown(awkward):
    scene = awkward.scene(NAMES, overlay=True).at(awkward.layout(NAMES))
    filtered = replace(scene, switched_off=frozenset({"missing"}))
    assert 'class="missing"' in drawn(awkward, scene) and "<td>missing" in drawn(awkward, scene, ".html")
    assert 'class="missing"' not in drawn(awkward, filtered) and "<td>missing" not in drawn(awkward, filtered, ".html")
    matrix = ElementTree.fromstring(drawn(awkward, replace(filtered, matrix=tuple(NAMES))))
    assert len(matrix.findall(".//{*}g[@class]/{*}rect")) == 3 and not matrix.findall(".//{*}polygon")
    assert +awkward.scene(NAMES).at(awkward.layout(NAMES[:3])).counts == {"correct": 1, "reversed": 1}


def test_two_runs_list_their_differences_and_their_report_leaves_the_truth_out():
    data = cc.simulate(list(pairwise("abcde")), rows=50)
    left = Review(result_with(["ab", "bc", "cd", "ae"], "abcde", lines=[("a", "e")]), data)
    right = Review(result_with(["ab", "cb", "de", "ea"], "abcde", lines=[("e", "a")], method="pc"), data)
    scene = scenes.between_runs(cc.compare(left.result.graph, right.result.graph), ("L", "R")).at(left.layout("abcde"))
    assert differences(scene).to_numpy().tolist() == [["b → c", "c → b"], ["c → d", "No edge"], ["No edge", "d → e"]]
    page = drawn(left, scene, ".html", right)
    assert "3 pairs" in page and "error" not in page.lower() and "PC" in page


def test_each_pane_has_its_own_hidden_causes_and_a_matched_one_stands_in_both():
    found = replace(result_with([], "abcdef"), hidden=hidden_table([(c, t, 1) for c, t in ["Ua", "Ub", "Vc", "Vd"]]))
    report = cc.compare(found, cc.Graph.from_edges([], "abcdef", hidden={"V": "abc", "U": "ef"}))
    scene = scenes.side_by_side(report).at(layered(report.backbone))
    assert [set(scene.nodes_in(strokes)) - set("abcdef") for _, strokes in scene.panes] == [
        {"U", "V"},
        {"U", "U (true)"},
    ]
    assert scene.hidden == {"U": "", "V": "extra", "U (true)": "missed"}


def test_feedback_is_two_arrows_labelled_with_their_lags():
    rows = [EdgeRow("a", "b", False, direction=0.5), EdgeRow("a", "b", lag=2), EdgeRow("b", "a", lag=1)]
    data = replace(cc.simulate([("a", "b")], rows=50), truth=None)
    review = Review(replace(result_with([], "ab"), edges=edge_table(rows)), data)
    picture = ElementTree.fromstring(export_bytes(".svg", review))
    assert {"lags 0, 2", "lag 1"} <= {text.text for text in picture.iterfind(".//{*}text")}
    assert len(picture.findall(".//{*}polygon")) == 2 and "1 step later" in drawn(review, None, ".html")
