"""The wheel, in a new environment outside the checkout. `make test-wheel` runs this."""

import subprocess
import sys

import pytest

from tests.browser.driver import ROOT, Server, Visitor
from tests.browser.graph_view import picture

pytestmark = pytest.mark.install


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)
    return folder / "venv/bin/causal-explorer"


def test_discover_has_its_example_and_weights(command, tmp_path):
    arguments = [command, "discover", "--example", "sachs", "--method", "paire"]
    lines = subprocess.run(arguments, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.splitlines()
    assert lines[0] == "source,target,directed,confidence,direction,sign,lag"
    assert {"Raf", "Mek"} in [set(line.split(",")[:2]) for line in lines]


def test_the_app_has_its_theme_pictures_and_lessons(command, browser, tmp_path):
    with Server(command=[command], cwd=tmp_path) as server, Visitor(browser, server.url) as visitor:
        visitor.open()
        button = visitor.page.get_by_role("button", name="Run Auto").first
        assert button.evaluate("button => getComputedStyle(button).backgroundColor") == "rgb(11, 110, 138)"
        visitor.run_example("sachs", "paire")
        picture(visitor).wait_for()
        visitor.go("Workshop")
        visitor.sees("Chain, fork and collider")
