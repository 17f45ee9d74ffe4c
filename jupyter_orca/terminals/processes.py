"""Finds and ends everything that terminals started, and nothing else.

A process belongs to a terminal if it or an ancestor is in the terminal's session or carries its
folder in the environment. psutil checks a process's identity before each signal.
"""

import os
import signal
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

import psutil

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import FOLDER_VARIABLE

GRACE_SECONDS = 1.0
KILL_SECONDS = 10.0
_SERVICES = ("jupyter_orca.engine", "jupyter_orca.terminals")


def session_members(session: int) -> set[psutil.Process]:
    members = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if os.getsid(pid) == session:
                members.add(psutil.Process(pid))
    return members


def sessions_of(processes: Collection[psutil.Process]) -> set[int]:
    sessions = set()
    for process in filter(is_alive, processes):
        with suppress(OSError):
            sessions.add(os.getsid(process.pid))
    return sessions


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def end_processes(folders: Collection[Path], sessions: Collection[int], engine: int | None) -> None:
    """Hang up on these terminals' processes, then kill what is left, until none remains.

    The caller vouches that `sessions` are still the terminals': their numbers get used again.
    """
    search = _Search({str(folder) for folder in folders}, set(sessions), engine)
    found = search.run()
    # A stopped process acts on the hang-up only once it continues.
    _signal(found, signal.SIGHUP, signal.SIGCONT)
    _wait(found, GRACE_SECONDS)
    deadline = time.monotonic() + KILL_SECONDS
    while found and (found := search.run()):
        if time.monotonic() > deadline:
            pids = ", ".join(str(process.pid) for process in found)
            raise OrcaError("refused", f"Could not end the processes {pids}. End them by hand.")
        _signal(found, signal.SIGKILL)
        _wait(found, 0.1)


class _Search:
    """Remembers what it found, because a process loses its ancestry when its parent ends."""

    def __init__(self, marks: set[str], sessions: set[int], engine: int | None) -> None:
        self._marks = marks
        self._sessions = sessions
        self._engine = engine
        self._found: set[psutil.Process] = set()

    def run(self) -> set[psutil.Process]:
        processes: dict[int, psutil.Process] = {}
        parents: dict[int, int] = {}
        sessions: dict[int, int] = {}
        marked, services = set(), {self._engine}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                parents[pid], sessions[pid] = process.ppid(), os.getsid(pid)
                if is_alive(process):
                    processes[pid] = process
                    if _is_service(process.cmdline()):
                        services.add(pid)
                    elif process.environ().get(FOLDER_VARIABLE) in self._marks:
                        marked.add(pid)

        def belongs(pid: int) -> bool:
            has_mark, seen = False, set()
            # Process 1 adopts orphans, so being its child says nothing, even if it is the engine.
            while pid > 1 and pid not in seen:
                if pid in services:
                    return False
                if sessions.get(pid) in self._sessions or processes.get(pid) in self._found:
                    return True
                has_mark |= pid in marked
                seen.add(pid)
                pid = parents.get(pid, 0)
            return has_mark

        self._sessions |= {pid for pid in processes if sessions[pid] == pid and belongs(pid)}
        self._found = {process for pid, process in processes.items() if belongs(pid)}
        return self._found


def _is_service(command: list[str]) -> bool:
    """Whether this is `python [OPTIONS] -m MODULE` for an engine or a host."""
    rest = list(dropwhile(lambda word: word.startswith("-") and word != "-m", command[1:]))
    return rest[:2] in [["-m", module] for module in _SERVICES]


def _signal(processes: set[psutil.Process], *signals: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.Error):
            for number in signals:
                process.send_signal(number)


def _wait(processes: set[psutil.Process], seconds: float) -> None:
    # psutil.wait_procs would reap the leader, whose exit code the host needs.
    deadline = time.monotonic() + seconds
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.005)
