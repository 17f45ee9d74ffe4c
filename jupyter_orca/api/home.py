"""Where state lives, and how to find the engine that holds it.

The engine's socket carries JSON lines. A client sends one `Request` per connection and reads any
number of `{"progress": text}` lines, then an envelope. A request for `SUBSCRIBE` is answered by a
line per `Event` until either side hangs up.

From a sandbox the same lines go through the agent's request folder. The client makes the named pipe
`NAME.answer` and the file `NAME.request`, and writes NAME, 16 hex digits,
as a line to the pipe `BELL`.
"""

import json
import os
import sys
from typing import Any, NotRequired, TypedDict

from jupyter_orca.api.errors import OrcaError

PROTOCOL = 1
SUBSCRIBE = "subscribe"
# Set in a lane's and a check's processes, where race calls must do nothing.
LANE_VARIABLE = "ORCA_LANE"
# Set in an agent's processes, to its id.
AGENT_VARIABLE = "ORCA_AGENT_ID"
# Set in every terminal. Hooks find their way by it, and `stop` ends the processes that carry it,
# so it must not be passed on to programs that are started on a terminal's behalf.
FOLDER_VARIABLE = "ORCA_TERMINAL_FOLDER"
BELL = "bell"
# A request folder's mode. Another sandbox could write to a pipe in it, if it learnt the name.
UNLISTED = 0o300


class Caller(TypedDict):
    """Who asks. `env` is sent only with operations that start programs, and never stored."""

    cwd: str
    env: NotRequired[dict[str, str]]
    # Without it, the `python` on the caller's PATH is used.
    python: NotRequired[str]
    # It is a page that named no kernel, so `env` and `python` are only its server's.
    borrowed: NotRequired[bool]
    # The terminal of ours that it runs in.
    terminal: NotRequired[str]
    # It acts for an agent that we didn't start.
    outsider: NotRequired[bool]


class Request(TypedDict):
    protocol: int
    operation: str
    args: dict[str, Any]
    caller: Caller
    # If given, progress is also pushed to subscribers under this id.
    call: NotRequired[str]


def home_folder() -> str:
    """`JUPYTER_ORCA_HOME`, or `orca` in Jupyter's data folder (jupyter_core is slow to import)."""
    if home := os.environ.get("JUPYTER_ORCA_HOME"):
        return os.path.realpath(os.path.expanduser(home))
    if not (data := os.environ.get("JUPYTER_DATA_DIR")):
        if sys.platform == "darwin":
            data = "~/Library/Jupyter"
        else:
            data = os.path.join(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "jupyter")
    return os.path.realpath(os.path.expanduser(os.path.join(data, "orca")))


def request_folder(home: str, agent: str) -> str:
    return os.path.join(home, "requests", agent)


def address_file(home: str) -> str:
    return os.path.join(home, "engine.json")


def engine_socket(home: str) -> str | None:
    """The socket that the engine last announced, or None if there is none on this machine.

    If connecting fails, run `python -m jupyter_orca.engine`: it exits 0 once an engine answers,
    and otherwise prints the reason, such as an engine on another host.
    """
    try:
        with open(address_file(home), "rb") as file:
            path: str = json.load(file)["socket"]
        # After a reboot anyone could have made a socket of this name.
        return path if os.stat(path).st_uid == os.getuid() else None
    except FileNotFoundError:
        return None
    except PermissionError as error:
        raise OrcaError(
            "unavailable", f"{error}. Set JUPYTER_ORCA_HOME to a folder of your own."
        ) from error
