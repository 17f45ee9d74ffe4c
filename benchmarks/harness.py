"""What the benchmarks share: a result's row, timing, a scratch home and a Jupyter server."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar
from unittest import mock

import psutil

import jupyter_orca as orca
from jupyter_orca.api.home import engine_socket, home_folder

Value = TypeVar("Value")
CLI = str(Path(sys.executable).with_name("jupyter-orca"))
GIT_CONFIG = "[user]\nname = Benchmark\nemail = benchmark@example.invalid\n[gc]\nauto = 0\n"


@dataclass(frozen=True)
class Row:
    """One measurement and its target.

    The goal says what `target` is: `lower` and `higher` ask for a value that many times better
    than the baseline, `within` for at most that many times the baseline, and `under` for a value
    below it, in `unit`. A row without a target only reports.
    """

    work: str
    ours: float
    unit: str
    baseline: float | None = None
    baseline_name: str = ""
    target: float | None = None
    goal: Literal["lower", "higher", "within", "under"] = "lower"

    @property
    def ratio(self) -> float | None:
        if self.baseline is None:
            return None
        if self.goal in ("higher", "within"):
            return self.ours / self.baseline
        return self.baseline / self.ours

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        if self.goal == "under":
            return self.ours < self.target
        assert self.ratio is not None, f"{self.work} needs a baseline"
        return self.ratio <= self.target if self.goal == "within" else self.ratio >= self.target


class Server(NamedTuple):
    """A running Jupyter server. `url` ends with a slash."""

    url: str
    token: str
    pid: int


def elapsed_ms(work: Callable[..., object], *args: object, **named: object) -> float:
    started = time.perf_counter()
    work(*args, **named)
    return (time.perf_counter() - started) * 1000


def median_ms(work: Callable[[], object], repeats: int = 5) -> float:
    return statistics.median(elapsed_ms(work) for _ in range(repeats))


def settled_ms(server: Server, work: Callable[[], object]) -> float:
    settle(server)
    return elapsed_ms(work)


def settle(server: Server) -> None:
    """Wait for earlier writes and the server's background work, which would slow what's next."""
    os.sync()
    wait_for(lambda: _is_at_rest(server), "the server to come to rest", seconds=300)


def cpu_percent(server: Server, seconds: float) -> float:
    """The share of one core that the server and the commands it runs use over this time."""
    process = psutil.Process(server.pid)
    before = sum(process.cpu_times()[:4])
    time.sleep(seconds)
    return (sum(process.cpu_times()[:4]) - before) / seconds * 100


def _is_at_rest(server: Server) -> bool:
    # Longer than the pauses that the pool makes between its steps.
    return cpu_percent(server, 1.2) < 2 and not psutil.Process(server.pid).children()


def wait_for(condition: Callable[[], Value | None], what: str, seconds: float = 60) -> Value:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.005)
    return value


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty folder, with HOME and JUPYTER_ORCA_HOME in it. What ran there is ended at exit."""
    with tempfile.TemporaryDirectory(prefix="orca-bench-") as name:
        folder = Path(name).resolve()
        (folder / "home").mkdir()
        (folder / "home/.gitconfig").write_text(GIT_CONFIG)
        variables = {
            "HOME": str(folder / "home"),
            "JUPYTER_ORCA_HOME": str(folder / "orca"),
            "JUPYTER_RUNTIME_DIR": str(folder / "runtime"),
            "LANG": "C.UTF-8",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        with mock.patch.dict(os.environ, variables, clear=True):
            try:
                yield folder
            finally:
                if Path(home_folder()).exists():
                    orca.shutdown(terminals=True)
                    wait_for(lambda: not engine_socket(home_folder()), "the engine to exit")


@contextmanager
def jupyter_server(root: Path, *options: str) -> Iterator[Server]:
    """A real server on `root`, holding the engine. Use it inside `scratch_home`."""
    command = [sys.executable, "-m", "jupyter_server", "--no-browser", "--allow-root", "--port=0"]
    with (
        Path.home().joinpath("server.log").open("ab") as log,
        subprocess.Popen([*command, *options], cwd=root, stdout=log, stderr=log) as process,
    ):
        try:
            record = Path(os.environ["JUPYTER_RUNTIME_DIR"], f"jpserver-{process.pid}.json")
            wait_for(lambda: record.exists() and record.read_text().endswith("}"), "the server")
            wait_for(lambda: engine_socket(home_folder()), "the engine")
            wait_for(lambda: orca.status().engine_pid == process.pid, "the server's engine")
            info = json.loads(record.read_text())
            yield Server(info["url"], info["token"], process.pid)
        finally:
            process.terminate()
