"""A real server and a real browser, for tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 90_000
# Streamlit tries these below a deep link before it finds the real ones.
HARMLESS_404 = re.compile(r"/\w+/_stcore/(health|host-config)$")
DELAY_MESSAGES = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (kind, then) {
  listen.call(this, kind, kind === "message" ? (event) => setTimeout(() => then(event), %d) : then);
};
"""

expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, *arguments, port=None, command=(sys.executable, "-m", "causal_core"), cwd=ROOT, env=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port), "--no-browser", *arguments],
            cwd=cwd,
            env=os.environ | (env or {}),
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def __enter__(self):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while time.monotonic() < deadline and self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.02)
        self.process.kill()
        raise RuntimeError(f"The server did not start:\n{self.log}")

    def wait_until_idle(self):
        """A new server spends its first seconds warming its workers."""
        before, spent = -1, 0
        while spent - before > 0.02:
            time.sleep(1)
            before, spent = spent, sum(each.cpu_times().user for each in psutil.Process(self.process.pid).children())

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.wait(30)
        assert "Traceback" not in self.log, self.log


@contextmanager
def launch_chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "The browser tests need Chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


class Visitor:
    """One person's browser. `page` is Playwright's."""

    def __init__(self, browser, url, **context):
        self.url = url
        self.context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | context)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._check_message)
        self.page.on("request", self._check_request)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.context.close()
        assert not self.faults, self.faults

    def _check_message(self, message):
        if message.type == "error" and not HARMLESS_404.search(message.location["url"]):
            self.faults.append(f"{message.text} ({message.location['url']})")

    def _check_request(self, request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            self.faults.append(f"A request left the machine: {request.url}")

    def settle(self):
        """Wait until the page is drawn, and check that it raised nothing."""
        self.page.locator("h1").first.wait_for()
        self.page.wait_for_timeout(100)
        self.page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
        assert not self.page.get_by_test_id("stException").count(), "The page raised an exception."

    def open(self, path="/"):
        self.page.goto(self.url + path)
        self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
        self.settle()

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).locator("visible=true").first.click()
        self.settle()

    def pick(self, text):
        """Click a radio option, a tab, a segment or a folded section."""
        self.page.get_by_test_id("stMain").get_by_text(text, exact=True).locator("visible=true").first.click()
        self.settle()

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)  # A list closes when the page scrolls.
        box.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def upload(self, label, name, text):
        content = text.encode() if isinstance(text, str) else text
        box = self.page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input")
        box.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def download(self, label):
        with self.page.expect_download() as pending:
            self.page.get_by_role("button", name=label).locator("visible=true").first.click()
        return Path(pending.value.path()).read_bytes()

    def slow_down(self, seconds):
        """From the next page on, everything that the server says arrives this much later."""
        self.page.add_init_script(DELAY_MESSAGES % (seconds * 1000))

    def run_example(self, example, method):
        """Run a method on a gallery example, and wait on the Graph page."""
        self.open(f"/discover?example={example}&method={method}")
        self.click("Run")
        self.page.wait_for_url("**/graph")
        self.settle()
