"""One live run of a lesson: from the controls' positions to data, findings and sentences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.examples.gallery import load_example
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.lessons.exhibits import EXHIBITS, Exhibit
from causal_core.lessons.lesson import Guess, Lesson, Panel
from causal_core.lessons.pictures import Finding
from causal_core.lessons.wording import fill, holds
from causal_core.options import check_options
from causal_core.simulation.scenario import simulate

Findings = Mapping[str, Finding]


@dataclass(frozen=True)
class Staging:
    """A lesson with each control at one of its choices."""

    lesson: Lesson
    choices: Mapping[str, str]

    @property
    def _chosen(self) -> list[Mapping[str, Any]]:
        return [control.choices[self.choices[name]] for name, control in self.lesson.controls.items()]

    @property
    def _values(self) -> dict[str, Any]:
        return {name: value for choice in self._chosen for name, value in choice.items()}

    def data(self, panel: Panel | None = None) -> Dataset:
        layers = [self.lesson.scenario, *(choice.get("scenario", {}) for choice in self._chosen)]
        if panel:  # A real table owes nothing to the lesson's simulation.
            layers = [panel.scenario] if "example" in panel.scenario else [*layers, panel.scenario]
        return _load(self._filled({name: value for layer in layers for name, value in layer.items()}))

    def exhibits(self) -> dict[str, tuple[Exhibit, Dataset]]:
        """The work for `measure`."""
        work = {}
        for name, panel in self.lesson.panels.items():
            options = check_options(EXHIBITS[panel.kind], self._filled(panel.options), f"[show.{name}]")
            work[name] = EXHIBITS[panel.kind](**options), self.data(panel)
        return work

    def title(self, panel: Panel) -> str:
        return fill(panel.title, self._values)

    def showed(self, findings: Findings, escape: Callable[[str], str] = str) -> str:
        return fill(self.lesson.showed, self._numbers(findings), escape)

    def right_guesses(self, findings: Findings) -> Sequence[Guess]:
        numbers = self._numbers(findings)
        return [guess for guess in self.lesson.guesses if holds(guess.right_if, numbers)]

    def _numbers(self, findings: Findings) -> dict[str, Any]:
        return self._values | {name: finding.numbers for name, finding in findings.items()}

    def _filled(self, value: Any) -> Any:
        """The same, with each "$name" replaced by what the controls give it."""
        if isinstance(value, dict):
            return {key: self._filled(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._filled(inner) for inner in value]
        if isinstance(value, str) and value.startswith("$"):
            if value[1:] not in self._values:
                raise InputError(f'No control gives a value to "{value}". Add [controls.{value[1:]}].')
            return self._values[value[1:]]
        return value


def measure(exhibits: Mapping[str, tuple[Exhibit, Dataset]], progress: OnProgress = ignore_progress) -> Findings:
    """The slow part, which the app gives to a worker. Each finding also tells its data's rows and notes."""
    findings = {}
    for done, (name, (exhibit, data)) in enumerate(exhibits.items()):
        progress(Progress(done / len(exhibits), f"part {done + 1} of {len(exhibits)}"))
        found = exhibit.measure(data)
        findings[name] = Finding(
            found.picture, {"rows": len(data.frame), "notes": " ".join(data.notes), **found.numbers}
        )
    return findings


def _load(scenario: dict[str, Any]) -> Dataset:
    if "example" in scenario:
        if len(scenario) > 1:
            raise InputError('A scenario with an "example" takes no other settings.')
        return load_example(scenario["example"])
    try:
        return simulate(**scenario)
    except (TypeError, AttributeError):
        raise InputError(
            'In a scenario, "graph" lists edges such as ["A", "B", 0.5], "nodes" and "hidden" list names, '
            'and "noise_scales" and "do" are tables of numbers.'
        ) from None
