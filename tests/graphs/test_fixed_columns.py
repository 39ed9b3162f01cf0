import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.graphs.fixed_columns import fixed_columns, users_part

FIXED = """age; AGE; Age (years); age_yrs; AgeGroup; agecat; patient.age; age at baseline; age2; Âge; RIDAGEYR; sex;
Gender; sex_M; is_female; Male; sex assigned at birth; RIAGENDR; race; Race1; race/ethnicity; ethnic_group; race_white;
hispanic; genotype; APOE genotype; rs429358; birth_year; Year of birth; blood type"""
FREE = """age at death; age_at_diagnosis; age of onset; gestational age; bone_age; stage; average; wage; page; usage;
dosage; mileage; sex partners; sex_12m; sex_days; Essex; SHBG; gender pay gap; male_friends; race time; trace; brace;
genotype call rate; phenotype; birth weight; blood pressure; white; white cells; group; year; is"""


def is_fixed(name, values=(0, 1) * 10):
    return fixed_columns(pd.DataFrame({name: values}), [name]) == [name]


def test_the_usual_spellings_are_fixed_and_their_false_friends_are_not():
    assert [name for name in FIXED.split(";") if not is_fixed(name.strip())] == []
    assert [name for name in FREE.split(";") if is_fixed(name.strip())] == []


def test_values_can_show_that_a_name_means_something_else():
    assert not is_fixed("sex", ["yes", "no"] * 10)
    assert not is_fixed("sex", range(20))
    assert not is_fixed("female", np.linspace(0.4, 0.6, 20))
    assert not is_fixed("hispanic", np.linspace(0, 1, 20))
    dummies = pd.DataFrame({"black": [0, 1] * 10, "hisp": [1, 0] * 10})
    assert fixed_columns(dummies, ["black", "hisp"]) == ["black", "hisp"]


@pytest.fixture(scope="module")
def people():
    """By the numbers alone, age is the common effect of the other three."""
    sex, diet, sport, noise = np.random.default_rng(0).normal(size=(4, 600))
    return pd.DataFrame({"sex": sex > 0, "diet": diet, "sport": sport, "age": 2 * (sex > 0) + diet + sport + noise})


def arrows(result):
    return set(result.graph.edges) - result.graph.undirected


@pytest.mark.parametrize("method", ["auto", "pc"])
def test_nothing_points_into_a_fixed_column_and_two_of_them_are_joined_by_a_line(people, method):
    result = cc.discover(people, method)
    assert {("age", "diet"), ("age", "sport")} <= arrows(result)
    assert not [edge for edge in arrows(result) if edge[1] in ("age", "sex")]
    assert {"age", "sex"} in map(set, result.graph.undirected)
    assert '"sex"' in result.notes[0]
    assert result.knowledge.tiers[0] == ("sex", "age")


def test_one_argument_removes_it(people):
    result = cc.discover(people, "pc", fixed_first=False)
    assert {("diet", "age"), ("sport", "age")} <= arrows(result)
    assert (result.knowledge, result.fixed) == (None, ())


@pytest.mark.parametrize(
    ("knowledge", "fixed"),
    [
        (cc.Knowledge(tiers=[["diet"], ["sport"]]), ("sex", "age")),
        (cc.Knowledge(tiers=[["age", "diet"], ["sport"]]), ("sex", "age")),
        (cc.Knowledge(tiers=[["diet"], ["age"]]), ("sex",)),
        (cc.Knowledge(required=[("diet", "age")]), ("sex",)),
        (cc.Knowledge(required=[("diet", "age"), ("age", "sex")]), ()),
        (cc.Knowledge(required=[("sex", "age")]), ("sex", "age")),
        (cc.Knowledge(forbidden=[("age", "diet"), ("age", "sport")]), ("sex",)),
    ],
)
def test_the_users_knowledge_wins_and_the_rest_stays_fixed(people, knowledge, fixed):
    result = cc.discover(people, "order", knowledge=knowledge)
    assert result.fixed == fixed
    assert set(knowledge.required) <= arrows(result)
    assert all(knowledge.allows(*edge) for edge in result.graph.edges)
    assert not [edge for edge in arrows(result) - set(knowledge.required) if edge[1] in fixed]
    assert users_part(result.knowledge, result.fixed) == knowledge
    assert cc.discover(people, "order", knowledge=result.knowledge).graph == result.graph
