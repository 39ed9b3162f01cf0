import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causal_core as cc
from causal_core.io.graphs import GRAPH_ENDINGS, graph_bytes, parse_graph
from causal_core.io.text import Upload
from tests.made_up import result_with

AWKWARD = ["<img src=x>", "![a](b)", "=1+1", "IL-1β", 'a"b', "a,b;c", "back\\", "x -> y", "node", "NA", "007", "# n"]
CHAIN = (("Raf", "Mek"), ("Mek", "Erk"))
SPELLINGS = {
    "header": "source,target\nRaf,Mek\nMek,Erk\n",
    "no header": "Raf,Mek\r\nMek,Erk",
    "old Mac lines": "Raf,Mek\rMek,Erk\r",
    "spaces": "Raf   Mek\n Mek Erk\n",
    "columns swapped": "Target;Source\nMek;Raf\nErk;Mek\n",
    "title and gaps": "Truth, from the paper\n\n From , To ,,\n,,\nRaf, Mek,,\n\nMek,Erk,,\n",
    "title, no header": "My edges\nRaf\tMek\nMek\tErk\n",
    "title of two words, spaces": "# my edges\nRaf Mek\nMek Erk\n",
    "0/1 column": "Raf\tMek\t1\nMek\tErk\t1\nRaf\tErk\t0\n",
    "0/1 column, unknown header": "g,h,is it\nRaf,Mek,TRUE\nMek,Erk,TRUE\nRaf,Erk,FALSE\n",
    "0/1 column, known header": "TF,Target,Evidence\nRaf,Mek,1\nMek,Erk,1\nRaf,Erk,0\n",
    "weights with decimal commas": "cause;effect;weight\nRaf;Mek;0,5\nMek;Erk;-1,5\n",
    "repeated rows": "Gene1,Gene2,Type\nRaf,Mek,+\nMek,Erk,-\nRaf,Mek,+\n",
    "pandas index": ",source,target\n0,Raf,Mek\n1,Mek,Erk\n",
    "R's write.table": '"from" "to"\n"1" "Raf" "Mek"\n"2" "Mek" "Erk"\n',
    "Excel's sep line": "sep=;\nsource;target\nRaf;Mek\nMek;Erk\n",
    "a column of arrows": "source,link,target\nRaf,->,Mek\nMek,->,Erk\n",
    "arrows": "Raf -> Mek\nErk <- Mek",
    "a chain of arrows": "Raf→Mek → Erk",
    "arrows on one line": "Raf->Mek, Mek-->Erk",
    "matrix": ",Raf,Mek,Erk\nRaf,0,1,0\nMek,0,0,1\nErk,0,0,0\n",
    "matrix, rows in another order": "name;Raf;Mek;Erk\nErk;0;0;0\nRaf;0;0,7;0\nMek;0;0;-2\n",
    "matrix with a telling corner": "from\tRaf\tMek\tErk\nRaf\t\t1\t\nMek\t\t\t1\nErk\t\t\t\n",
    "matrix from R": '"Raf" "Mek" "Erk"\n"Raf" 0 1 0\n"Mek" 0 0 1\n"Erk" 0 0 0\n',
    "matrix without row names": "Raf,Mek,Erk\n0,1,0\n0,0,1\n0,0,0\n",
    "matrix with a title": "True graph,2024\n\n,Raf,Mek,Erk\nRaf,0,1,0\nMek,0,0,1\nErk,0,0,0\n",
    "SIF": "Raf\t1\tMek\nMek\t-1\tErk\n",
    "DAGitty": 'dag { bb="0,0,1,1"\nRaf [exposure,pos="-1.2,3"]\nRaf -> { Mek } Erk <- Mek\nRaf <-> Erk }',
    "DOT": '// made by hand\ndigraph G { node [shape=box]; rankdir=LR; Raf->Mek->"Erk" [color="a]"] }',
    "Tetrad": "Graph Nodes:\r\nRaf;Mek;Erk\r\n\r\nGraph Edges:\r\n1. Raf --> Mek dd nl\r\n2. Mek --> Erk\r\n\r\n"
    "Graph Attributes:\r\nBIC: -1.5\r\n",
}


