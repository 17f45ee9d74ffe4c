"""What is stored of a worktree's merges and of its removal."""

from collections.abc import Iterator

from msgspec import Struct

from jupyter_orca.git.snapshot import Snapshot


class HandedOver(Struct, frozen=True, kw_only=True):
    """The worktree has taken in the branch's `files` at `paths`, which are its base from now on."""

    branch: str
    files: Snapshot
    paths: list[str]
    conflicts: list[str]
    renamed: dict[str, str] = {}


class Merged(Struct, frozen=True, kw_only=True):
    """The change from `base` to `files` was written to a branch, with the worktree at `tip`."""

    base: Snapshot
    files: Snapshot
    paths: list[str]
    tip: str
    # What the worktree and the branch had in common then.
    fork: str | None = None
    branch: str
    landing: str
    commit: str | None = None
    is_undo: bool = False
    time: float = 0
    # If it ended hand-overs: the base without them, for files that go back to before those.
    way_back: HandedOver | None = None


class Pending(Struct, frozen=True, kw_only=True):
    """What comes true if this landing is completed."""

    landing: str
    handed: list[HandedOver]
    merged: Merged | None = None
    # It answers conflicts, which must not come up again even if it writes nothing.
    settles: bool = False


class Merges(Struct, frozen=True, kw_only=True):
    done: list[Merged] = []
    handed: list[HandedOver] = []
    pending: Pending | None = None

    @property
    def conflicts(self) -> list[str]:
        return sorted({path for handed in self.handed for path in handed.conflicts})

    @property
    def can_undo(self) -> bool:
        return bool(self.done) and not self.done[-1].is_undo

    def snapshots(self) -> Iterator[Snapshot]:
        for merged in self.done:
            yield from (merged.base, merged.files)
            if merged.way_back:
                yield merged.way_back.files
        yield from (handed.files for handed in self.handed)


class Removed(Struct, frozen=True, kw_only=True):
    """How the worktree was left: its commit and branch, its folder, and git's folder for it."""

    time: float = 0
    archive: bool = False
    head: str | None = None
    branch: str | None = None
    path: str = ""
    admin: str = ""
    had_files: bool = True
    # The children that were given its target, because its branch was deleted.
    orphans: list[str] = []
    slimmed: bool = False
