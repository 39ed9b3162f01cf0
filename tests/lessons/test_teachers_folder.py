import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import causal_core as cc
from causal_core.examples.gallery import gallery
from causal_core.io.text import Upload
from causal_core.lessons.catalogue import catalogue, check_teachers_folder
from causal_core.lessons.lesson import read_lesson
from causal_core.lessons.staging import Staging, measure
from causal_core.project.folders import APP_FOLDER, GALLERY_VARIABLE
from tests.toml_fuzz import mutations

GUIDE = (APP_FOLDER / "docs" / "teaching.md").read_text(encoding="utf-8")
LESSON = re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]


def told(text, escape=str):
    lesson = read_lesson(Upload("storks.toml", text.encode()))
    staging = Staging(lesson, lesson.opening)
    findings = measure(staging.exhibits())
    return [guess.text for guess in staging.right_guesses(findings)], staging.showed(findings, escape)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(GALLERY_VARIABLE, str(tmp_path))
    light, noise = np.random.default_rng(0).normal(size=(2, 100))
    pd.DataFrame({"Light": light, "Height": light + noise}).to_csv(tmp_path / "Plants.csv", sep=";", index=False)
    (tmp_path / "plants.truth.txt").write_text("light -> height\n")
    (tmp_path / "storks.toml").write_text(LESSON, encoding="utf-8")
    return tmp_path


def test_the_lesson_in_the_guide_works():
    right, text = told(LESSON)
    assert right == ["It vanishes"] and "explains the link" in text


def test_lessons_tables_and_truths_join_the_gallery(folder):
    (folder / "~$Plants.xlsx").touch()
    (folder / "slides.pdf").touch()
    assert check_teachers_folder() == 'The gallery gains 1 lesson, 1 table and 1 true graph. Not used: "slides.pdf".'
    assert [example.title for example in gallery()][-2:] == ["E. coli genes", "Plants"]
    data = cc.load_example("Plants.csv")
    assert data.truth.edges == (("Light", "Height"),) and data.origin == {"example": "Plants.csv"}
    assert catalogue()[0][-1].key == "own-storks"


def test_a_key_cannot_name_a_file_outside_the_folder(folder, tmp_path_factory):
    outside = tmp_path_factory.mktemp("private") / "marks.csv"
    outside.write_text("a,b\n1,2\n")
    for key in (str(outside), f"../{outside.parent.name}/marks.csv"):
        with pytest.raises(cc.InputError, match="There is no example"):
            cc.load_example(key)


def test_a_lesson_can_use_the_teachers_table(folder):
    own = """
        title = "Plants"
        question = "Do they go together?"
        guesses = [{ text = "Yes", right_if = "plot.linked" }, { text = "No", right_if = "not plot.linked" }]
        showed = "{{ plot.correlation }} in {{ plot.rows | of('row') }}"
        scenario.example = "Plants.csv"
        show.plot = { kind = "scatter", x = "Light", y = "Height" }
    """
    correlation = pd.read_csv(folder / "Plants.csv", sep=";").corr().iloc[0, 1]
    assert told(own) == (["Yes"], f"{correlation:.2f} in 100 rows")


def test_a_broken_lesson_is_named_and_leaves_the_others(folder):
    (folder / "draft.toml").write_text("title = Draft")
    lessons, (fault,) = catalogue()
    assert len(lessons) == 10 and '"draft.toml"' in str(fault) and "line 1" in str(fault)


def test_a_truth_for_other_variables_stops_the_start(folder):
    (folder / "plants.truth.txt").write_text("rain -> mud\n")
    with pytest.raises(cc.InputError, match=r'"plants\.truth\.txt" does not fit "Plants\.csv"'):
        check_teachers_folder()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "scatter"', 'kind = "pie"', 'cannot be of the kind "pie"'),
        ('x = "Storks"', 'x = "Cranes"', 'no column of numbers called "Cranes"'),
        ('x = "Storks"', 'z = "Storks"', 'no option "z"'),
        ('"$rows"', '"$lines"', r'No control gives a value to "\$lines"'),
        ("{% endif %}", "", "cannot be read"),
        ("{{ all.correlation }}", "{{ all.corelation }}", "corelation"),
        ("{{ all.correlation }}", "{{ all.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    assert old in LESSON
    with pytest.raises(cc.InputError, match=message):
        told(LESSON.replace(old, new, 1))


def test_values_are_escaped_and_the_authors_markdown_is_not():
    _, text = told(LESSON, escape=lambda value: f"<{value}>")
    assert re.search(r"\*\*<0\.\d\d>\*\*", text)


@given(mutations(LESSON))
def test_any_file_gives_a_lesson_or_a_refusal(text):
    with suppress(cc.InputError):
        assert isinstance(told(text)[1], str)
