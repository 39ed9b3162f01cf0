"""A visitor that speaks Streamlit's websocket protocol, so that thirty cost the machine less than one browser."""

import asyncio
import time
from http.client import HTTPConnection

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

PATIENCE_SECONDS = 120


class Client:
    def __init__(self, port, link):
        self.port, self.link = port, link
        self.page = ""
        self.buttons = {}
        self.downloads = set()
        self.errors = []
        self._page_hashes = {}
        self._poll = self._onward = None

    async def join(self):
        cookie = await asyncio.to_thread(self._fetch_cookie)
        address = f"ws://127.0.0.1:{self.port}/_stcore/stream"
        headers = {"Cookie": cookie}
        self._socket = await connect(address, additional_headers=headers, proxy=None, max_size=None, compression=None)

    def _fetch_cookie(self):
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", self.link)
        return connection.getresponse().getheader("Set-Cookie").partition(";")[0]

    async def leave(self):
        await self._socket.close()

    async def open(self, page, query=""):
        """The seconds until the page is whole."""
        return await self._rerun(page, query_string=query)

    async def click(self, label):
        """The seconds until the page stops polling a job."""
        pressed = {"widgets": [{"id": self.buttons[label], "trigger_value": True}]}
        return await self._rerun(self.page, widget_states=pressed) + await self.wait_for_job()

    async def wait_for_job(self):
        started = time.monotonic()
        while self._poll:
            assert time.monotonic() - started < PATIENCE_SECONDS, "A job did not end."
            await asyncio.sleep(self._poll.interval)
            await self._rerun(self.page, fragment_id=self._poll.fragment_id, is_auto_rerun=True)
        if self._onward:
            await self.open(self._onward)
        return time.monotonic() - started

    async def _rerun(self, page, **state):
        started = time.monotonic()
        state |= {"page_name": page, "page_script_hash": self._page_hashes.get(page, "")}
        await self._socket.send(BackMsg(rerun_script=state).SerializeToString())
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self._socket.recv(), PATIENCE_SECONDS))
            if self._take(message):
                return time.monotonic() - started

    def _take(self, message):
        """Note what the message draws, and say whether it ends the run."""
        match message.WhichOneof("type"):
            case "navigation":
                self.buttons, self.downloads, self._poll, self._onward = {}, set(), None, None
                self._page_hashes = {page.url_pathname: page.page_script_hash for page in message.navigation.app_pages}
                self.page = {v: k for k, v in self._page_hashes.items()}[message.navigation.page_script_hash]
            case "auto_rerun":
                self._poll = message.auto_rerun
            case "delta":
                self._take_element(message.delta.new_element)
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False

    def _take_element(self, element):
        match element.WhichOneof("type"):
            case "button":
                self.buttons[element.button.label] = element.button.id
            case "page_link":
                self._onward = element.page_link.page
            case "download_button":
                self.downloads.add(element.download_button.label)
            case "exception":
                self.errors.append(element.exception.message)
            case "alert" if element.alert.format == element.alert.ERROR:
                self.errors.append(element.alert.body)
