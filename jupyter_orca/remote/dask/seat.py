"""The Dask task of a job: it holds a thread and resources of a worker, and does as the link says.

It is sent as source text, so it imports nothing of ours. By itself it starts nothing. So when Dask
runs it a second time, after a steal or a lost worker, no agent is paid for again, and the task
graph holds no prompt or variable. Every request can be repeated without harm.
"""

import asyncio
import io
import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from distributed.worker import get_worker

CHUNK = 4 << 20
POLL_SECONDS = 5
# Output is gathered for this long, so that a chatty program doesn't flood the scheduler.
GATHER_SECONDS = 0.25
UNCLAIMED_SECONDS = 20
# During a job this long, a runner is started for the next one, and afterwards kept that long.
SPARE_AFTER_SECONDS, SPARE_SECONDS = 3, 20
GPU_VARIABLE = "CUDA_VISIBLE_DEVICES"
RUNNER = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from jupyter_orca.remote.dask.runner import main; main(sys.argv[1])"
)


class Runner:
    """The process of runner.py. It has no job until it is told a folder."""

    def __init__(self, code: Path, env: dict[str, str]) -> None:
        self.env = env
        with tempfile.NamedTemporaryFile(dir=code.parent, suffix=".log", delete=False) as log:
            self.log = Path(log.name)
            # It outlives a worker that is killed, sees its input close, and ends the program.
            self.process: Any = subprocess.Popen(
                [sys.executable, "-c", RUNNER, code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=code,
                env=env,
                start_new_session=True,
            )

    def tell(self, line: bytes) -> None:
        with suppress(BrokenPipeError):
            self.process.stdin.write(line)
            self.process.stdin.flush()

    def end(self) -> None:
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.wait()
        self.log.unlink(missing_ok=True)


class Seat:
    def __init__(self, desk: "Desk", worker: Any, folder: Path, code: Path) -> None:
        self.desk = desk
        self.worker = worker
        self.folder = folder
        self.code = code
        self.gpus: list[str] = []
        self.heard = time.monotonic()
        self.runner: Runner | None = None
        self.spare: Runner | None = None
        self.spare_at = 0.0
        # Lines for the runner, or the archive that starts it. None ends the task.
        self.inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.told = 0
        self.reports: list[bytes] = []
        self.ended = False
        self.news = asyncio.Event()

    async def tell(self, number: int, line: bytes) -> None:
        if number == self.told:
            self.told += 1
            self.inbox.put(line)

    async def leave(self) -> None:
        self.inbox.put(None)

    async def put(self, name: str, offset: int, data: bytes) -> None:
        def write() -> None:
            with open(self.folder / name, "r+b" if offset else "wb") as file:
                file.seek(offset)
                file.write(data)

        await asyncio.to_thread(write)

    async def get(self, name: str, offset: int) -> bytes:
        def read() -> bytes:
            with suppress(FileNotFoundError), open(self.folder / name, "rb") as file:
                file.seek(offset)
                return file.read(CHUNK)
            return b""

        return await asyncio.to_thread(read)

    async def poll(self, seen: int, offsets: dict[str, int]) -> dict[str, Any]:
        """New reports and output, as soon as there are any."""
        deadline = time.monotonic() + POLL_SECONDS
        while True:
            self.news.clear()
            if len(self.reports) == seen and not self.ended:
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self.news.wait(), GATHER_SECONDS)
            ended, reports = self.ended, self.reports[seen:]
            grown = [name for name in offsets if self._size(name) > offsets[name]]
            if reports or ended or grown or time.monotonic() > deadline:
                output = {name: await self.get(name, offsets[name]) for name in grown}
                return {"reports": reports, "output": output, "ended": ended}

    def _size(self, name: str) -> int:
        with suppress(OSError):
            return (self.folder / name).stat().st_size
        return 0

    def start(self, archive: bytes) -> None:
        if not self.code.exists():
            draft = tempfile.mkdtemp(dir=self.folder)
            zipfile.ZipFile(io.BytesIO(archive)).extractall(draft)
            with suppress(OSError):  # another seat was quicker
                os.rename(draft, self.code)
        env = {**os.environ, **({GPU_VARIABLE: ",".join(self.gpus)} if self.gpus else {})}
        self.runner = runner = self.desk.take_spare(env) or Runner(self.code, env)
        runner.log.rename(self.folder / "runner.log")
        runner.tell(json.dumps({"folder": str(self.folder)}).encode() + b"\n")
        self.spare_at = time.monotonic() + SPARE_AFTER_SECONDS
        threading.Thread(target=self._listen, args=[runner.process.stdout], daemon=True).start()

    def _listen(self, lines: Any) -> None:
        with lines:
            for line in lines:
                self.reports.append(line)
                self.worker.loop.add_callback(self.news.set)
        self.ended = True
        self.worker.loop.add_callback(self.news.set)

    def serve(self, topic: str, lease: float) -> None:
        arrival = {"seat": self.folder.name, "worker": self.worker.address}
        while not self.worker.status.name.endswith(("closing", "closed", "failed")):
            if time.monotonic() - self.heard > (lease if self.runner else UNCLAIMED_SECONDS):
                return
            if not self.runner:
                self.worker.log_event(topic, {**arrival, "has_code": self.code.exists()})
            elif not self.spare and time.monotonic() > self.spare_at:
                with suppress(OSError):
                    self.spare = Runner(self.code, self.runner.env)
            try:
                if (line := self.inbox.get(timeout=1)) is None:
                    return
            except queue.Empty:
                continue
            if self.runner:
                self.runner.tell(line)
            else:
                self.start(line)

    def vacate(self) -> None:
        if self.spare:
            self.desk.keep_spare(self.spare)
        if self.runner:
            self.runner.end()
        shutil.rmtree(self.folder, ignore_errors=True)


