"""What is stored of the things that a worktree gets besides its checkout."""

from typing import Literal

from msgspec import Struct


class Provisions(Struct, frozen=True, kw_only=True):
    data: list[str] = []
    setup: Literal["running", "done", "failed"] | None = None
    ports: list[int] = []
    # Writable paths that lead to the user's own files.
    links: list[str] = []

    @property
    def left_out(self) -> list[str]:
        """The paths that are ours, and so never part of a snapshot, a diff or a landing."""
        return self.data
