"""Work out all that shipping would do, before any of it is done."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.shipping import Exposure, ExposureKind
from jupyter_orca.api.wording import count, listed
from jupyter_orca.git import publishing
from jupyter_orca.git.authoring import staged_tree
from jupyter_orca.git.commits import edited_submodules
from jupyter_orca.git.outgoing import Outgoing, independent, outgoing, present_commits
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.integrations.shipping.destination import Destination
from jupyter_orca.integrations.shipping.inspection import history_exposures
from jupyter_orca.integrations.shipping.own import OwnWork
from jupyter_orca.integrations.shipping.secrets import Secrets
from jupyter_orca.integrations.shipping.selection import Choice, Selection, Selector
from jupyter_orca.integrations.shipping.work import Work
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees


def key_of(exposure: Exposure) -> str:
    return f"{exposure['kind']}:{exposure['path']}"


def secrets_of(call: Call, work: Work) -> Secrets:
    provisions = work.record.provisions
    return Secrets(call.env, Path(provisions.source or work.record.repo), provisions.included)


@dataclass(frozen=True)
class Survey:
    """Without a destination it is of a commit alone."""

    work: Work
    own: OwnWork
    secrets: Secrets
    selection: Selection
    destination: Destination | None
    out: Outgoing
    exposures: list[Exposure]
    # Whether the remote branch has commits that the push would drop.
    diverged: bool
    notes: list[str]

    @property
    def doubts(self) -> list[Exposure]:
        """What needs the user's word: what is published, and work that is newly left out."""
        accepted = set(self.work.link.accepted)
        return [
            exposure
            for exposure in self.exposures
            if exposure["treatment"] == "published"
            or (exposure["treatment"] == "left_out" and key_of(exposure) not in accepted)
        ]

    @property
    def confirmation(self) -> str:
        to = self.destination
        place = to and [to.url, to.branch, to.base, to.tip]
        commits = [commit.id for commit in self.out.commits]
        shown = [place, self.selection.parent, self.selection.tree, commits, self.exposures]
        return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:12]


def _users_commits(work: Work) -> list[str]:
    target = work.git.tip(work.target) if work.target and work.target != work.branch else None
    return list(filter(None, [target, None if work.record.external else work.start]))


def _squash_parent(work: Work, published: set[str]) -> str:
    boundary = outgoing(work.git, work.head, [*published, *_users_commits(work)]).boundary
    if len(parents := independent(work.git, boundary)) != 1:
        raise OrcaError(
            "refused",
            f"The commits of {work.record.name} don't stand on one pushed commit, so they can't "
            "become one. Ship them as they are, or rework them with `git rebase -i`.",
        )
    return parents[0]


def _general(kind: ExposureKind, detail: str, commits: list[str]) -> Exposure:
    return Exposure(kind=kind, path=None, detail=detail, treatment="published", commits=commits)


def _carried_along(work: Work, out: Outgoing, published: set[str]) -> list[Exposure]:
    its_own = outgoing(work.git, work.head, [*published, *_users_commits(work)]).commits
    if not (earlier := [commit for commit in out.commits if commit not in its_own]):
        return []
    subjects = listed((f"“{commit.subject}”" for commit in earlier), 3)
    detail = (
        f"It stands on {count(len(earlier), 'commit')} of {work.target or 'yours'} that you "
        f"haven't pushed: {subjects}"
    )
    return [_general("commits", detail, [commit.id for commit in earlier])]


def _at_the_remote(work: Work, to: Destination, replaces: bool) -> list[Exposure]:
    where = f"{to.branch} on {publishing.without_login(to.remote)}"
    if replaces and to.tip:
        return [_general("remote", f"The commits of {where} are replaced", [to.tip])]
    pull = work.link.pull
    if pull and (pull.state, pull.branch, work.link.remote) == ("open", to.branch, to.remote):
        return []
    upstream = publishing.setting(work.git, f"branch.{work.branch}.merge")
    is_ours = work.link.branch == to.branch or upstream == f"refs/heads/{to.branch}"
    if to.branch == to.base:
        return [_general("remote", f"It goes straight to {where}, without a review", [])]
    if to.tip and to.tip != work.head and not is_ours:
        return [_general("remote", f"It is added to {where}, which exists already", [])]
    return []


def survey(
    call: Call,
    worktrees: Worktrees,
    work: Work,
    choice: Choice,
    to: Destination | None = None,
    force: bool = False,
) -> Survey:
    call.progress("Looking at what would be published")
    git, name = work.git, work.record.name
    if choice.staged and work.replayed:
        raise OrcaError("refused", f"{name} is on no branch. Choose its files with `paths`.")
    now = Snapshot(staged_tree(git)) if choice.staged else work.files(worktrees)
    own, secrets = OwnWork(worktrees.snapshots, work, now), secrets_of(call, work)
    published = to.published if to else set(git.line("rev-parse", "--remotes").split())
    parent = _squash_parent(work, published) if choice.squash else work.head
    selection = Selector(work, own, secrets, choice).select(now, parent)
    notes, exposures = [*work.notes, *selection.notes], selection.exposures
    if work.record.state == "ready" and (edited := edited_submodules(git)):
        notes.append(f"The edits in the submodule {listed(edited)} have to be committed there.")
    if not to:
        return Survey(
            work, own, secrets, selection, None, Outgoing([], []), exposures, False, notes
        )
    out = outgoing(git, parent, published)
    if any(commit.is_snapshot for commit in out.commits):
        raise OrcaError(
            "refused",
            f"The history of {name} has a private snapshot of your files, which is never pushed. "
            "Ship the lane that it started from, or move its commits with `git rebase --onto`.",
        )
    diverged = bool(
        to.tip and not (present_commits(git, [to.tip]) and git.is_ancestor(to.tip, parent))
    )
    exposures = [
        *_at_the_remote(work, to, diverged and force),
        *_carried_along(work, out, published),
        *history_exposures(work, own, secrets, out),
        *exposures,
    ]
    return Survey(work, own, secrets, selection, to, out, exposures, diverged, notes)
