"""The link: one process for each cluster, which holds the Dask client and sees jobs through.

It runs in the terminal host, so agents go on while no engine does, and in the user's Python, whose
Dask matches the cluster's. Each connection to its socket carries one JSON request.
"""

import asyncio
import json
import logging
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from jupyter_orca.remote.dask.cargo import Hold
from jupyter_orca.remote.dask.errand import Errand, Tally
from jupyter_orca.remote.dask.messages import Job
from jupyter_orca.remote.dask.scheduler import Scheduler, Seat

IDLE_SECONDS = 600
# The terminal host allows a second between its hang-up and SIGKILL.
FAREWELL_SECONDS = 0.9
TICK_SECONDS = 5
DESCRIPTORS = 4096


class Link:
    def __init__(self, folder: Path, address: str) -> None:
        self._scheduler = Scheduler(address)
        self._hold = Hold(folder / "hold")
        self._tally: Tally = defaultdict(Counter)
        self._offered: dict[str, Job] = {}
        self._errands: dict[str, tuple[Errand, asyncio.Task[None]]] = {}
        self._used_at = time.monotonic()

    async def serve(self, reader: asyncio.StreamReader, out: asyncio.StreamWriter) -> None:
        with closing(out), suppress(ConnectionError):
            request = json.loads(await reader.readline() or b"{}")
            if "status" not in request:
                self._used_at = time.monotonic()
            if job := request.get("run") or self._offered.pop(request.get("attach"), None):
                await self._attend(job, reader, out)
            elif "attach" not in request:
                out.write(json.dumps(await self._answer(request)).encode() + b"\n")
            await out.drain()

    async def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        scheduler = self._scheduler
        scheduler.security = request.get("security", scheduler.security)
        if job := request.get("offer"):
            self._offered[job["id"]] = job
        elif id := request.get("stop"):
            self._offered.pop(id, None)
            if id in self._errands:
                errand, task = self._errands[id]
                errand.stopping.set()
                while not (task.done() or scheduler.trouble):
                    await asyncio.wait([task], timeout=1)
        elif "status" in request or "connect" in request:
            await scheduler.look()
        return {
            "trouble": scheduler.trouble,
            "workers": scheduler.workers,
            "jobs": len(self._errands),
            "sent": self._tally,
        }

    async def _attend(
        self, job: Job, reader: asyncio.StreamReader, out: asyncio.StreamWriter
    ) -> None:
        """The job lasts as long as somebody waits for it."""
        errand = Errand(job, self._scheduler, self._hold, self._tally, out)
        task, hang_up = asyncio.create_task(errand.run()), asyncio.create_task(_end_of(reader))
        hang_up.add_done_callback(lambda _: errand.stopping.set())
        self._errands[job["id"]] = errand, task
        try:
            await task
        finally:
            hang_up.cancel()
            del self._errands[job["id"]]
            self._used_at = time.monotonic()

    async def live(self, leaving: asyncio.Event) -> None:
        while not leaving.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(leaving.wait(), TICK_SECONDS)
            if not (self._errands or Seat.leaving):
                idle = time.monotonic() - self._used_at
                if idle > IDLE_SECONDS:
                    break
                if idle > IDLE_SECONDS / 10:
                    self._hold.clear()
        tasks = [task for _, task in self._errands.values()]
        for task in tasks:
            task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_SECONDS):
                await asyncio.gather(*tasks, return_exceptions=True)
                await asyncio.gather(*Seat.leaving)
        shutil.rmtree(self._hold.folder, ignore_errors=True)


async def _end_of(reader: asyncio.StreamReader) -> None:
    with suppress(ConnectionError):
        await reader.read()


async def main(folder: Path, address: str) -> None:
    leaving, link = asyncio.Event(), Link(folder, address)
    for number in (signal.SIGHUP, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, leaving.set)
    # A socket's path is limited to about 100 bytes, and it can't be on a network home.
    with tempfile.TemporaryDirectory(prefix="orca-link-", dir="/tmp") as private:
        socket = f"{private}/socket"
        server = await asyncio.start_unix_server(link.serve, socket, limit=1 << 28, backlog=1024)
        (folder / "address.new").write_text(socket)
        (folder / "address.new").replace(folder / "address")
        await link.live(leaving)
        server.close()


if __name__ == "__main__":
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < DESCRIPTORS:  # a lane takes two
        most = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, DESCRIPTORS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
    logging.getLogger("distributed").setLevel(logging.WARNING)
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2]))
