"""How an agent's hooks reach its terminal's event log."""

import json
import shlex
import sys
from itertools import islice
from pathlib import Path
from typing import Any

from jupyter_orca.api.home import FOLDER_VARIABLE
from jupyter_orca.terminals.folder import private
from jupyter_orca.terminals.protocol import Hook, address_file, encode

MAX_STRING = 4000
MAX_ITEMS = 50
MAX_DEPTH = 6

# The agent waits for every hook, so this imports next to nothing. It returns once the host hangs
# up, which puts the event in the log before anything that the agent does next.
_SENDER = """
import _socket, os, sys
path = open(sys.argv[1]).read()
if os.lstat(path).st_uid == os.getuid():
    host = _socket.socket(_socket.AF_UNIX)
    host.settimeout(2)
    host.connect(path)
    host.sendall(sys.argv[2].encode() + sys.stdin.buffer.read())
    host.shutdown(_socket.SHUT_WR)
    while host.recv(4096):
        pass
"""


def hook_command() -> str:
    """A shell command that logs its JSON input. Constant, because Codex trusts hooks by hash."""
    return f'/bin/sh "${FOLDER_VARIABLE}/hook" >/dev/null 2>&1 || true'


def install_hook(home: Path, folder: Path) -> None:
    """Write what `hook_command` runs. It imports nothing of ours, so an upgrade can't break it."""
    request = encode(Hook(folder.name)).decode()
    sender = [sys.executable, "-I", "-S", "-c", _SENDER, str(address_file(home)), request]
    with open(folder / "hook", "w", errors="surrogateescape", opener=private) as script:
        script.write(f"exec {shlex.join(sender)}\n")


def hook_payload(data: bytes) -> dict[str, Any] | None:
    """The part of a hook's input that is worth keeping, or None if it isn't a JSON object."""
    try:
        payload = _shorten(json.loads(data), MAX_DEPTH)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def _shorten(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        # JavaScript cuts strings inside surrogate pairs, and the halves have no UTF-8 form.
        return value[:MAX_STRING].encode(errors="replace").decode()
    if not isinstance(value, list | dict):
        return value
    if depth == 0:
        return None
    if isinstance(value, list):
        return [_shorten(item, depth - 1) for item in value[:MAX_ITEMS]]
    return {
        _shorten(key, depth): _shorten(item, depth - 1)
        for key, item in islice(value.items(), MAX_ITEMS)
        if key != "tool_response"
    }
