import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from causal_core.project.folders import HOME_VARIABLE
from tests.browser.driver import Server, Visitor, launch_chromium

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home():
    """Keep saved work out of the developer's own folder."""
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        yield


@pytest.fixture(autouse=True)
def own_main_module():
    """Streamlit's AppTest leaves its script as __main__, which every process spawned later would run again."""
    main = sys.modules["__main__"]
    yield
    sys.modules["__main__"] = main


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("The public data sets are not beside the checkout.")
    return SHARED / "data"


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture
def visitor(browser, server):
    """A new visitor. The test fails on any exception, console error or request that leaves the machine."""
    with Visitor(browser, server.url) as new:
        yield new
