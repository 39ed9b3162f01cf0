"""Who can reach the server, and what outlives it. All of it runs on loopback."""

import re
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driver import Server, Visitor


@pytest.fixture(scope="module")
def room():
    with Server("--host", "127.0.0.1") as running:
        running.link = re.search(r"Join at http://127.0.0.1:\d+(/\?code=\w{8})", running.log)[1]
        yield running


def status(server, path, cookie=""):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers={"Cookie": cookie})
    return connection.getresponse().status


def test_by_default_it_listens_on_loopback_only_and_needs_no_code(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert status(server, "/") == 200


def test_a_room_refuses_every_request_without_its_code(room):
    made_up = f"causal_explorer_room={'0' * 32}.{'0' * 64}"
    assert [status(room, path) for path in ("/", "/data", "/_stcore/health", "/?code=wrong")] == [403] * 4
    assert status(room, "/", made_up) == 403
    assert status(room, room.link) == 200
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{room.port}/_stcore/stream", proxy=None)


def test_visitors_of_a_room_keep_their_own_work_and_cannot_open_paths(room, browser):
    with Visitor(browser, room.url) as first, Visitor(browser, room.url) as second:
        first.open(room.link)
        first.run_example("sachs", "order")
        first.open("/graph")
        first.sees("Run 1: Order search")
        second.page.goto(f"{room.url}/graph?from=%22%3E%3Ch1%3E")
        for code, answer in (("wrong", "not this room's code"), (room.link[-8:].upper(), "There is no data yet")):
            second.page.get_by_label("Join code").fill(code)
            second.page.keyboard.press("Enter")
            second.sees(answer)
        assert "/graph?from=%22%3E%3Ch1%3E" in second.page.url
        second.faults = [fault for fault in second.faults if "403" not in fault]
        second.open("/data?source=upload")
        assert not second.page.get_by_text("path").count()


def test_local_work_survives_a_restart_and_no_process_does(browser, tmp_path):
    home = {"CAUSAL_EXPLORER_HOME": str(tmp_path)}
    with Server(env=home) as first, Visitor(browser, first.url) as before:
        before.run_example("sachs", "order")
        cookies = before.context.storage_state()
        serving = psutil.Process(first.process.pid)
        workers = serving.children(recursive=True)
        assert not any("libtorch" in Path(mapped.path).name for mapped in serving.memory_maps())
    assert workers
    assert not psutil.wait_procs(workers, 10)[1]
    with Server(env=home) as second, Visitor(browser, second.url, storage_state=cookies) as after:
        after.open("/graph")
        after.sees("Run 1: Order search")
