"""Carry files between machines by content, many small ones at once and large ones in parts."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import read_file
from jupyter_orca.git.raw import RawStore, blob_id

BATCH_BYTES = 4 << 20
BATCH_FILES = 2000

# A digest, and the path of a file that should have it.
Source = tuple[str, str]


class Part(Struct, array_like=True):
    digest: str
    offset: int
    data: bytes
    last: bool


def read_parts(sources: Iterable[Source], offset: int) -> list[Part]:
    """One batch. `offset` is into the first file; one that has vanished ends at once."""
    parts, room = [], BATCH_BYTES
    for digest, path in sources:
        data = b""
        with suppress(OSError):
            if os.path.islink(path):
                data = read_file(Path(path))
            else:
                with open(path, "rb") as file:
                    file.seek(offset)
                    data = file.read(room)
        last = len(data) < room or os.path.islink(path)
        parts.append(Part(digest, offset, data, last))
        if (room := room - len(data)) <= 0:
            break
        offset = 0
    return parts


def keep_parts(blobs: RawStore, parts: list[Part]) -> None:
    """A file that changed while it was read is dropped: the next listing has its new version."""
    for part in parts:
        draft = _place(blobs, part.digest).with_suffix(".part")
        with draft.open("ab" if part.offset else "wb") as file:
            file.write(part.data)
        if part.last and blob_id(draft) == part.digest:
            draft.replace(blobs.folder / part.digest)
        elif part.last:
            draft.unlink()


def lacking(blobs: RawStore, digests: Iterable[str]) -> list[str]:
    missing = []
    for digest in digests:
        try:
            os.utime(_place(blobs, digest))  # so that no sweep takes it meanwhile
        except FileNotFoundError:
            missing.append(digest)
    return missing


def carry(
    wanted: Mapping[str, str],
    read: Callable[[list[Source], int], list[Part]],
    keep: Callable[[list[Part]], None],
) -> None:
    sources, start, offset = list(wanted.items()), 0, 0
    while start < len(sources):
        parts = read(sources[start : start + BATCH_FILES], offset)
        keep(parts)
        start += sum(part.last for part in parts)
        offset = 0 if parts[-1].last else parts[-1].offset + len(parts[-1].data)


def _place(blobs: RawStore, digest: str) -> Path:
    if not re.fullmatch("[0-9a-f]{40}", digest):
        raise OrcaError("invalid_argument", f"{digest[:50]!r} is not a file's digest.")
    return blobs.folder / digest
