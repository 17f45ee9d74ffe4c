"""Pull requests on GitHub and Bitbucket, and merge requests on GitLab."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations import shipping
from jupyter_orca.api.operations.common import RepoFolder, WorktreeName
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.pulls import PullDetails, PullMethod, PullRequest, ReviewVerdict
from jupyter_orca.api.results.worktrees import Removal, Worktree

Head = Annotated[
    str | None, "The pull request's commit that you saw (default: the one that the worktree has)"
]


class CreatePull(Operation[PullRequest], operation="pull.create", access="execute"):
    """Commit, push and open a pull request. If the branch has one, it is brought up to date."""

    worktree: WorktreeName
    title: Annotated[str | None, "Its title (default: the ticket's, or the task's first line)"] = (
        None
    )
    body: Annotated[str, "Its description, in Markdown"] = ""
    scoreboard: Annotated[bool, "Add the race's scoreboard to the description"] = False
    draft: Annotated[bool, "Open it as a draft"] = False
    message: shipping.Message = None
    draft_message: shipping.DraftMessage = False
    paths: shipping.Paths = None
    exclude: shipping.Exclude = []
    include: shipping.Include = []
    staged: shipping.Staged = False
    squash: shipping.Squash = False
    remote: shipping.Remote = None
    branch: shipping.Branch = None
    base: shipping.Base = None
    force: shipping.Force = False
    confirm: shipping.Confirm = None
    repo: RepoFolder = None


class CheckOutPull(Operation[Worktree], operation="pull.checkout", access="execute"):
    """Open a pull request as a worktree, or fast-forward the one it has. None of its code runs."""

    pull: Annotated[str, "Its link, or its number"]
    name: Annotated[str | None, "The worktree's name (default: its number and title)"] = None
    trust: Annotated[bool, "Treat its files as your own: give it data, scripts and hooks"] = False
    repo: RepoFolder = None


class ListPulls(Operation[list[PullRequest]], operation="pull.list", access="execute"):
    """List the pull requests of a repository's worktrees, with their checks and reviews."""

    repo: RepoFolder = None


class ShowPull(Operation[PullDetails], operation="pull.show", access="execute"):
    """Show a worktree's pull request. One that was opened elsewhere is found by its branch."""

    worktree: WorktreeName
    repo: RepoFolder = None


class ReadPullLog(Operation[Text], operation="pull.log", access="execute"):
    """Print the end of a check's log."""

    worktree: WorktreeName
    check: Annotated[str | None, "The check's name or id (default: the first that failed)"] = None
    repo: RepoFolder = None


class SendFeedback(Operation[Agent], operation="pull.send", access="execute"):
    """Quote failed checks' logs and unresolved comments to the agent: all, unless you name some."""

    worktree: WorktreeName
    checks: Annotated[
        list[str] | None, "Checks, by name or id; given empty, all that failed", Flag("check")
    ] = None
    comments: Annotated[
        list[str] | None, "Comments, by id; given empty, all unresolved", Flag("comment")
    ] = None
    repo: RepoFolder = None


class SubmitReview(Operation[PullRequest], operation="pull.review", access="execute"):
    """Submit a worktree's draft comments as a review of its pull request."""

    worktree: WorktreeName
    verdict: Annotated[ReviewVerdict, "What the review says of the whole"] = "comment"
    body: Annotated[str, "A summary, in Markdown"] = ""
    again: Annotated[bool, "Submit it though part of it may have arrived before"] = False
    repo: RepoFolder = None


class MergePull(Operation[PullRequest], operation="pull.merge", access="execute"):
    """Merge a worktree's pull request, unless it has commits that you haven't seen."""

    worktree: WorktreeName
    method: Annotated[PullMethod | None, "How (default: the project's usual way)"] = None
    head: Head = None
    despite_checks: Annotated[bool, "Merge though checks have failed or are still running"] = False
    repo: RepoFolder = None


class CleanUpPull(Operation[Removal], operation="pull.clean", access="execute"):
    """Remove a worktree and its branch after the merge, unless it has later work."""

    worktree: WorktreeName
    repo: RepoFolder = None


class WatchPulls(Operation[Nothing], operation="pull.watch", access="execute", internal=True):
    """Someone is looking at these worktrees: renew what is known of their pull requests if due."""

    worktrees: Annotated[list[str], "Their ids"]
