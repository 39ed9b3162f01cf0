from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_core as cc
from causal_core.io.knowledge import knowledge_text, parse_knowledge

NAMES = st.text('ab ",;#/β=>-', min_size=1, max_size=4).filter(str.strip)


@pytest.mark.parametrize(
    ("given_", "contradiction"),
    [
        ({"tiers": [["a"], ["a"]]}, '"a" is in tier 1 and in tier 2'),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "a → b is both"),
        ({"required": [("a", "b"), ("b", "a")]}, "cycle"),
        ({"tiers": [["a"], ["c"]], "required": [("c", "b"), ("b", "a")]}, "c → b → a is required"),
    ],
)
def test_a_contradiction_is_named(given_, contradiction):
    with pytest.raises(cc.InputError, match=contradiction):
        cc.Knowledge(**given_)


def test_a_misspelt_name_is_refused_with_the_nearest_one():
    with pytest.raises(cc.InputError, match='Did you mean "Raf"'):
        cc.discover(cc.load_example("sachs"), "order", knowledge=cc.Knowledge(required=[("Raff", "Mek")]))


def test_required_edges_earn_no_credit():
    data = cc.simulate([("a", "b"), ("b", "c")])
    knowledge = cc.Knowledge(required=[("A", "B")])
    report = cc.compare(cc.discover(data, "order", knowledge=knowledge), data.truth)
    assert report.statuses == {("a", "b"): "given", ("b", "c"): "correct"}
    assert report.metrics["correct"] == 1


def test_a_tetrad_file_is_read_with_its_starred_tiers():
    text = "/knowledge\r\naddtemporal\r\n1* age sex\r\n2 dose\r\n\r\n"
    text += "forbiddirect\r\nsex dose\r\n\r\nrequiredirect\r\nage dose"
    forbidden = [("age", "sex"), ("sex", "age"), ("sex", "dose")]
    assert parse_knowledge(text) == cc.Knowledge([["age", "sex"], ["dose"]], forbidden, [("age", "dose")])


def test_published_knowledge_fits_its_data(shared_data):
    knowledge = cc.read_knowledge(next((shared_data / "formats" / "tetrad").glob("auto-mpg*.knowledge.txt")))
    result = cc.discover(cc.read_data(shared_data / "auto-mpg" / "data.csv"), knowledge=knowledge)
    assert "mpg" in set(result.edges["target"]) - set(result.edges["source"])


@given(st.lists(NAMES, min_size=3, max_size=3, unique=True))
def test_a_written_file_reads_back(names):
    a, b, c = names
    knowledge = cc.Knowledge([[a], [b, c]], [(b, c)], [(a, c)])
    assert parse_knowledge(knowledge_text(knowledge)) == knowledge


@given(
    st.lists(
        st.sampled_from(
            ["addtemporal", "requiredirect", "forbiddengroup", "\n", "\n", "1", "2*", "3-", "a", "b", '"', "*"]
        )
    )
)
def test_any_text_gives_knowledge_or_a_refusal(words):
    with suppress(cc.InputError):
        assert isinstance(parse_knowledge(" ".join(words)), cc.Knowledge)
