"""The engine without Jupyter. It yields to the next Jupyter server, and exits when unused.

In the foreground it stays, and takes over again when that server ends.

python -m jupyter_orca.engine [--foreground]
"""

import fcntl
import logging
import math
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import home_folder

if TYPE_CHECKING:
    from jupyter_orca.engine.holder import Holder

IDLE_SECONDS = 15 * 60
START_PATIENCE = 60
# The server that we have yielded to gets this long to take the lock.
HANDOVER_SECONDS = 2
LOG_LIMIT = 5 * 10**6


def detach() -> int:
    """Go on in a child. The parent exits as told through the returned pipe."""
    reader, writer = os.pipe()
    if os.fork():
        os.close(writer)
        os._exit(0 if os.read(reader, 1) else 1)
    os.close(reader)
    os.setsid()
    return writer


def log_to_file(home: Path) -> None:
    path = home / "engine.log"
    with path.open("w" if path.exists() and path.stat().st_size > LOG_LIMIT else "a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())


def hold(home: Path, variables: dict[str, str]) -> "Holder | None":
    """None if another engine serves the home."""
    from jupyter_orca.engine.holder import Holder, connect, require_same_host

    holder = Holder(home, headless=True, variables=variables)
    deadline = time.monotonic() + START_PATIENCE
    while not holder.try_hold(holder.release):
        if connection := connect(home):
            connection.close()
            return None
        require_same_host(home)
        if time.monotonic() > deadline:
            raise OrcaError("unavailable", f"A process holds {home}/engine.lock but isn't serving.")
        time.sleep(0.02)
    return holder


def attend(holder: "Holder", idle_seconds: float, stopped: threading.Event) -> None:
    """Until the engine is shut down, told to stop, or unused for that long."""

    def stop(*_: object) -> None:
        stopped.set()
        threading.Thread(target=holder.release).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    while not holder.released.wait(min(5, idle_seconds)):
        if (service := holder.service) and service.engine.is_needed():
            service.last_used = time.monotonic()
        idle = service and time.monotonic() - service.last_used > idle_seconds
        if idle or not (holder.home / "engine.lock").exists():
            holder.release()
    holder.await_answers()


def serve(home: Path, variables: dict[str, str]) -> None:
    """Be the engine whenever no Jupyter server is, so that automations never go without one."""
    from jupyter_orca.engine.holder import YIELD_FILE, announcement, ask_to_yield

    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    stopped, waiting = threading.Event(), False
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    with (home / "serve.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OrcaError("refused", f"`serve` is running for {home} already.") from None
        while not stopped.is_set():
            ask_to_yield(home)
            (home / YIELD_FILE).unlink(missing_ok=True)
            if holder := hold(home, variables):
                print(f"Serving {home}. Press Ctrl-C to stop; agents go on running.", flush=True)
                attend(holder, math.inf, stopped)
                if holder.wants_successor:
                    continue
                if not (home / YIELD_FILE).exists():
                    return
                waiting = False
                stopped.wait(HANDOVER_SECONDS)
            elif not waiting and not announcement(home).get("headless"):
                print("A Jupyter server is the engine. Waiting for it to end.", flush=True)
                waiting = True
            stopped.wait(1)


def main(foreground: bool) -> None:
    home = Path(home_folder())
    parent = None if foreground else detach()
    os.chdir("/")
    # Loaded only now, so that the fork is of a small process without threads.
    from jupyter_orca.worktrees.calls import shared_variables

    # We outlive our first caller and serve others, whose git must not get this one's settings.
    given = dict(os.environ)
    kept = shared_variables(given)
    os.environ.clear()
    os.environ.update(kept)
    if parent is None:
        serve(home, given)
    else:
        holder = hold(home, kept)
        if holder:
            log_to_file(home)
        os.write(parent, b"1")
        stopped = threading.Event()
        while holder:
            attend(holder, IDLE_SECONDS, stopped)
            holder = hold(home, kept) if holder.wants_successor and not stopped.is_set() else None


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    try:
        main("--foreground" in sys.argv)
    except ImportError as error:
        sys.exit(f"The engine could not load: {error}")
    except (OrcaError, OSError) as error:
        sys.exit(str(error))
