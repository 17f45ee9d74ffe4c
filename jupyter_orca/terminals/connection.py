"""A blocking connection to the host, good for one request."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.terminals.protocol import Greeting, Reply, Request, decode, encode, host_socket

# Longer than the slowest request: terminado gives a program 30 seconds to start.
TIMEOUT_SECONDS = 60.0


class Connection:
    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._lines = self._socket.makefile("rb")
        try:
            self._socket.settimeout(TIMEOUT_SECONDS)
            self._socket.connect(path)
            self.greeting: Greeting = decode(self._lines.readline(), Greeting)
        except BaseException:
            self.close()
            raise

    def call(self, request: Request) -> Any:
        """Raises ConnectionError if the host goes away."""
        self.greeting.check()
        try:
            self._socket.sendall(encode(request))
            return decode(self._lines.readline(), Reply).unwrap()
        except TimeoutError as error:
            raise _unresponsive(error) from error

    def lines(self) -> Iterator[str]:
        """What follows the reply, until either side hangs up."""
        self._socket.settimeout(None)
        return (line[:-1].decode() for line in self._lines if line.endswith(b"\n"))

    def hang_up(self) -> None:
        """Ends `lines` from another thread."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._lines.close()
        self._socket.close()


def connect(home: Path) -> Connection | None:
    """None if no host runs."""
    try:
        return Connection(path) if (path := host_socket(home)) else None
    except (ConnectionError, FileNotFoundError):
        return None
    except OSError as error:
        raise _unresponsive(error) from error


def _unresponsive(error: OSError) -> OrcaError:
    return OrcaError(
        "unavailable",
        f"The terminal host doesn't answer ({error}). See host.log in JUPYTER_ORCA_HOME.",
    )
