"""Our terminals against Jupyter's own, through WebSockets of the same server."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
import urllib.request
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import websocket

from benchmarks.harness import Row, Server, elapsed_ms, jupyter_server, scratch_home, wait_for
from jupyter_orca.api.home import home_folder
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.terminals.output import SEGMENT_BYTES, SEGMENTS

BASELINE = "stock terminado"
LINE = b"\x1b[32mINFO\x1b[0m epoch 12, batch 345: loss 0.123456, accuracy 0.987654, rate 0.0003\n"
BAR = "\r 42%|████████▍           | 4200/10000 [00:12<00:17, 341.20it/s, loss=0.123]".encode()
ROW = "\x1b[{};1H\x1b[2K\x1b[38;5;244m│\x1b[39m ● Read \x1b[1mmodel.py\x1b[22m ⎿ 120 lines │"
SCREEN = f"\x1b[?2026h\x1b[?25l╭{'─' * 98}╮{''.join(map(ROW.format, range(2, 40)))}\x1b[?2026l"
OUTPUTS = {"a coloured log": LINE, "progress bars": BAR, "full-screen redraws": SCREEN.encode()}
OUTPUT_BYTES = 30_000_000
ROUNDS = 5
FLOODS = 20
KEYS = 500
FULL_TERMINALS = 200
FLOOD_BLOCK = LINE * 200
# Keeps its count of blocks as the size of a file.
FLOOD = """
import itertools, os, sys
block, counter = open(sys.argv[1], "rb").read(), os.open(sys.argv[2], os.O_WRONLY)
for count in itertools.count(1):
    sys.stdout.buffer.write(block)
    os.ftruncate(counter, count)
"""


class Viewer:
    """A WebSocket client for either kind of terminal."""

    def __init__(self, server: Server, route: str) -> None:
        url = f"ws{server.url.removeprefix('http')}{route}?token={server.token}"
        # The library checks UTF-8 in Python, which would hold back terminado's text frames.
        self._socket = websocket.create_connection(url, timeout=60, skip_utf8_validation=True)

    def type(self, keys: str) -> None:
        self._socket.send(json.dumps(["stdin", keys]))

    def read_until(self, end: bytes) -> bytearray:
        output = bytearray()
        while not output.endswith(end):
            opcode, data = self._socket.recv_data()
            if opcode == websocket.ABNF.OPCODE_BINARY:
                output += data
            elif (message := json.loads(data))[0] == "stdout":
                output += message[1].encode()
        return output

    def close(self) -> None:
        self._socket.close(timeout=0)


class Terminals(ABC):
    """Runs commands in one kind of terminal."""

    def __init__(self, server: Server) -> None:
        self.server = server

    @contextmanager
    def run(self, command: str) -> Iterator[Viewer]:
        """The command starts at the next Enter, in a terminal that doesn't echo."""
        route, name = self.start()
        try:
            with closing(Viewer(self.server, route)) as viewer:
                script = f"stty -echo; printf %s- ready; read line; {command}"
                viewer.type(f"exec sh -c {shlex.quote(script)}\r")
                viewer.read_until(b"ready-")
                yield viewer
        finally:
            self.stop(name)

    @abstractmethod
    def start(self) -> tuple[str, str]:
        """Open a shell, and return its WebSocket's route and its name."""

    @abstractmethod
    def stop(self, name: str) -> None: ...


class Ours(Terminals):
    def __init__(self, server: Server, host: HostClient) -> None:
        super().__init__(server)
        self._host = host

    def start(self) -> tuple[str, str]:
        name = uuid.uuid4().hex
        self._host.spawn(name, ["sh"], Path.home(), dict(os.environ))
        return f"orca/terminals/{name}", name

    def stop(self, name: str) -> None:
        self._host.stop(name)


class Stock(Terminals):
    def start(self) -> tuple[str, str]:
        name = json.loads(self._request("POST", ""))["name"]
        return f"terminals/websocket/{name}", name

    def stop(self, name: str) -> None:
        self._request("DELETE", f"/{name}")

    def _request(self, method: str, path: str) -> bytes:
        url = f"{self.server.url}api/terminals{path}?token={self.server.token}"
        with urllib.request.urlopen(urllib.request.Request(url, method=method)) as response:
            return bytes(response.read())


def megabytes_per_second(terminals: Terminals, file: Path) -> float:
    expected = file.read_bytes().replace(b"\n", b"\r\n") + b"end"
    with terminals.run(f"cat {shlex.quote(str(file))}; printf end; read line") as viewer:
        started = time.perf_counter()
        viewer.type("\r")
        output = viewer.read_until(b"end")
        seconds = time.perf_counter() - started
    if output != expected:
        raise AssertionError(f"{len(output)} bytes arrived in place of {len(expected)}.")
    return len(output) / seconds / 1e6


