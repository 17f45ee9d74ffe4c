"""Tells whether a socket's other end is in an agent's sandbox.

A sandbox that was given the network can reach our sockets, and what it says of itself counts for
nothing. Claude Code's and Codex's have a PID namespace, which no process can leave.
"""

import os
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from jupyter_orca.api.home import FOLDER_VARIABLE
from jupyter_orca.terminals.folder import terminals_folder

_CREDENTIALS = struct.Struct("3i")


def sandbox_terminal(connection: socket.socket, home: Path) -> str | None:
    """The terminal whose program sandboxed the peer, if one did. Only Linux can tell."""
    if sys.platform != "linux":
        return None
    found = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    pid = _CREDENTIALS.unpack(found)[0]
    if not pid:  # it is outside our own container
        return None
    try:
        if os.readlink(f"/proc/{pid}/ns/pid") == os.readlink("/proc/self/ns/pid"):
            return None
        ancestors = psutil.Process(pid).parents()
    except (OSError, psutil.Error) as error:
        raise ConnectionAbortedError(f"Can't tell who process {pid} is.") from error
    # From the outside in, since the variables of a process inside are the agent's to choose.
    for ancestor in reversed(ancestors):
        with suppress(psutil.Error):
            folder = Path(ancestor.environ().get(FOLDER_VARIABLE, ""))
            if folder.parent == terminals_folder(home):
                return folder.name
    return None
