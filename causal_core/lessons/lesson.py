"""A lesson, and the TOML file that holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causal_core.errors import InputError, quoted
from causal_core.io.text import Source, source_name
from causal_core.io.toml import Section, open_toml
from causal_core.lessons.exhibits import EXHIBITS
from causal_core.lessons.wording import check_wording

_KEYS = ("title", "summary", "story", "question", "guesses", "scenario", "controls", "show", "showed")


@dataclass(frozen=True, kw_only=True)
class Guess:
    text: str
    right_if: str
    """A condition on the numbers of the opening run, in which each control is at its first choice."""


@dataclass(frozen=True, kw_only=True)
class Control:
    label: str
    choices: Mapping[str, Mapping[str, Any]]
    """For each choice, the values that it gives to $names, and any "scenario" to lay over the lesson's."""


@dataclass(frozen=True, kw_only=True)
class Panel:
    kind: str
    title: str
    wide: bool
    scenario: Mapping[str, Any]
    """Laid over all else, for this panel alone."""
    options: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Lesson:
    key: str
    title: str
    summary: str
    story: str
    question: str
    guesses: Sequence[Guess]
    scenario: Mapping[str, Any]
    controls: Mapping[str, Control]
    panels: Mapping[str, Panel]
    showed: str

    @property
    def opening(self) -> dict[str, str]:
        return {name: next(iter(control.choices)) for name, control in self.controls.items()}


def read_lesson(source: Source) -> Lesson:
    with open_toml(source, "a lesson", _KEYS) as file:
        lesson = Lesson(
            key=Path(source_name(source)).stem,
            title=file.take("title", str),
            summary=file.take("summary", str, default=""),
            story=file.take("story", str, default=""),
            question=file.take("question", str),
            guesses=[_guess(table) for table in file.take("guesses", list)],
            scenario=file.take("scenario", dict, default={}),
            controls={name: _control(name, table) for name, table in file.take("controls", dict, default={}).items()},
            panels={name: _panel(name, table) for name, table in file.take("show", dict).items()},
            showed=file.take("showed", str),
        )
        if len(lesson.guesses) < 2 or not lesson.panels:
            raise InputError("It needs two guesses or more, and something to show.")
        check_wording(lesson.showed, [guess.right_if for guess in lesson.guesses])
        return lesson


def _guess(table: object) -> Guess:
    section = Section(table, ("text", "right_if"), "Each guess")
    return Guess(text=section.take("text", str), right_if=section.take("right_if", str))


def _control(name: str, table: object) -> Control:
    section = Section(table, ("label", "choices"), f"[controls.{name}]")
    listed = section.take("choices", list, dict)
    if isinstance(listed, list):
        choices = {f"{value:,}" if type(value) is int else str(value): {name: value} for value in listed}
    elif all(isinstance(choice, dict) and isinstance(choice.get("scenario", {}), dict) for choice in listed.values()):
        choices = {label: {name: label} | choice for label, choice in listed.items()}
    else:
        choices = {}
    if not choices:
        raise InputError(f"[controls.{name}] needs choices: a list of values, or one table for each choice.")
    return Control(label=section.take("label", str, default=name.capitalize()), choices=choices)


def _panel(name: str, table: object) -> Panel:
    options = dict(table) if isinstance(table, dict) else {}
    own = ("kind", "title", "wide", "scenario")
    section = Section({key: options.pop(key) for key in own if key in options}, own, f"[show.{name}]")
    if (kind := section.take("kind", str)) not in EXHIBITS:
        raise InputError(f'[show.{name}] cannot be of the kind "{kind}". Choose from {quoted(EXHIBITS, most=20)}.')
    return Panel(
        kind=kind,
        title=section.take("title", str, default=""),
        wide=section.take("wide", bool, default=False),
        scenario=section.take("scenario", dict, default={}),
        options=options,
    )
