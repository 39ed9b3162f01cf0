"""A room of thirty, over loopback: python -m benchmarks.room [VISITORS] [SECONDS BETWEEN FIRST AND LAST]"""

import asyncio
import json
import re
import sys
import time
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.protocol_client import Client
from tests.browser.driver import Server

TEACHER_HEAD_START_SECONDS = 12


async def student(client, seed, delay, jobs, pages):
    await asyncio.sleep(delay)
    await client.join()
    pages.append(await client.open(""))
    scenario = json.dumps({"variables": 10, "mechanism": "f1", "seed": seed})
    for method in ("paire", "d3pm"):
        pages.append(await client.open("discover", urlencode({"scenario": scenario, "method": method})))
        jobs.append(await client.click("Run"))
        assert client.page == "graph", client.errors
    pages.append(await client.open("data"))
    pages.append(await client.open("graph"))
    pages.append(await client.open("generate"))
    jobs.append(pages[-1] + await client.wait_for_job())
    assert any("CSV" in label for label in client.downloads), client.errors
    await client.leave()


async def watch_memory(server, peaks):
    while True:
        family = [server, *server.children(recursive=True)]
        peaks.append(sum(process.memory_info().rss for process in family))
        await asyncio.sleep(0.5)


async def main(visitors=30, spread=60):
    with Server("--host", "127.0.0.1") as server:
        link = re.search(r"/\?code=\w+", server.log)[0]
        teacher = Client(server.port, link)
        await teacher.join()
        await teacher.open("")
        await asyncio.sleep(TEACHER_HEAD_START_SECONDS)

        jobs, pages, peaks, started = [], [], [], time.monotonic()
        watcher = asyncio.create_task(watch_memory(psutil.Process(server.process.pid), peaks))
        clients = [Client(server.port, link) for _ in range(visitors)]
        delays = np.random.default_rng(0).uniform(0, spread, visitors)
        await asyncio.gather(*(student(c, seed, delays[seed], jobs, pages) for seed, c in enumerate(clients)))
        watcher.cancel()
        await teacher.leave()
    print(f"{visitors} visitors in {time.monotonic() - started:.0f} s, {sum(len(c.errors) for c in clients)} errors")
    for name, seconds in (("jobs", jobs), ("page changes", pages)):
        median, high = np.percentile(seconds, [50, 95])
        print(f"{len(seconds)} {name}: median {median:.2f} s, 95% {high:.2f} s, slowest {max(seconds):.2f} s")
    print(f"Peak memory of the server and its workers: {max(peaks) / 1e9:.2f} GB")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
