"""What a graph file says beyond its arrows: lines, hidden causes, signs, lags and weights."""

import pandas as pd
import pytest

import causal_core as cc
from causal_core.graphs.result import EdgeRow, edge_table, hidden_table
from causal_core.io.graphs import GRAPH_ENDINGS, graph_bytes, parse_graph

YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="d6" yfiles.type="nodegraphics"/><graph edgedefault="directed">
<node id="n0"><data key="d6"><y:ShapeNode><y:NodeLabel>a<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="d6"><y:ShapeNode><y:NodeLabel>b</y:NodeLabel></y:ShapeNode></data></node>
<edge id="e0" source="n0" target="n1"><data key="d9"><y:PolyLineEdge><y:Arrows source="standard" target="none"/>
</y:PolyLineEdge></data></edge></graph></graphml>"""
# Each graph is spelled as its arrows (a>b), its lines (a-b) and the children of its hidden causes (a+b).
READINGS = {
    ",a,b,c\na,0,0,-1\nb,0,0,-1\nc,1,1,0": "a>c b>c",
    ",a,b,c,d\na,0,2,0,0\nb,1,0,1,0\nc,0,1,0,-1\nd,0,0,-1,0": "a-b b+c c-d",
    ",a,b,c\na,0,2,0\nb,1,0,2\nc,0,3,0": "a-b b>c",
    ",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,0,0,0\nd,0,0,1,0": "a-b b>c d>c",
    ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,1,0": "a>b b>c c>b",
    ",a,b,c,Summe\na,0,1,1,2\nb,0,0,1,1\nc,0,0,0,0\nSumme,0,1,2,3": "a>b a>c b>c",
    ",a,b,c\na,0,1,1\nb,0,0,1\nc,0,0,0\nall,0,1,2": "a>b a>c b>c",
    ",a,b,total\na,0,0,1\nb,0,0,1\ntotal,0,0,0": "a>total b>total",
    ",A,B\na,0,1\nb,0,0": "a>b",
    "from,to\na,b\nb,a\nb,c": "a-b b>c",
    "source,target\na,b\nb,a\nb,c\nd,c": "a-b b>c d>c",
    "source,target,directed\na,b,true\nb,a,true": "a>b b>a",
    "source,edge,target\na,<->,b\nb,o->,c": "a+b b-c",
    "digraph { 0 [label=a]; 1 [label=<<b>b</b>>]; 0 -> 1 [arrowhead=normal, arrowtail=none, dir=both] }": "a>b",
    "digraph { a -> b [dir=both, arrowtail=odot]; b -> c [arrowhead=none]; c -> d [dir=both] }": "a-b b-c c+d",
    "digraph { { edge [dir=back]; a:out:s -> b:n } b -> c; a -> c [style=invis] }": "b>a b>c",
    'graph { age [label="Age\\n(years)"]; age -- b [dir=forward]; b -- c }': "age>b b-c",
    YED: "b>a",
    "dag { L [latent] x -> L -> y }": "x>y",
    'dag { U [latent,pos="1,2"] U -> { a b c } a <-> d }': "a+b+c a+d",
    "pag { a @-> b c <-@ b }": "a-b b-c",
    "Graph Nodes:\na;b;c;(L)\n\nGraph Edges:\n1. b <-o a\n2. b <-> c\n3. L --> a\n4. L --> c": "a+c a-b b+c",
    "[a][d][b|a][c|b:d]": "a>b b>c d>c",
    "b ~ a\nc ~ b + d": "a>b b>c d>c",
    "m <- '# f\nf =~ a + 2*b +\n c\nd ~ 1 + b1*a + 0*b; d ~~ c\na ~~ a\nx := 2*b1'": "a+b+c a>d d+c",
    "Rain > Wet\nWet>Slip": "Rain>Wet Wet>Slip",
    "a -> b\nb, c\nc d\nd;e\ne\tf": "a>b b>c c>d d>e e>f",
    "a, b\nb c\nc;d": "a>b b>c c>d",
    "BMI>30 y\ny z": "BMI>30>y y>z",
    "a,b\nb,c 0.5": "a>b b>c",
    "a causes b\nb causes c": "a>b b>c",
}


def spelled(graph):
    edges = [("-" if edge in graph.undirected else ">").join(edge) for edge in graph.edges]
    return " ".join(sorted([*edges, *map("+".join, graph.hidden.values())]))


@pytest.mark.parametrize("text", READINGS, ids=range(len(READINGS)))
def test_a_file_means_what_its_tool_means_by_it(text):
    assert spelled(parse_graph(text)) == READINGS[text]


@pytest.mark.parametrize(
    "text", ["Rain -> Wet {}", "Rain -> Wet, {}", "Rain -> Wet ({})", "Rain > Wet: {}", "Rain, Wet, {}", "Rain Wet {}"]
)
def test_a_number_after_a_typed_edge_is_its_weight(text):
    graph = parse_graph(text.format(-0.8))
    assert graph.nodes == ("Rain", "Wet")
    assert (graph.weights, graph.signs) == ({("Rain", "Wet"): -0.8}, {("Rain", "Wet"): -1})


def test_a_number_in_a_name_stays_there_and_a_doubt_is_put_to_the_user():
    assert parse_graph('Gene 1 -> Gene 2\nGene 1 -> "PM 2.5"').nodes == ("Gene 1", "Gene 2", "PM 2.5")
    assert parse_graph("a -> b 2\nb -> c, 3").weights == {("a", "b"): 2, ("b", "c"): 3}
    with pytest.raises(cc.InputError, match="weight or part of a name"):
        parse_graph("age -> week 4")


def test_the_simulator_uses_typed_weights_and_hidden_causes():
    data = cc.simulate(parse_graph("A, B, 5"), rows=2000, standardise=False).frame
    assert data.cov()["A"]["B"] / data["A"].var() == pytest.approx(5, abs=0.2)
    data = cc.simulate(parse_graph("A <-> B"))
    assert list(data.frame) == ["A", "B"] and list(data.truth.hidden.values()) == [("A", "B")]


def test_a_truth_may_have_lags_and_signs():
    graph = parse_graph("source,target,lag\na,b,0\na,b,1\nb,a,1\nb,c,0")
    assert graph.edges == (("a", "b"), ("b", "a"), ("b", "c"))
    assert graph.lags == {("a", "b"): (0, 1), ("b", "a"): (1,)}
    modes = "TF,target,mode\na,b,Repression\na,c,Activation\na,d,Unknown\nb,c,Activation\nb,c,Repression"
    assert parse_graph(modes).signs == {("a", "b"): -1, ("a", "c"): 1}
    with pytest.raises(cc.InputError, match="whole number"):
        parse_graph("source,target,lag\na,b,soon")


ROWS = [
    EdgeRow("a", "b", False, 0.75, 0.625, -1),
    EdgeRow("a", "b", True, 0.5, 1.0, -1, 2),
    EdgeRow("b", "a", True, 1 / 3, 1.0, 1, 1),
    EdgeRow("b", "c", True, 1e-7, 0.95),
]


@pytest.mark.parametrize("ending", GRAPH_ENDINGS)
@pytest.mark.parametrize("rows", [ROWS, []], ids=["edges", "no edge"])
def test_an_export_reads_back_with_all_that_the_result_knows(ending, rows):
    hidden = hidden_table([("a batch", "a", 1), ("a batch", "c", -1), ("a batch", "b", 0)])
    result = cc.Result(
        nodes=("a", "b", "c"), edges=edge_table(rows), ranking=pd.DataFrame(), method="order", hidden=hidden
    )
    for written in (result, result.graph):
        graph = parse_graph(graph_bytes(written, ending).decode())
        for fact in ("edges", "undirected", "hidden", "lags", "signs", "confidence", "direction"):
            assert getattr(graph, fact) == getattr(result.graph, fact), fact
        assert set(graph.nodes) == {"a", "b", "c"}
