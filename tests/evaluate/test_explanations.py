"""Each explanation on a case built to need it, and on a neighbouring case where it would be false."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.drawing.review import Review
from causal_core.graphs.edits import add_edge, remove_edge, reverse_edge
from tests.made_up import result_with

ROWS = 1000


def system(*truth, hidden="", **formulas):
    """Each variable is its formula of the earlier ones, plus Gaussian noise."""
    random, columns = np.random.default_rng(0), {}
    for name, formula in formulas.items():
        columns[name] = eval(formula, {"np": np, "random": random}, dict(columns)) + random.normal(size=ROWS)
    frame = pd.DataFrame(columns).drop(columns=list(hidden))
    return replace(as_dataset(frame), truth=cc.Graph.from_edges(map(tuple, truth), frame.columns))


def why(edge, data, found, threshold=0.0, **more):
    review = Review(result_with(found, data.frame.columns, **more), data, threshold)
    return {explanation.kind: explanation.sentence for explanation in review.explanations(tuple(edge))}


CHAIN = system("AC", "CB", A="0", C="A", B="C")
FORK = system("CA", "CB", C="0", A="C", B="C")
COLLIDER = system("AC", "BC", A="0", B="0", C="A + B")
PARABOLA = system("AB", A="0", B="A**2")


def test_a_direction_inside_an_equivalence_class_cannot_be_told():
    sentence = "Both directions lie in one equivalence class, so independence tests cannot tell them apart."
    assert why("CA", CHAIN, ["CA", "CB"]) == {"equivalent": sentence}
    assert why("AC", CHAIN, ["AC", "CB"], lines=[("A", "C")]) == {"equivalent": sentence}


def test_a_direction_that_a_collider_reveals_is_not_called_untellable():
    assert list(why("CA", COLLIDER, ["CA", "BC"])) == ["tellable"]
    assert "A → C ← B, but the result misses B → C" in why("CA", COLLIDER, ["CA"])["lost collider"]


@pytest.mark.parametrize("formula, clue", [("A**2", "curve"), ("A + 3 * random.exponential(size=1000)", "noise")])
def test_a_direction_that_curves_or_noise_reveal_is_not_called_untellable(formula, clue):
    reasons = why("BA", system("AB", A="0", B=formula), ["BA"])
    assert list(reasons) == [f"told by {clue}"]


def test_an_extra_edge_along_a_path_is_a_shortcut_and_has_no_shared_cause():
    assert why("AB", CHAIN, ["AC", "CB", "AB"]) == {"shortcut": "This extra edge shortcuts the path A → C → B."}
    assert "A → C → B, backwards" in why("BA", CHAIN, ["BA"])["shortcut"]


def test_an_extra_edge_across_a_fork_has_a_shared_cause_and_is_no_shortcut():
    reasons = why("AB", FORK, ["CA", "AB"])
    assert list(reasons) == ["common cause"] and "A and B share the cause C" in reasons["common cause"]


def test_a_common_effect_is_blamed_only_if_the_result_conditions_on_it():
    assert list(why("AB", COLLIDER, ["AC", "CB", "AB"])) == ["common effect"]
    assert list(why("AB", COLLIDER, ["AC", "BC", "AB"])) == ["unexplained"]


def test_a_dependence_that_the_truth_cannot_account_for_suggests_a_hidden_cause():
    assert list(why("AB", system(hidden="C", C="0", A="C", B="C"), ["AB"])) == ["dependent"]


def test_a_faint_missing_effect_is_too_weak_and_a_strong_one_is_not():
    assert "too weak for 1,000 rows" in why("AB", system("AB", A="0", B="0.03 * A"), [])["weak"]
    assert list(why("AB", system("AB", A="0", B="0.5 * A"), [])) == ["unexplained"]


def test_weakness_is_judged_given_the_other_parents():
    masked = system("AB", "CB", A="0", C="0", B="0.5 * A + 50 * C")
    assert "weak" not in why("AB", masked, ["CB"])


def test_a_missing_edge_is_traced_to_a_wrong_or_a_lost_fellow_parent():
    twins = system("AB", "AC", A="0", B="0.5 * A", C="30 * A")
    assert list(why("AB", twins, ["AC", "CB"])) == ["stand-in"]
    assert list(why("AB", twins, ["AC"])) == ["unexplained"]
    masked = system("AB", "CB", A="0", C="0", B="0.5 * A + 50 * C")
    assert list(why("AB", masked, [])) == ["masked"]


def test_evidence_near_the_limit_is_called_borderline_or_chance():
    data = system(A="0", B="0")
    a, b = data.frame["A"], data.frame["B"]
    unrelated = b - a * a.cov(b) / a.var()
    just_visible = replace(data, frame=data.frame.assign(B=unrelated + 0.14 * a), truth=PARABOLA.truth)
    assert list(why("AB", just_visible, [])) == ["borderline"]
    assert list(why("AB", replace(data, frame=data.frame.assign(B=unrelated + 0.1 * a)), ["AB"])) == ["chance"]
    assert list(why("AB", replace(data, frame=data.frame.assign(B=unrelated)), ["AB"])) == ["unexplained"]


def test_an_effect_that_acts_only_through_a_product_is_not_called_weak():
    assert list(why("AB", system("AB", "CB", A="0", C="0", B="0.7 * A * C"), [])) == ["interaction"]


def test_a_curve_is_blamed_only_on_a_method_that_assumes_straight_lines():
    assert why("AB", PARABOLA, [], method="pc") == {"curved": "The relation is curved, and PC assumes straight lines."}
    assert "curved" in why("AB", PARABOLA, [], method="auto", chosen="ges")
    assert "curved" in why("AB", PARABOLA, [], method="order", options={"effects": "linear"})
    assert list(why("AB", PARABOLA, [], method="d3pm")) == ["unexplained"]
    assert "curved" not in why("AC", CHAIN, [], method="pc")


def test_noise_that_grows_with_the_cause_is_not_taken_for_a_curve():
    fan = system("AB", A="0", B="A + np.exp(2 * A) * random.normal(size=1000)")
    assert "curved" not in why("AB", fan, [], method="pc")


def test_a_curved_common_cause_explains_an_extra_edge_of_a_linear_method():
    data = system("CA", "CB", C="0", A="C**2", B="C**2")
    assert list(why("AB", data, ["AB"], method="pc")) == ["common cause", "curved cause"]
    assert list(why("AB", FORK, ["AB"], method="pc")) == ["common cause"]


def test_the_slider_knowledge_and_feedback_loops_explain_missing_edges():
    assert list(why("AC", CHAIN, [("A", "C", 0.4)], threshold=0.5)) == ["threshold", "support"]
    assert list(why("AC", CHAIN, [], knowledge=cc.Knowledge(tiers=[["C"], ["A"]]))) == ["forbidden"]
    assert list(why("AC", CHAIN, [], knowledge=cc.Knowledge(tiers=[["A"], ["C"]]))) == ["unexplained"]
    loop = replace(CHAIN, truth=cc.Graph.from_edges(map(tuple, ["AC", "CB", "BA"])))
    assert "B → A → C → B" in why("BA", loop, ["AC", "CB"])["cycle"]


def test_a_correct_edge_reports_the_share_of_variance_that_it_explains():
    share = CHAIN.frame["A"].corr(CHAIN.frame["C"]) ** 2
    assert f"{share:.0%}" in why("AC", CHAIN, ["AC"])["support"]


def test_categories_gaps_and_constants_still_get_a_true_sentence():
    frame = CHAIN.frame.assign(C=np.where(CHAIN.frame["C"] > 0, "high", "low"), K=1.5)
    frame.loc[::7, "A"] = np.nan
    data = replace(as_dataset(frame), truth=cc.Graph.from_edges(map(tuple, ["AC", "CB", "KB"])))
    assert list(why("AC", data, [])) == list(why("CB", data, [])) == ["unexplained"]
    assert list(why("KB", data, [])) == ["unmodelled"]


def test_an_edit_is_never_blamed_on_the_data():
    right = result_with(["AC", "BC"], "ABC")
    edits = [(remove_edge, "AC", "AC"), (reverse_edge, "AC", "CA"), (add_edge, "AB", "AB")]
    for change, ends, edge in edits:
        first, *rest = Review(change(right, *ends), COLLIDER).explanations(tuple(edge))
        assert first.sentence.startswith("You") and [each.kind for each in rest] == ["support"]


def test_a_wrong_edge_is_not_traced_to_an_edge_that_only_the_slider_hides():
    assert list(why("CA", COLLIDER, ["CA", ("B", "C", 0.2)], threshold=0.5)) == ["tellable"]


def test_one_wild_row_makes_no_interaction():
    data = system("AB", "CB", A="0", C="0", B="C")
    data.frame.loc[0] = [7, 7, 40]
    assert "interaction" not in why("AB", data, ["CB"])


def test_a_shared_cause_is_not_blamed_where_the_pair_stays_tied_without_it():
    tied = system("CA", "CB", C="0", A="C", B="C + A")
    assert list(why("AB", tied, ["CA", "CB", "AB"])) == ["dependent"]


def test_the_share_in_a_sentence_is_that_of_the_curve_in_the_plot():
    data = system("AB", A="0", B="0.4 * A**2")
    review = Review(result_with([], "AB"), replace(data, frame=data.frame.head(100)))
    points = review.relations.between("A", "B").points
    (said,) = re.findall(r"([\d.]+)%", review.explanations(("A", "B"))[0].sentence)
    assert float(said) / 100 == pytest.approx(points["fit"].var() / points["residual"].var(), abs=0.05)
    assert float(said) > 10


def test_a_true_hidden_cause_explains_the_edge_between_its_children():
    data = cc.simulate([("U", "A"), ("U", "B")], hidden=["U"])
    assert list(why("AB", data, ["AB"])) == ["hidden cause"]
