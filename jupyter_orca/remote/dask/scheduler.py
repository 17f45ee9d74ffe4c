"""In the link: the connection to a scheduler, and the seats that it gives us on its workers.

All traffic passes through the scheduler, since behind a gateway nothing else can be reached.
"""

import asyncio
import base64
import hashlib
import io
import marshal
import math
import pickle
import re
import secrets
import sys
import time
import zipfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker, fire_and_forget

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.remote.dask.messages import LEASE_SECONDS, State

PACKAGE = Path(__file__).parents[2]
# These go to workers, with what they import: the runner, and what it copies or starts by path.
WORKER_CODE = (
    *("remote/dask/runner.py", "notebooks/run.py"),
    *("worktrees/environment/conda_guard.py", "worktrees/environment/lane_site.py"),
)
OUR_IMPORT = re.compile(r"from jupyter_orca\.([\w.]+) import (\([^)]*|.*)")
CHECKED_BY_HASH = b"\3\0\0\0"
ANSWER_SECONDS = 10
BEAT_SECONDS = 1

Value = TypeVar("Value")
Show = Callable[[State, str], None]


class Lost(Exception):
    """The worker has gone, and with it all that the job did there."""


def _with_imports(modules: list[Path]) -> list[Path]:
    for module in modules:  # also those that are added meanwhile
        for source, names in OUR_IMPORT.findall((PACKAGE / module).read_text("utf-8")):
            stem = source.replace(".", "/")
            for name in (stem, *(f"{stem}/{name}" for name in re.findall(r"\w+", names))):
                if (file := Path(f"{name}.py")) not in modules and (PACKAGE / file).is_file():
                    modules.append(file)
    return modules


def _worker_code() -> tuple[str, bytes]:
    """Workers get our code from us, so they need no install and can't have another version."""
    archive, digest = io.BytesIO(), hashlib.sha256()
    modules = _with_imports(list(map(Path, WORKER_CODE)))
    packages = {folder / "__init__.py" for module in modules for folder in module.parents}
    with zipfile.ZipFile(archive, "w") as files:
        for path in sorted(PACKAGE / one for one in (*modules, *packages)):
            name, source = path.relative_to(PACKAGE.parent), path.read_bytes()
            files.writestr(str(name), source)
            # Or each worker would compile it, and one that may not write bytecode for each job.
            cached = name.parent / "__pycache__" / f"{name.stem}.{sys.implementation.cache_tag}.pyc"
            files.writestr(str(cached), _bytecode(path, source))
            digest.update(source)
    return f"jupyter_orca_{digest.hexdigest()[:16]}", archive.getvalue()


def _bytecode(path: Path, source: bytes) -> bytes:
    """As a file that is valid for this source (PEP 552). Another Python overlooks it."""
    code = SourceFileLoader(path.stem, str(path)).get_code(path.stem)
    return MAGIC_NUMBER + CHECKED_BY_HASH + source_hash(source) + marshal.dumps(code)


