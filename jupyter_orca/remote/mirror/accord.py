"""What a worktree here and its copy on a host agree on, and what they never exchange."""

import json
from pathlib import Path

import msgspec

from jupyter_orca.git.files import write_whole
from jupyter_orca.git.raw import RawStore
from jupyter_orca.remote.listings import Changes, Files
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.copies import walk
from jupyter_orca.worktrees.unfinished import ASIDE


class Accord(msgspec.Struct, frozen=True, kw_only=True):
    """What both sides had when they were last level. `head` is None if commits aren't exchanged."""

    path: str
    repository: str
    head: str | None
    files: Files
    # Of the host's engine. Between two lives, its disk may have been purged or put back.
    life: str
    # An exchange that has begun, of which any part may have been carried out.
    pulling: Changes = {}
    pushing: Changes = {}
    # The flag that is up while git there is in the middle of a merge, a rebase or the like.
    flag: str | None = None

    @classmethod
    def read(cls, file: Path) -> "Accord | None":
        return msgspec.convert(json.loads(file.read_bytes()), cls) if file.exists() else None

    def write(self, file: Path) -> None:
        # The standard encoder, because file names need not be valid Unicode.
        write_whole(file, json.dumps(msgspec.to_builtins(self)).encode())


def apart(record: WorktreeRecord) -> list[str]:
    """Never exchanged. What .worktreeinclude names is often a credential."""
    given = record.provisions
    shared = given.mounts + given.links + given.included
    return [ASIDE, *shared, *given.repointed, *given.withheld]


def shared_data(record: WorktreeRecord, digests: RawStore) -> tuple[Files, dict[str, Path]]:
    """The data that the folder here has only as a mount or link, and where to read each file."""
    provisions, source = record.provisions, Path(record.provisions.source)
    paths = provisions.mounts + [path for path in provisions.links if path in provisions.data]
    files, sources = Files(), {}
    for entry in (entry for path in paths for entry in walk(source / path)):
        name = str(entry.path.relative_to(source))
        if entry.target:
            files[name] = digests.keep_link(entry.target)
            sources[name] = digests.folder / files[name].digest
        elif entry.is_file:
            sources[name] = entry.path.resolve()
            files[name] = digests.identify(sources[name], entry.status)
    return files, sources
