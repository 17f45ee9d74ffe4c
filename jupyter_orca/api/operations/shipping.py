"""Staging, committing and pushing."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import RepoFolder, WorktreeName
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.shipping import Shipment, Shipped, ShippedFile

Paths = Annotated[list[str] | None, "Commit only these files or folders", Flag("path")]
Exclude = Annotated[list[str], "Leave these files or folders uncommitted"]
Include = Annotated[list[str], "Commit these as they are, though they'd be left out or cleaned"]
Staged = Annotated[bool, "Commit only what is staged"]
Squash = Annotated[bool, "Make one clean commit in place of those that aren't pushed yet"]
Message = Annotated[str | None, "The commit's message (default: the first line of the task)"]
DraftMessage = Annotated[bool, "Have the worktree's agent write the commit's message"]
Remote = Annotated[str | None, "The remote to push to (default: git's choice, or origin)"]
Branch = Annotated[str | None, "The branch's name there (default: as it is named here)"]
Base = Annotated[str | None, "The branch it is meant for (default: the one it started from)"]
Force = Annotated[bool, "Replace the remote branch's commits, once you have confirmed that"]
Confirm = Annotated[str | None, "The `confirmation` of the preview that you have read"]


class PreviewShipment(Operation[Shipment], operation="ship.preview", access="execute"):
    """Show what a commit and a push would publish, and what you may not expect among it."""

    worktree: WorktreeName
    paths: Paths = None
    exclude: Exclude = []
    include: Include = []
    staged: Staged = False
    squash: Squash = False
    remote: Remote = None
    branch: Branch = None
    base: Base = None
    force: Force = False
    repo: RepoFolder = None


class StageFiles(Operation[list[ShippedFile]], operation="ship.stage", access="execute"):
    """Stage a worktree's files for `ship commit --staged`, and list what is staged."""

    worktree: WorktreeName
    paths: Annotated[list[str] | None, "Only these files or folders", Flag("path")] = None
    unstage: Annotated[bool, "Unstage them instead. The files stay as they are"] = False
    repo: RepoFolder = None


class DraftCommitMessage(Operation[Text], operation="ship.draft", access="execute"):
    """Have an agent write a message for what would be committed. Nothing is committed."""

    worktree: WorktreeName
    agent: Annotated[str | None, "The agent (default: the worktree's latest)"] = None
    paths: Paths = None
    exclude: Exclude = []
    staged: Staged = False
    squash: Squash = False
    repo: RepoFolder = None


class CommitWorktree(Operation[Shipped], operation="ship.commit", access="execute"):
    """Commit a worktree's work, with your hooks and signing. A lane's becomes a branch."""

    worktree: WorktreeName
    message: Message = None
    draft_message: DraftMessage = False
    paths: Paths = None
    exclude: Exclude = []
    include: Include = []
    staged: Staged = False
    squash: Squash = False
    branch: Annotated[str | None, "For a lane, the branch to make (default: its name)"] = None
    repo: RepoFolder = None


class PushWorktree(Operation[Shipped], operation="ship.push", access="execute"):
    """Commit what is uncommitted in a worktree or lane, and push its branch."""

    worktree: WorktreeName
    message: Message = None
    draft_message: DraftMessage = False
    paths: Paths = None
    exclude: Exclude = []
    include: Include = []
    staged: Staged = False
    squash: Squash = False
    remote: Remote = None
    branch: Branch = None
    base: Base = None
    force: Force = False
    confirm: Confirm = None
    repo: RepoFolder = None
