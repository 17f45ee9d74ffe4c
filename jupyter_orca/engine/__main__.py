"""The engine without Jupyter. It yields to the next Jupyter server, and exits when unused.

python -m jupyter_orca.engine [--foreground]
"""

import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import home_folder

IDLE_SECONDS = 15 * 60
START_PATIENCE = 60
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


def main(foreground: bool) -> None:
    home = Path(home_folder())
    parent = None if foreground else detach()
    os.chdir("/")
    # Loaded only now, so that the fork is of a small process without threads.
    from jupyter_orca.engine.holder import Holder, connect, require_same_host
    from jupyter_orca.worktrees.calls import shared_variables

    # We outlive our first caller and serve others, whose git must not get this one's settings.
    kept = shared_variables(dict(os.environ))
    os.environ.clear()
    os.environ.update(kept)
    holder = Holder(home, headless=True)
    deadline = time.monotonic() + START_PATIENCE
    while not holder.try_hold(holder.release):
        if connection := connect(home):
            connection.close()
            if parent is None:
                raise OrcaError("refused", f"An engine already serves {home}.")
            os.write(parent, b"1")
            return
        require_same_host(home)
        if time.monotonic() > deadline:
            raise OrcaError("unavailable", f"A process holds {home}/engine.lock but isn't serving.")
        time.sleep(0.02)
    if parent is None:
        print(f"Serving {home}. Press Ctrl-C to stop; agents go on running.", flush=True)
    else:
        log_to_file(home)
        os.write(parent, b"1")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: threading.Thread(target=holder.release).start())
    while not holder.released.wait(5):
        service = holder.service
        if service and (service.engine.is_busy() or service.engine.events.has_subscribers()):
            service.last_used = time.monotonic()
        idle = service and parent and time.monotonic() - service.last_used > IDLE_SECONDS
        if idle or not (home / "engine.lock").exists():
            holder.release()
    # Let the answer to `shutdown` go out.
    time.sleep(0.05)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    try:
        main("--foreground" in sys.argv)
    except ImportError as error:
        sys.exit(f"The engine could not load. Is git installed and on PATH? {error}")
    except (OrcaError, OSError) as error:
        sys.exit(str(error))