def read(text, name="truth.txt", encoding="utf-8", **options):
    return cc.read_graph(Upload(name, text.encode(encoding)), **options)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_one_graph_reads_the_same(spelling):
    graph = read(SPELLINGS[spelling])
    assert sorted(graph.edges) == sorted(CHAIN) and not graph.undirected
    assert set(graph.nodes) == {"Raf", "Mek", "Erk"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_of_spreadsheets_read_the_same(encoding):
    assert read("source,target\nGröße,Gewicht\n", encoding=encoding).edges == (("Größe", "Gewicht"),)


@pytest.mark.parametrize("a, b, c", [("Gene1", "Gene2", "Gene3"), ("1", "2", "3"), ("V1", "V2", "V3"), "abc"])
@pytest.mark.parametrize("flag", ["", ",1"])
def test_a_first_edge_is_not_mistaken_for_a_header(a, b, c, flag):
    assert read(f"{a},{b}{flag}\n{b},{c}{flag}\n{a},{c}{flag}\n").edges == ((a, b), (b, c), (a, c))


def test_a_matrix_says_which_way_it_was_read_and_can_be_flipped():
    straight, flipped = read(SPELLINGS["matrix"]), read(SPELLINGS["matrix"], flip=True)
    assert "each row causes the columns" in straight.notes[0] and "each column causes the rows" in flipped.notes[0]
    assert flipped.edges == (("Mek", "Raf"), ("Erk", "Mek"))


def test_cycles_self_loops_lines_and_lone_variables_are_kept():
    graph = parse_graph("a -> b -> a; c -> c\nc -- d\nlone")
    assert graph == cc.Graph.from_edges(map(tuple, ["ab", "ba", "cc", "cd"]), [*"abcd", "lone"], [("c", "d")])


def test_sif_lists_several_targets_and_allows_spaces_between_tabs():
    assert read("IL 6\tbinds\ta\tb\nlone\n", "net.sif") == cc.Graph(
        ("IL 6", "a", "b", "lone"), (("IL 6", "a"), ("IL 6", "b"))
    )


def test_graphml_with_numbered_nodes_is_read_by_their_names():
    numbered = nx.DiGraph([(71, 72)])
    nx.set_node_attributes(numbered, {71: "Raf", 72: "Mek"}, "name")
    assert read("\n".join(nx.generate_graphml(numbered))).edges == (("Raf", "Mek"),)


@pytest.mark.parametrize(
    "text, cause",
    [
        (" \n", "empty"),
        ("Raf\nMek\n", "No line has two names"),
        ("source,target\nRaf,Mek\nErk,\n", "Line 3 lacks"),
        ("Raf ->\n", "Line 1 has an arrow with no name"),
        ("0 1 0\n0 0 1\n0 0 0\n", "variables' names"),
        ("a,b,c\n0.1,2.5,3\n1.5,2,0.3\n4.4,1,2\n0.7,8,9\n", "table of numbers"),
        (",a,b\na,0,maybe\nb,0,0\n", 'Line 2 has "maybe"'),
        ("dag { a -> b", "closing"),
        ("<graphml><graph>", "damaged"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><graphml/>', "entities"),
    ],
)
def test_a_file_that_is_no_graph_is_refused_with_the_cause(text, cause):
    with pytest.raises(cc.InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "path, nodes, edges",
    [
        ("formats/dream4/DREAM4_GoldStandard_InSilico_Size100_multifactorial_1.tsv", 100, 176),
        ("formats/tetrad/sachs.2005.ground.truth.graph.txt", 11, 20),
        ("formats/dagitty/Shrier_2008.txt", 13, 19),
        ("formats/sif/PKN-LiverDREAM.sif", 40, 58),
        ("beeline_GSD_original/refNetwork.csv", 19, 79),
    ],
)
def test_published_files_give_their_published_sizes(shared_data, path, nodes, edges):
    graph = cc.read_graph(shared_data / path)
    assert (len(graph.nodes), len(graph.edges)) == (nodes, edges)


@pytest.mark.parametrize("ending", GRAPH_ENDINGS)
def test_each_written_format_reads_back_with_awkward_names_and_lines(tmp_path, ending):
    edges = list(zip(AWKWARD, AWKWARD[1:] + AWKWARD[:1], strict=True))
    result = result_with(edges, AWKWARD, lines=edges[:2])
    cc.write_graph(result, path := tmp_path / f"graph{ending}")
    graph = cc.read_graph(path)
    assert (graph.edges, graph.undirected) == (result.graph.edges, set(edges[:2]))


def test_other_tools_read_what_is_written(tmp_path):
    result = result_with([("=1+1", 'a"b', 0.25)], ["=1+1", 'a"b', "lone"])
    for name in ("g.graphml", "g.csv"):
        cc.write_graph(result, tmp_path / name)
    network = nx.read_graphml(tmp_path / "g.graphml")
    facts = {"directed": True, "confidence": 0.25, "direction": 1, "sign": 0, "lag": 0, "id": "0"}
    assert list(network.edges(data=True)) == [("=1+1", 'a"b', facts)]
    assert network.nodes["lone"] == {"name": "lone"}
    assert pd.read_csv(tmp_path / "g.csv")["source"].tolist() == ["'=1+1"]


def test_an_unknown_ending_is_refused_and_writes_nothing(tmp_path):
    with pytest.raises(cc.InputError, match="graphml"):
        cc.write_graph(cc.Graph.from_edges(CHAIN), tmp_path / "graph.pdf")
    assert not list(tmp_path.iterdir())


NAMES = st.text("ab1 ,;\"'\\<>-=#|{}é", min_size=1, max_size=5).filter(lambda name: name == name.strip())


@settings(max_examples=150)
@given(st.lists(st.tuples(NAMES, NAMES), max_size=4, unique=True))
def test_any_names_survive_every_format(edges):
    for ending in GRAPH_ENDINGS:
        assert parse_graph(graph_bytes(cc.Graph.from_edges(edges), ending).decode("utf-8-sig")).edges == tuple(edges)


@settings(max_examples=300)
@given(
    st.sampled_from(list(SPELLINGS.values())),
    st.integers(0, 90),
    st.integers(0, 9),
    st.text('",;\t\n{}[]<->=#0 a', max_size=4),
)
def test_a_damaged_file_gives_a_graph_or_a_message(text, start, length, noise):
    try:
        graph = parse_graph(text[:start] + noise + text[start + length :])
    except cc.InputError as error:
        assert str(error).endswith(".")
    else:
        assert {end for edge in graph.edges for end in edge} <= set(graph.nodes) and all(graph.nodes)


@pytest.mark.parametrize(
    "text",
    [
        "c,b,a,\n0,1,0,a\n1,0,0,b\n0,0,0,c\n",
        "a,name,b,c\n0,a,1,0\n0,b,0,1\n0,c,0,0\n",
        "```csv\nsource,target\na,b\nb,c\n```\n",
    ],
)
def test_a_moved_column_of_names_and_a_code_fence_change_nothing(text, tmp_path):
    (tmp_path / "truth.csv").write_text(text)
    assert sorted(cc.read_graph(tmp_path / "truth.csv").edges) == [("a", "b"), ("b", "c")]
