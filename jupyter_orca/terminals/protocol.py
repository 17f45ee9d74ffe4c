"""How to find the host and talk to it.

The host opens each connection with a `Greeting` line. The client sends one request line and reads
one `Reply` line. After that a `Watch` gets a line per change, and an `Attach` carries frames.

A host keeps running across an upgrade. So that any release can shut it down, the address file, the
greeting and the meaning of SIGTERM never change; any other change raises `PROTOCOL`.
"""

import asyncio
import json
import os
import struct
from enum import IntEnum
from pathlib import Path
from typing import Any

import msgspec

from jupyter_orca.api.errors import ErrorCode, OrcaError

PROTOCOL = 2
MAX_LINE = 32 << 20
MAX_INPUT = 4 << 20


class Greeting(msgspec.Struct):
    protocol: int
    pid: int

    def check(self) -> None:
        if self.protocol != PROTOCOL:
            raise OrcaError(
                "version_mismatch",
                f"The running terminal host is from another version of jupyter-orca (protocol "
                f"{self.protocol}, not {PROTOCOL}). When its agents have finished, run "
                "`jupyter-orca shutdown --terminals`.",
            )


class Spawn(msgspec.Struct, tag=True):
    terminal: str
    argv: list[str]
    cwd: str
    env: dict[str, str]


class Write(msgspec.Struct, tag=True):
    """If the program ends without having read the data, its `Exited` event has the `receipt`.

    Nothing is written if the `step` is that of the last write that had one.
    """

    terminal: str
    data: bytes
    receipt: str = ""
    step: str = ""


class Stop(msgspec.Struct, tag=True):
    """`caller` is the engine's pid, which is spared even if one of these terminals started it."""

    terminals: list[str]
    caller: int


class Running(msgspec.Struct, tag=True):
    pass


class Inspect(msgspec.Struct, tag=True):
    """The result is an `Inspection`, or None if the terminal doesn't run."""

    terminal: str


class Inspection(msgspec.Struct):
    """Whether the program has bracketed paste on, and the folder that it is in."""

    takes_paste: bool
    cwd: str


class Remember(msgspec.Struct, tag=True):
    """An idle host stays for days, not minutes, while it holds a `lasting` value."""

    key: str
    value: dict[str, str]
    lasting: bool = False


class Recall(msgspec.Struct, tag=True):
    key: str


class Watch(msgspec.Struct, tag=True):
    pass


class Attach(msgspec.Struct, tag=True):
    """The result says whether the terminal runs. Frames follow only if it does."""

    terminal: str


class Hook(msgspec.Struct, tag=True):
    """The hook's JSON follows, up to the end of the stream."""

    terminal: str


Request = Spawn | Write | Stop | Running | Inspect | Remember | Recall | Watch | Attach | Hook


class Reply(msgspec.Struct):
    result: Any = None
    error: tuple[ErrorCode, str] | None = None

    def unwrap(self) -> Any:
        if self.error:
            raise OrcaError(*self.error)
        return self.result


def encode(message: Greeting | Request | Reply) -> bytes:
    # Unlike msgspec's, this encoder carries the surrogates of paths that aren't UTF-8.
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


def decode(line: bytes, kind: Any) -> Any:
    if not line.endswith(b"\n"):
        raise ConnectionResetError("the connection was closed")
    return msgspec.convert(json.loads(line), kind)


class Frame(IntEnum):
    """From the host: RESET, OUTPUT and EXIT (a decimal code). To it: INPUT.

    RESIZE (`SIZE`) is what a viewer has room for, and from the host what the terminal now has.
    """

    RESET = 0
    OUTPUT = 1
    EXIT = 2
    INPUT = 3
    RESIZE = 4


SIZE = struct.Struct("!HH")
_HEADER = struct.Struct("!BI")


def frame(kind: Frame, payload: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(payload)) + payload


async def read_frame(reader: asyncio.StreamReader) -> tuple[Frame, bytes]:
    kind, length = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    return Frame(kind), await reader.readexactly(length)


def address_file(home: Path) -> Path:
    return home / "host.address"


def host_socket(home: Path) -> str | None:
    """The socket that the host last announced, or None if there is none on this machine."""
    try:
        path = address_file(home).read_text()
        # After a reboot anyone could have made a socket of this name.
        return path if os.lstat(path).st_uid == os.getuid() else None
    except (FileNotFoundError, PermissionError):
        return None


def ended(terminal: str) -> OrcaError:
    return OrcaError("refused", f"Terminal {terminal} has ended, so it takes no input.")
