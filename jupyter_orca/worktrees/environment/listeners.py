"""The TCP ports that a worktree's processes listen on."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.api.results.browsing import ListeningPort
from jupyter_orca.worktrees.environment.environments import WORKTREE_VARIABLE

ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
# A kernel's own channels have ports that the system handed out, from here up.
FIRST_EPHEMERAL = 32768


class Origin(NamedTuple):
    """For whom we started a process, or its nearest ancestor that still says so."""

    worktree: str | None = None
    agent: str | None = None


def listening_ports(worktree: str, folder: Path) -> list[ListeningPort]:
    """Of what we started for the worktree, and of what the user started in its folder."""

    def belongs(process: psutil.Process, origin: Origin) -> bool:
        if origin.worktree:
            return origin.worktree == worktree
        return Path(process.cwd()).is_relative_to(folder)

    return _ports(belongs)


def ports_open_to(agent: str, worktree: str) -> list[ListeningPort]:
    """Of what this agent or the user started through us. Another agent may have more trust."""
    return _ports(lambda _, origin: origin in (Origin(worktree), Origin(worktree, agent)))


def _ports(belongs: Callable[[psutil.Process, Origin], bool]) -> list[ListeningPort]:
    @cache
    def origin_of(pid: int) -> Origin:
        if pid > 1 and pid != os.getpid():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                env = process.environ()
                if WORKTREE_VARIABLE in env:
                    return Origin(env[WORKTREE_VARIABLE], env.get(AGENT_VARIABLE))
                return origin_of(process.ppid())
        return Origin()

    found: dict[int, ListeningPort] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid != os.getpid() and belongs(process, origin_of(pid)):
                for port in sorted(_ports_of(process), key=lambda port: ":" in port["address"]):
                    found.setdefault(port["port"], port)
    return [found[port] for port in sorted(found)]


def _ports_of(process: psutil.Process) -> Iterator[ListeningPort]:
    for connection in process.net_connections("tcp"):
        if connection.status != psutil.CONN_LISTEN or not connection.laddr:
            continue
        program, (address, port) = _program(process), connection.laddr
        if program.startswith("ipykernel") and port >= FIRST_EPHEMERAL:
            continue
        address = ANY_ADDRESS.get(address, address)
        host = f"[{address}]" if ":" in address else address
        host = "localhost" if address in ANY_ADDRESS.values() else host
        url = f"http://{host}:{port}/"
        yield ListeningPort(
            port=port, own_port=port, address=address, url=url, pid=process.pid, program=program
        )


def _program(process: psutil.Process) -> str:
    """For an interpreter, the script or module. Other arguments may hold secrets."""
    name, *arguments = process.cmdline() or [process.name()]
    if Path(name).name.lower().startswith(("python", "node")) and "-c" not in arguments[:2]:
        name = next((word for word in arguments if not word.startswith("-")), name)
    return Path(name).name[:60]