async def first_of(work: Awaitable[Value], *others: Awaitable[Any]) -> tuple[Value] | None:
    """The result of `work`, or None if one of the others ends first."""
    tasks = [asyncio.ensure_future(one) for one in (work, *others)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
    for other in done - {tasks[0]}:
        other.result()
    return (tasks[0].result(),) if tasks[0] in done else None


class Scheduler:
    def __init__(self, address: str) -> None:
        self.address = address
        self.code, self.archive = _worker_code()
        self.client: Any = None
        # Why it can't be reached. Empty if it answered when it was last asked.
        self.trouble = "It has not been asked yet."
        self.workers: dict[str, int] = {}
        # When the question was put that `workers` answers.
        self.asked_at = 0.0
        self.security = ""
        self._seat = Path(__file__).with_name("seat.py").read_text()
        self._topic = f"jupyter-orca-{secrets.token_hex(8)}"
        self._awaited: dict[str, asyncio.Future[dict[str, Any]]] = {}
        self._looking = asyncio.Lock()

    async def look(self) -> None:
        """Ask who its workers are, connecting if need be. Callers at one time share an answer."""
        wanted_at = time.monotonic()
        async with self._looking:
            if self.asked_at >= wanted_at - BEAT_SECONDS / 2 and not self.trouble:
                return
            if self.asked_at >= wanted_at:
                return
            asked_at = time.monotonic()
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    if not self.client or self.client.status != "running":
                        await self._connect()
                    self.workers, self.trouble = await self.client.scheduler.ncores(), ""
            except Exception as error:  # each kind of transport and deployer has its own
                cause = error.__cause__ or error
                self.trouble = str(cause) or f"It gave no answer in {ANSWER_SECONDS} s."
            self.asked_at = asked_at

    async def _connect(self) -> None:
        # The user's own object, by way of their engine. Loading it imports its transport.
        security = pickle.loads(base64.b64decode(self.security)) if self.security else None
        if old := self.client:
            self.client = None
            with suppress(Exception):
                await old._close(fast=True)
        self.client = await Client(
            self.address,
            security=security,
            asynchronous=True,
            set_as_default=False,
            name="jupyter-orca",
            timeout=ANSWER_SECONDS / 2,
        )

    async def require_contact(self, show: Show) -> bool:
        """Wait until it answers. Returns whether it didn't at first."""
        await self.look()
        began, interrupted = time.monotonic(), bool(self.trouble)
        while self.trouble:
            if time.monotonic() - began > LEASE_SECONDS:
                raise OrcaError(
                    "unreachable",
                    f"The Dask scheduler at {self.address} was unreachable for "
                    f"{LEASE_SECONDS // 60} minutes, after which its workers end our work.",
                )
            show("unreachable", f"The Dask scheduler at {self.address} doesn't answer.")
            await asyncio.sleep(BEAT_SECONDS)
            await self.look()
        return interrupted

    async def seat(
        self, kind: str, resources: dict[str, float], show: Show, waiting: Callable[[], None]
    ) -> "Seat":
        """Queue for a place on a worker. `waiting` shows that, after each loss of contact."""
        while True:
            if await self.require_contact(show):
                waiting()
            key = f"orca-{kind}-{secrets.token_hex(16)}"
            self._awaited[key] = arrival = asyncio.get_running_loop().create_future()
            gpus = math.ceil(resources.get("GPU", 0))
            self.client.subscribe_topic(self._topic, self._on_arrival)
            task = self.client.submit(
                exec,
                f"{self._seat}\nsit(*{(key, self._topic, self.code, gpus, LEASE_SECONDS)!r})",
                {"__name__": "seat"},
                key=key,
                resources=resources or None,
                # A finished lane gets its score before another begins.
                priority=int(kind == "check"),
                fifo_timeout=0,
            )
            try:
                if arrived := await first_of(arrival, self._dropped(task, show, waiting)):
                    # Or it would be dropped with our connection, and its worker retired as idle.
                    with suppress(Exception):  # of a client that is closing
                        fire_and_forget(task)
                    seat, task = Seat(self, task, arrived[0], show), None
                    return seat
            finally:
                del self._awaited[key]
                if task:
                    task.release()

    async def _dropped(self, task: Any, show: Show, waiting: Callable[[], None]) -> None:
        """Returns if the task ends without a seat, as when the scheduler forgets it."""
        while not task.done():
            await asyncio.sleep(BEAT_SECONDS)
            if await self.require_contact(show):
                waiting()
        if task.status == "error" and not isinstance(error := await task.exception(), KilledWorker):
            raise OrcaError("unavailable", f"A worker could not take it on: {error!r}.")

    async def _on_arrival(self, event: tuple[float, dict[str, Any]]) -> None:
        arrival = event[1]
        if awaited := self._awaited.get(arrival["seat"]):
            # A seat calls every second, so two calls may come before it is held.
            if not awaited.done():
                awaited.set_result(arrival)
        elif Seat.held.get(arrival["seat"]) != arrival["worker"]:
            # Dask has run the task again, or it was given up while it was on its way.
            Seat(self, None, arrival, lambda *_: None).leave()


class Seat:
    """Our end of a task in seat.py."""

    held: dict[str, str] = {}
    leaving: set[asyncio.Task[None]] = set()

    def __init__(
        self, scheduler: Scheduler, task: Any, arrival: dict[str, Any], show: Show
    ) -> None:
        self.worker: str = arrival["worker"]
        self.has_code: bool = arrival["has_code"]
        # Called when contact is back.
        self.resumed: Callable[[], None] = lambda: None
        self._key: str = arrival["seat"]
        self._scheduler = scheduler
        self._task = task
        self._show = show
        self._began = time.monotonic()
        self._told = 0
        self._telling = asyncio.Lock()
        if task:
            self.held[self._key] = self.worker

    async def call(self, verb: str, **arguments: object) -> Any:
        """Tries until the worker answers. Raises `Lost` once the scheduler has given it up."""
        scheduler = self._scheduler
        message = {"op": scheduler.code, "seat": self._key, "verb": verb, "arguments": arguments}
        while True:
            answers = None
            with suppress(OSError, RuntimeError, AttributeError):  # of a client that is closing
                asking = scheduler.client.scheduler.broadcast(
                    msg=message, workers=[self.worker], on_error="ignore"
                )
                answers = await first_of(asking, self._watch())
            if answers and (answer := answers[0].get(self.worker)):
                if "error" in answer:
                    raise OrcaError("unavailable", f"On {self.worker}: {answer['error']}.")
                if "result" not in answer:  # another worker has taken its address
                    raise Lost
                return answer["result"]
            await asyncio.sleep(BEAT_SECONDS / 4)
            await self._require_worker()

    async def tell(self, line: bytes) -> None:
        async with self._telling:
            await self.call("tell", number=self._told, line=line)
            self._told += 1

    async def _watch(self) -> None:
        """Returns after a loss of contact, which a question may not have survived."""
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            if await self._require_worker():
                return

    async def _require_worker(self) -> bool:
        scheduler = self._scheduler
        interrupted = await scheduler.require_contact(self._show)
        if scheduler.asked_at > self._began and self.worker not in scheduler.workers:
            raise Lost
        if interrupted:
            self.resumed()
        return interrupted

    def leave(self) -> None:
        """End whatever runs there. It goes on in the background if contact is lost."""

        async def leave() -> None:
            with suppress(Lost, OrcaError):
                await self.call("leave")
            if self._task and (client := self._scheduler.client):
                with suppress(Exception):  # of a client that is closing
                    await client.cancel(self._task, force=True)

        if self._task:
            del self.held[self._key]
        self._show, self.resumed = (lambda *_: None), (lambda: None)
        self.leaving.add(task := asyncio.create_task(leave()))
        task.add_done_callback(self.leaving.discard)
