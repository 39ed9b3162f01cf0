"""The docs' code runs, their links lead somewhere, and the reference is complete."""

import inspect
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import causal_core as cc
from causal_core.cli.main import app
from causal_core.methods.registry import METHODS
from causal_core.simulation.options import Scenario

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
# A block that starts with the name of a file is that file. Blocks marked `sh` install things or start servers.
BLOCK = re.compile(r"^```(python|console|toml)\n(.*?)^```", re.M | re.S)


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=page_name)
def test_its_code_runs(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for series in set(re.findall(r"GSE\d+_series_matrix\.txt\.gz", text)):
        Path(series).symlink_to(request.getfixturevalue("shared_data") / "formats" / "geo" / series)
    for language, code in BLOCK.findall(text):
        if language == "python":
            exec(code, names)
        elif language == "console":
            for command in re.findall(r"^\$ causal-explorer (.*)", code, re.M):
                assert CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).exit_code == 0, command
        elif named := re.match(r"# (\S+\.toml)\n", code):
            Path(named[1]).write_text(code, "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_its_links_lead_to_a_page_and_heading(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", cc.__all__)
def test_the_reference_names_every_argument(name):
    sections = re.split(r"^#+ ", (ROOT / "docs" / "reference.md").read_text("utf-8"), flags=re.M)
    section = next(text for text in sections if text.startswith(f"{name}\n"))
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", section))))
    keywords = {"discover": [method.options_class for method in METHODS.values()], "simulate": [Scenario]}
    if name != "InputError":
        for taker in (getattr(cc, name), *keywords.get(name, ())):
            assert set(inspect.signature(taker).parameters) <= named
