"""The host's life: the lock, the socket, and the reasons to exit."""

import asyncio
import fcntl
import logging
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from jupyter_orca.terminals.connection import connect
from jupyter_orca.terminals.folder import private
from jupyter_orca.terminals.host import Host
from jupyter_orca.terminals.protocol import MAX_LINE, PROTOCOL, Greeting, address_file, host_socket

IDLE_SECONDS = 600.0
# A race's variables are kept nowhere else, and its user may come back after a weekend.
LASTING_SECONDS = 7 * 24 * 3600.0
TICK_SECONDS = 2.0
LOCK_SECONDS = 20.0
DESCRIPTORS = 4096


def run(home: Path) -> None:
    """Serve `home` unless another host does. Standard error is closed once either answers."""
    home.mkdir(0o700, parents=True, exist_ok=True)
    lock_path = home / "host.lock"
    lock = private(str(lock_path), os.O_RDWR | os.O_CREAT)
    if not _take_lock(home, lock):
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < DESCRIPTORS:  # macOS allows 256, and a terminal takes two
        wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, DESCRIPTORS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    logging.basicConfig(format="%(asctime)s %(message)s")
    asyncio.run(_serve(home, lock_path, lock))


def _take_lock(home: Path, lock: int) -> bool:
    """The holder may be about to answer, or about to exit."""
    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if other := connect(home):
                other.close()
                return False
            time.sleep(0.02)
        else:
            return True
    sys.exit(
        f"Another terminal host holds {home} but doesn't answer here. If it runs on another "
        "machine, run `jupyter-orca shutdown --terminals` there, or set JUPYTER_ORCA_HOME."
    )


async def _serve(home: Path, lock_path: Path, lock: int) -> None:
    loop = asyncio.get_running_loop()
    host = Host(home, Greeting(PROTOCOL, os.getpid()))
    leaving = asyncio.Event()
    loop.add_signal_handler(signal.SIGCHLD, host.reap)
    # Handling these also keeps programs from inheriting them ignored, as under nohup.
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        loop.add_signal_handler(number, leaving.set)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if stale := host_socket(home):  # of a host that was killed
        with suppress(OSError):
            os.unlink(stale)
            os.rmdir(os.path.dirname(stale))
    server, socket = await _listen(home, host)
    try:
        with open(home / "host.log", "wb", opener=private) as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        last_busy = time.monotonic()
        while not await _within(leaving, TICK_SECONDS) and _still_there(lock_path, lock):
            patience = LASTING_SECONDS if host.holds_lasting else IDLE_SECONDS
            if host.busy:
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > patience:
                return
            if not socket.exists():  # systems clean /tmp of old files
                server.close()
                shutil.rmtree(socket.parent, ignore_errors=True)
                server, socket = await _listen(home, host)
        await host.stop_all()
    finally:
        server.close()
        shutil.rmtree(socket.parent, ignore_errors=True)


async def _listen(home: Path, host: Host) -> tuple[asyncio.Server, Path]:
    # A socket's path is limited to about 100 bytes, and it can't be on a network home.
    socket = Path(tempfile.mkdtemp(prefix="orca-host-", dir="/tmp")) / "socket"
    server = await asyncio.start_unix_server(host.serve, socket, limit=MAX_LINE, backlog=1024)
    draft = address_file(home).with_suffix(".new")
    with open(draft, "w", opener=private) as file:
        file.write(str(socket))
    draft.replace(address_file(home))
    return server, socket


async def _within(event: asyncio.Event, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False


def _still_there(lock_path: Path, lock: int) -> bool:
    """False once the home was deleted, even if it has been made again."""
    try:
        return os.path.samestat(lock_path.stat(), os.fstat(lock))
    except FileNotFoundError:
        return False
    except OSError:  # a network home that is away for a moment
        return True
