"""Operations that create and describe worktrees."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import (
    Data,
    HostName,
    RepoFolder,
    StepKey,
    Timeout,
    WorktreeName,
)
from jupyter_orca.api.results.worktrees import Worktree


class CreateWorktree(Operation[Worktree], operation="worktree.create", access="execute"):
    """Create a worktree on a new branch."""

    name: Annotated[str, "Any text or a ticket's link; the folder and branch are named after it"]
    base: Annotated[str | None, "The branch or commit to start from (default: the current one)"] = (
        None
    )
    parent: Annotated[str | None, "A worktree to start from and merge back into"] = None
    repo: RepoFolder = None
    current_files: Annotated[bool, "Start from the files as they are, uncommitted ones too"] = False
    data: Data = None
    background: Annotated[bool, "Return at once, while it is still being created"] = False
    host: HostName = None
    key: StepKey = None


class WaitForWorktree(Operation[Worktree], operation="worktree.wait", access="read"):
    """Wait until a worktree's creation and its setup script have ended."""

    worktree: WorktreeName
    timeout: Timeout = None
    repo: RepoFolder = None


class CancelWorktree(Operation[Worktree], operation="worktree.cancel", access="write"):
    """Give up a creation that is under way or has failed. Nothing of it is left."""

    worktree: WorktreeName
    repo: RepoFolder = None


class RetryWorktree(Operation[Worktree], operation="worktree.retry", access="execute"):
    """Try a failed creation, or a failed setup script, again in the background."""

    worktree: WorktreeName
    repo: RepoFolder = None


class SetWorktree(Operation[Worktree], operation="worktree.set", access="write"):
    """Rename, pin, comment on or nest a worktree. Its folder and branch stay as they are."""

    worktree: WorktreeName
    name: Annotated[str | None, "A new name"] = None
    comment: Annotated[str | None, "A note to show with it; empty removes it"] = None
    pinned: Annotated[bool | None, "Whether it is listed first"] = None
    parent: Annotated[str | None, "The worktree to list it under; empty removes that"] = None
    repo: RepoFolder = None
