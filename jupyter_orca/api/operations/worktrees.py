"""Operations on worktrees, their diffs and the trash."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import Commit, RepoFolder, WorktreeName
from jupyter_orca.api.results import (
    Diff,
    FileDiff,
    Landing,
    Removal,
    TrashEmptied,
    Worktree,
    WorktreeActivity,
)


class CreateWorktree(Operation[Worktree], operation="worktree.create", access="execute"):
    """Create a worktree on a new branch."""

    name: Annotated[str, "Any text; the folder and the branch are named after it"]
    base: Annotated[str | None, "The branch or commit to start from (default: the current one)"] = (
        None
    )
    parent: Annotated[str | None, "A worktree to start from and merge back into"] = None
    repo: RepoFolder = None


class ListWorktrees(Operation[list[Worktree]], operation="worktree.list", access="read"):
    """List the repository's worktrees, or outside a repository all of them."""

    repo: RepoFolder = None


class WorktreeProcesses(Operation[list[WorktreeActivity]], operation="worktree.ps", access="read"):
    """List worktrees with their agents and change counts."""

    repo: RepoFolder = None


class MergeWorktree(Operation[Landing], operation="worktree.merge", access="execute"):
    """Land a worktree's files, committed or not, on a branch. All or nothing."""

    worktree: WorktreeName
    into: Annotated[str | None, "The branch to land on (default: the one it started from)"] = None
    commit: Commit = True
    repo: RepoFolder = None


class RemoveWorktree(Operation[Removal], operation="worktree.remove", access="write"):
    """Stop a worktree's terminals and move it to the trash."""

    worktree: WorktreeName
    repo: RepoFolder = None


class RestoreWorktree(Operation[Worktree], operation="worktree.restore", access="write"):
    """Bring a worktree back from the trash, with its commits, edits and ignored files."""

    worktree: WorktreeName
    repo: RepoFolder = None


class ListTrash(Operation[list[Worktree]], operation="trash.list", access="read"):
    """List the repository's removed worktrees, or outside a repository all of them."""

    repo: RepoFolder = None


class EmptyTrash(Operation[TrashEmptied], operation="trash.empty", access="write"):
    """Delete the repository's removed worktrees for good."""

    repo: RepoFolder = None


class DiffWorktree(Operation[Diff], operation="diff", access="read"):
    """Show how a worktree's files differ from its base; notebooks by cell."""

    worktree: WorktreeName
    summary: Annotated[bool, "List the files without their patches and cells"] = False
    offset: Annotated[int, "Skip this many files"] = 0
    limit: Annotated[int, "Show at most this many files"] = 200
    repo: RepoFolder = None


class DiffFile(Operation[FileDiff], operation="diff.file", access="read", internal=True):
    """One changed file in full: both texts, or the changed cells with their outputs."""

    worktree: WorktreeName
    path: Annotated[str, "The file's path in the worktree"]
