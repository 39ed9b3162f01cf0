"""The eight lessons: their numbers against theory, and their sentences against their numbers."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from causal_core.lessons.catalogue import catalogue, stagings
from causal_core.lessons.staging import Staging, measure
from causal_core.project.folders import APP_FOLDER

LESSONS = dict(enumerate(catalogue()[0], 1))


def staged(number, **choices):
    return _staged(number, tuple((LESSONS[number].opening | choices).items()))


@cache
def _staged(number, choices):
    staging = Staging(LESSONS[number], dict(choices))
    return staging, measure(staging.exhibits())


def run(number, **choices):
    staging, findings = staged(number, **choices)
    return {name: finding.numbers for name, finding in findings.items()}, staging.showed(findings)


def test_there_are_nine_lessons_with_one_or_two_controls():
    assert len(LESSONS) == 9
    assert all(1 <= len(lesson.controls) <= 2 for lesson in LESSONS.values())


@pytest.mark.parametrize("number", LESSONS)
def test_one_guess_is_right_and_the_teachers_guide_gives_it(number):
    staging, findings = staged(number)
    (right,) = staging.right_guesses(findings)
    guide = (APP_FOLDER / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert re.search(rf"^\| {number}\. {re.escape(staging.lesson.title)} \| {right.text} \|", guide, re.MULTILINE)


@pytest.mark.parametrize("number", LESSONS)
def test_every_position_of_the_controls_can_be_staged(number):
    for staging in stagings(LESSONS[number]):
        assert staging.exhibits().keys() == staging.lesson.panels.keys()
        assert all("{" not in staging.title(panel) for panel in staging.lesson.panels.values())


@pytest.mark.parametrize(
    ("shape", "overall", "fixed", "sentence"),
    [
        ("Collider", 0, -2.25 / 3.25, "made a link"),
        ("Chain", 1.5 / 4.25**0.5, 0, "removed the link"),
        ("Fork", 2.25 / 3.25, 0, "removed the link"),
    ],
)
def test_the_three_shapes_have_their_theoretical_correlations(shape, overall, fixed, sentence):
    numbers, text = run(1, shape=shape)
    assert numbers["all"]["correlation"] == pytest.approx(overall, abs=0.08)
    assert numbers["fixed"]["correlation"] == pytest.approx(fixed, abs=0.08)
    assert sentence in text


@pytest.mark.parametrize("machine", ["X → T → Y", "X ← T ← Y"])
def test_both_machines_have_the_papers_one_distribution(machine):
    staging, _ = staged(2, machine=machine)
    assert np.allclose(staging.data().frame[["X", "T", "Y"]].cov(), [[1, 1, 1], [1, 2, 2], [1, 2, 3]], atol=0.1)
    numbers, text = run(2, machine=machine)
    assert (numbers["fits"]["tied"], numbers["paire"]["lines"]) == (3, 2)
    assert "25%" in text


def test_a_collider_is_alone_in_its_class():
    numbers, text = run(2, machine="X → T ← Y")
    assert (numbers["fits"]["tied"], numbers["paire"]["correct"]) == (1, 2)
    assert "one fits best" in text and "tie exactly" not in text


@pytest.mark.parametrize(
    ("effect", "noise", "revealed"),
    [
        ("Straight line", "Skewed", True),
        ("Curve", "Bell-shaped", True),
        ("Curve", "Skewed", True),
        ("Straight line", "Bell-shaped", False),
    ],
)
def test_only_straight_lines_with_normal_noise_hide_the_direction(effect, noise, revealed):
    numbers, text = run(3, effect=effect, noise=noise)
    assert (numbers["forward"]["linked"], numbers["backward"]["linked"]) == (False, revealed)
    assert ("these data reveal it" in text, "the right arrow" in text) == (revealed, revealed)


def test_the_diffusion_loses_gumbels_skew_and_brings_it_back():
    steps = run(3)[0]["steps"]
    assert [steps["skew"], steps["skew_noised"], steps["skew_generated"]] == pytest.approx([1.14, 0, 1.14], abs=0.3)


@pytest.mark.parametrize(
    ("hospital", "seeing", "doing", "sentence"),
    [
        ("Fever sets the dose", 1 - 6 / 3.25, 1, "Holding fever fixed came close"),
        ("The drug causes fever", 1 - 6 / 3.25, 1 - 6 / 3.25, "The plain figure came close"),
        ("A coin sets the dose", 1, 1, "seeing is doing"),
    ],
)
def test_the_same_records_can_come_from_a_drug_that_helps_or_harms(hospital, seeing, doing, sentence):
    numbers, text = run(4, hospital=hospital)
    trial = numbers["trial"]
    assert [trial["seeing"], trial["doing"], trial["model"]] == pytest.approx([seeing, doing, doing], abs=0.2)
    assert sentence in text and ("Simpson" in text) == (seeing < 0)


@pytest.mark.parametrize("fault", LESSONS[5].controls["fault"].choices)
def test_each_broken_assumption_costs_errors(fault):
    numbers, text = run(5, fault=fault)
    assert numbers["broken"]["errors"] > numbers["intact"]["errors"]
    assert numbers["broken"]["extra_edges"] in text and numbers["broken"]["missing_edges"] in text


def test_auto_cures_the_hidden_cause():
    numbers, text = run(5)
    assert numbers["cured"]["errors"] == 0 < numbers["broken"]["extra"]
    assert "acts on Appetite, Blood pressure, Headaches, Snoring" in text


def test_sorting_by_variance_wins_until_the_data_are_standardised():
    (raw, raw_text), (scaled, scaled_text) = run(6), run(6, units="Standardised")
    assert "The trick wins" in raw_text and "The trick comes last" in scaled_text
    assert (raw["race"]["pc"], raw["race"]["ges"]) == (scaled["race"]["pc"], scaled["race"]["ges"])


@pytest.mark.parametrize(
    ("number", "panel", "other_numbers", "gone", "come"),
    [
        (1, "fixed", {"linked": False}, "made a link.**", "neither a link made"),
        (3, "d3pm", {"correct": 0, "reversed": 1}, "the right arrow", "the wrong arrow"),
        (4, "trial", {"doing": 9.0}, "Fever is a common cause", "Neither figure"),
        (5, "intact", {"errors": 99}, "no longer follow", "cost nothing extra"),
        (6, "spread", {"rising": 3}, "leaks the answer", "do not give the order away"),
        (7, "check", {"stable_right": 0}, "A fair claim", "Risky even for stable pairs"),
    ],
)
def test_other_numbers_give_other_sentences(number, panel, other_numbers, gone, come):
    staging, findings = staged(number)
    changed = {**findings, panel: replace(findings[panel], numbers={**findings[panel].numbers, **other_numbers})}
    before, after = staging.showed(findings), staging.showed(changed)
    assert (gone in before, come in before, gone in after, come in after) == (True, False, False, True)


@pytest.mark.parametrize("hospital", LESSONS[4].controls["hospital"].choices)
def test_fever_is_called_only_what_it_is_in_the_true_graph_even_with_few_rows(hospital):
    text = run(4, hospital=hospital, rows=list(LESSONS[4].controls["rows"].choices)[1])[1]
    said = ("Fever is a common cause" in text, "Fever carries part" in text, "seeing is doing" in text)
    assert said == tuple(hospital == each for each in LESSONS[4].controls["hospital"].choices)


@pytest.mark.parametrize("effect", ["Straight line", "Curve"])
def test_the_line_through_lesson_3s_rows_bends_where_the_effect_does(effect):
    cloud = staged(3, effect=effect, noise="Skewed")[1]["cloud"].picture
    assert (len(cloud.series[-1].x) > 2) == (effect == "Curve")


@pytest.mark.parametrize(
    ("target", "kind", "arrows", "sentence"),
    [("C", "hard", 3, "could promise more"), ("A", "soft", 4, "That was lucky"), ("E", "hard", 1, "A better choice")],
)
def test_an_experiment_on_a_chain_directs_its_own_edges_and_all_below(target, kind, arrows, sentence):
    numbers, text = run(8, target=target, kind=kind)
    assert (numbers["before"]["lines"], numbers["after"]["arrows"], numbers["after"]["correct"]) == (4, arrows, arrows)
    assert sentence in text