def bare_megabytes_per_second(file: Path) -> float:
    """The ceiling for both kinds: reading a PTY and throwing the bytes away."""
    master, slave = os.openpty()
    left = total = len(file.read_bytes().replace(b"\n", b"\r\n"))
    started = time.perf_counter()
    with subprocess.Popen(["cat", file], stdout=slave):
        while left:
            left -= len(os.read(master, 65536))
    seconds = time.perf_counter() - started
    os.close(master)
    os.close(slave)
    return total / seconds / 1e6


def output_rows(kinds: tuple[Terminals, Terminals], file: Path) -> list[Row]:
    """The rate for equal amounts of each kind of output, then for each alone."""
    rows, rates = [], []
    for name, unit in OUTPUTS.items():
        file.write_bytes(unit * (OUTPUT_BYTES // len(unit)))
        rounds = [[megabytes_per_second(kind, file) for kind in kinds] for _ in range(ROUNDS)]
        ours, stock = map(statistics.median, zip(*rounds, strict=True))
        bare = statistics.median(bare_megabytes_per_second(file) for _ in range(ROUNDS))
        rates.append((ours, stock))
        rows += [
            Row(f"Of that, {name}", ours, "MB/s", stock, BASELINE, goal="higher"),
            Row("The same, against its ceiling", ours, "MB/s", bare, "bare PTY", goal="higher"),
        ]
    ours, stock = map(statistics.harmonic_mean, zip(*rates, strict=True))
    work = "Terminal output to a WebSocket"
    return [Row(work, ours, "MB/s", stock, BASELINE, 1.5, "higher"), *rows]


def echo_under_floods(terminals: Terminals, folder: Path) -> tuple[float, float]:
    """A key's round trip in ms at the 99th percentile, and the unwatched floods' total MB/s."""
    block = folder / "block"
    block.write_bytes(FLOOD_BLOCK)
    script = folder / "flood.py"
    script.write_text(FLOOD)
    counters = [folder / f"counter-{number}" for number in range(FLOODS)]

    def flooded() -> int:
        return sum(counter.stat().st_size for counter in counters) * len(FLOOD_BLOCK)

    with ExitStack() as stack:
        typist = stack.enter_context(terminals.run("stty raw; printf raw; exec cat"))
        typist.type("\r")
        typist.read_until(b"raw")
        floods = []
        for counter in counters:
            counter.write_bytes(b"")
            command = shlex.join(map(str, [sys.executable, "-IS", script, block, counter]))
            floods.append(stack.enter_context(terminals.run(f"exec {command}")))
        for flood in floods:
            flood.type("\r")
            flood.close()
        wait_for(lambda: all(counter.stat().st_size > 10 for counter in counters), "the floods")

        def press() -> None:
            typist.type("k")
            typist.read_until(b"k")

        started, before = time.perf_counter(), flooded()
        delays = []
        for _ in range(KEYS):
            delays.append(elapsed_ms(press))
            time.sleep(0.005)
        rate = (flooded() - before) / (time.perf_counter() - started) / 1e6
    return statistics.quantiles(delays, n=100)[98], rate


def host_megabytes(host: HostClient, folder: Path) -> float:
    """The host's resident memory once every terminal has printed more than its log keeps."""
    (folder / "full").write_bytes(LINE * (SEGMENTS * SEGMENT_BYTES // len(LINE) + 1))
    script = r"cat full; printf '\033]7501;state=done\007'; exec sleep 600"
    names = [f"full-{number}" for number in range(FULL_TERMINALS)]
    for name in names:
        host.spawn(name, ["sh", "-c", script], folder, dict(os.environ))
    wait_for(lambda: all(host.events(name, 0)[0] for name in names), "the terminals to fill", 300)
    if host.running() != set(names):
        raise AssertionError("Some terminals ended before the measurement.")
    return psutil.Process(host.pid()).memory_info().rss / 1e6


def measure() -> list[Row]:
    shell = "--ServerApp.terminado_settings={'shell_command': ['sh']}"
    with scratch_home() as folder, jupyter_server(folder, shell) as server:
        host = HostClient(Path(home_folder()))
        kinds = Ours(server, host), Stock(server)
        output = output_rows(kinds, folder / "output")
        (echo, floods), (stock_echo, stock_floods) = (echo_under_floods(k, folder) for k in kinds)
        memory = host_megabytes(host, folder)
    return [
        *output,
        Row(f"Key echo, p99, {FLOODS} terminals flooding", echo, "ms", stock_echo, BASELINE, 2),
        Row("Output of those floods", floods, "MB/s", stock_floods, BASELINE, goal="higher"),
        Row(f"Host with {FULL_TERMINALS} full terminals", memory, "MB", target=150, goal="under"),
    ]
