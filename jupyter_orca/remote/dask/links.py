"""In the engine: start the link to a cluster, and talk to it."""

import hashlib
import json
import os
import re
import socket
import sys
import time
from contextlib import closing, suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError, missing_extra
from jupyter_orca.store.records import new_id
from jupyter_orca.store.workers import Locks
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.worktrees.calls import Call, shared_variables
from jupyter_orca.worktrees.environment.venvs import probe

START_SECONDS = 60
# A host's name is its address, so that one can't be mistaken for an option or a path.
ADDRESS = re.compile(r"[a-z]+://[^\s\0]{1,500}")


def scheduler_address(call: Call, given: str) -> str:
    """From an address, `host:port` or a scheduler file."""
    address = given.strip()
    if "://" not in address and (file := call.path(address)).is_file():
        with suppress(ValueError, LookupError, TypeError):
            address = str(json.loads(file.read_bytes())["address"])
    elif re.fullmatch(r"[\w.\[\]:-]+:\d+", address):
        address = f"tcp://{address}"
    if address.startswith("inproc://"):
        raise OrcaError(
            "invalid_argument",
            "That cluster can be reached only from inside its own process. Make it with "
            "`processes=True`, or with `protocol='tcp'`.",
        )
    if not ADDRESS.fullmatch(address):
        raise OrcaError(
            "invalid_argument",
            f"{given[:200]!r} is neither a Dask scheduler's address, such as "
            "tcp://scheduler:8786, nor a scheduler file.",
        )
    return address


def _python_with_dask(call: Call) -> str:
    theirs = probe(call.python)
    runs_our_code = tuple(map(int, theirs.version.split(".")[:2])) >= (3, 11)
    if runs_our_code and PathFinder.find_spec("distributed", theirs.packages):
        return call.python
    if find_spec("distributed"):
        return sys.executable
    raise missing_extra("dask", "A cluster", "distributed")


class Links:
    """Keys and Dask's variables are kept in the terminal host's memory, and never on disk."""

    def __init__(self, home: Path, host: HostClient) -> None:
        self._folders = home / "clusters"
        self._host = host
        self._locks = Locks()

    def introduce(self, call: Call, address: str, security: str | None) -> None:
        """Note how this caller reaches the cluster. What a Client object gave is kept."""
        if security is not None or not self._host.recall(f"cluster/{address}"):
            env = shared_variables(call.env)
            env |= {name: value for name, value in call.env.items() if name.startswith("DASK_")}
            python = _python_with_dask(call)
            way = {"python": python, "env": json.dumps(env), "security": security or ""}
            self._host.remember(f"cluster/{address}", way, lasting=True)

    def require_contact(self, address: str) -> dict[str, Any]:
        answer = self.ask(address, connect=True)
        if answer["trouble"]:
            raise OrcaError(
                "unreachable",
                f"The Dask scheduler at {address} can't be reached: {answer['trouble'].rstrip('.')}"
                ". See that it runs. If it needs TLS, pass the Client itself as `cluster`.",
            )
        return answer

    def ask(self, address: str, **request: object) -> dict[str, Any]:
        with closing(self.open(address, **request)) as link:
            return self._answer(link)

    def ask_if_running(self, address: str, **request: object) -> dict[str, Any] | None:
        if not (link := self._connect(address)):
            return None
        with closing(link), suppress(OrcaError, ConnectionError):
            link.sendall(json.dumps(request).encode() + b"\n")
            return self._answer(link)
        return None

    def open(self, address: str, **request: object) -> socket.socket:
        if not (way := self._host.recall(f"cluster/{address}")):
            raise OrcaError(
                "unreachable",
                f"The way to {address} is never stored, and the terminal host has restarted. Run "
                f"the race's cell again, or `jupyter-orca cluster connect --cluster {address}`.",
            )
        with self._locks[address]:
            link = self._connect(address) or self._start(address, way)
        link.sendall(json.dumps(request | {"security": way["security"]}).encode() + b"\n")
        return link

    def socket_path(self, address: str) -> str:
        return (self._folder(address) / "address").read_text()

    def addresses(self) -> list[str]:
        return sorted(file.read_text() for file in self._folders.glob("*/scheduler"))

    def _answer(self, link: socket.socket) -> dict[str, Any]:
        with link.makefile("rb") as lines:
            if not (line := lines.readline()):
                raise OrcaError("unavailable", "The link to the cluster has ended. Try again.")
        answer: dict[str, Any] = json.loads(line)
        return answer

    def _folder(self, address: str) -> Path:
        return self._folders / hashlib.sha256(address.encode()).hexdigest()[:16]

    def _connect(self, address: str) -> socket.socket | None:
        link = socket.socket(socket.AF_UNIX)
        with suppress(OSError):
            # After a reboot anyone could have made a socket of this name.
            if os.lstat(path := self.socket_path(address)).st_uid == os.getuid():
                link.connect(path)
                return link
        link.close()
        return None

    def _start(self, address: str, way: dict[str, str]) -> socket.socket:
        folder, terminal = self._folder(address), new_id("link")
        (code := folder / "code").mkdir(0o700, parents=True, exist_ok=True)
        # The user's Python may lack this package, or have another version of it.
        (code / "jupyter_orca").unlink(missing_ok=True)
        (code / "jupyter_orca").symlink_to(Path(__file__).parents[2])
        (folder / "scheduler").write_text(address)
        with suppress(FileNotFoundError):
            self._host.stop(earlier := (folder / "terminal").read_text())
            self._host.forget(earlier)
        (folder / "terminal").write_text(terminal)
        argv = [way["python"], "-m", "jupyter_orca.remote.dask.link", str(folder), address]
        self._host.spawn(terminal, argv, code, json.loads(way["env"]))
        deadline = time.monotonic() + START_SECONDS
        while not (link := self._connect(address)):
            if self._host.events(terminal, 0)[0] or time.monotonic() > deadline:
                said = "".join(self._host.last_lines(terminal)[-1:])
                raise OrcaError("unavailable", f"The link to {address} didn't start. {said}")
            time.sleep(0.01)
        return link