class Desk:
    """A worker's seats, which the link reaches through the scheduler."""

    def __init__(self) -> None:
        self.seats: dict[str, Seat] = {}
        self.spares: list[Runner] = []
        self.lock = threading.Lock()

    def keep_spare(self, spare: Runner) -> None:
        def dismiss() -> None:
            with suppress(ValueError):  # it was taken
                with self.lock:
                    self.spares.remove(spare)
                spare.end()
                spare.process.stdout.close()

        with self.lock:
            self.spares.append(spare)
        timer = threading.Timer(SPARE_SECONDS, dismiss)
        timer.daemon = True
        timer.start()

    def take_spare(self, env: dict[str, str]) -> Runner | None:
        with self.lock:
            for spare in self.spares:
                if spare.env == env and spare.process.poll() is None:
                    self.spares.remove(spare)
                    return spare
        return None

    async def answer(self, seat: str, verb: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if not (found := self.seats.get(seat)):
            return {"gone": True}
        found.heard = time.monotonic()
        try:
            return {"result": await getattr(found, verb)(**arguments)}
        except OSError as error:
            return {"error": str(error)}

    def admit(self, seat: Seat, gpus: int) -> None:
        """Dask only counts a worker's GPUs, so two lanes would both use the first."""
        with self.lock:
            count = int(seat.worker.state.total_resources.get("GPU", 0))
            visible = os.environ.get(GPU_VARIABLE)
            devices = visible.split(",") if visible else list(map(str, range(count)))
            taken = {gpu for other in self.seats.values() for gpu in other.gpus}
            seat.gpus = [device for device in devices if device not in taken][:gpus]
            self.seats[seat.folder.name] = seat


def sit(key: str, topic: str, code: str, gpus: int, lease: float) -> None:
    worker = get_worker()
    handler: Any = worker.handlers.setdefault(code, Desk().answer)
    desk: Desk = handler.__self__
    home = Path(worker.local_directory, "jupyter-orca").resolve()
    home.mkdir(0o700, exist_ok=True)
    seat = Seat(desk, worker, home / key, home / code)
    seat.folder.mkdir(0o700)
    desk.admit(seat, gpus)
    try:
        seat.serve(topic, lease)
    finally:
        seat.vacate()
        del desk.seats[key]
