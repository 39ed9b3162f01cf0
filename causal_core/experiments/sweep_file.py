"""Sweeps as TOML files, and the presets that come with the app."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from causal_core.errors import InputError, counted
from causal_core.experiments.sweep import Sweep, plan_sweep
from causal_core.io.text import Source, source_name
from causal_core.io.toml import open_toml
from causal_core.project.folders import ASSETS

_KEYS = ("title", "note", "methods", "seeds", "metric", "scenario", "vary", "options", "published")


def read_sweep(source: Source) -> Sweep:
    with open_toml(source, "a sweep", _KEYS) as file:
        sweep = plan_sweep(
            vary=file.take("vary", dict, default={}),
            methods=file.take("methods", list),
            seeds=file.take("seeds", int, list, default=5),
            scenario=file.take("scenario", dict, default={}),
            options=file.take("options", dict, default={}),
            title=file.take("title", str, default=Path(source_name(source)).stem),
            note=file.take("note", str, default=""),
            metric=file.take("metric", str, default="errors"),
            published=file.take("published", dict, default={}),
        )
        _check_published(sweep)
        return sweep


def _check_published(sweep: Sweep) -> None:
    def fits(figures: Any) -> bool:
        numbers = isinstance(figures, list) and all(type(figure) in (int, float) for figure in figures)
        return numbers and len(figures) == len(sweep.points)

    for metric, named in sweep.published.items():
        if not isinstance(named, dict) or not all(map(fits, named.values())):
            raise InputError(
                f"Each name under [published.{metric}] needs a list of {counted(len(sweep.points), 'number')}, "
                "one for each point of the sweep. Write nan where there is none."
            )


def sweep_toml(sweep: Sweep) -> str:
    """A file that runs the same trials."""
    tables = {
        "": {"title": sweep.title, "methods": list(sweep.methods), "seeds": sweep.seeds, "metric": sweep.metric},
        "[scenario]": sweep.scenario,
        "[vary]": sweep.vary,
        **{f"[options.{method}]": options for method, options in sweep.methods.items()},
    }
    # JSON spells these texts, numbers and lists just as TOML does.
    blocks = [
        "\n".join([header, *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())])
        for header, table in tables.items()
        if table
    ]
    return "\n\n".join(blocks).lstrip() + "\n"


@cache
def presets() -> dict[str, Sweep]:
    return {path.stem: read_sweep(path) for path in sorted((ASSETS / "sweeps").glob("*.toml"))}
