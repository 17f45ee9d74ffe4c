"""What is stored of a worktree's merges and of its removal."""

from msgspec import Struct

from jupyter_orca.git.snapshot import Snapshot


class Merged(Struct, frozen=True):
    """A worktree's files and commit when it was last merged, and the commit that this made."""

    files: Snapshot
    tip: str
    commit: str


class Merges(Struct, frozen=True, kw_only=True):
    last: Merged | None = None

    @property
    def conflicts(self) -> list[str]:
        return []

    @property
    def can_undo(self) -> bool:
        return False


class Removed(Struct, frozen=True, kw_only=True):
    time: float = 0
    head: str | None = None
    branch: str | None = None
