"""The private folder that holds one terminal's logs. It outlives the terminal and the host."""

import os
import re
from pathlib import Path

from jupyter_orca.api.errors import OrcaError


def terminals_folder(home: Path) -> Path:
    return home / "terminals"


def terminal_folder(home: Path, terminal: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,200}", terminal):
        raise OrcaError(
            "invalid_argument",
            f"{terminal!r} is not a terminal id. Use up to 200 letters, digits, `_` and `-`.",
        )
    return terminals_folder(home) / terminal


def private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags, 0o600)
