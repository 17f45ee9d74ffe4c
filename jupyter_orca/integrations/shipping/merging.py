"""Merge a pull request, and know afterwards that its branch has nothing left to lose."""

from contextlib import suppress

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.pulls import MergePull
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.outgoing import adds_nothing
from jupyter_orca.integrations.shipping.checkouts import fetch_base, fetch_head
from jupyter_orca.integrations.shipping.forges import remote_of
from jupyter_orca.integrations.shipping.survey import Survey
from jupyter_orca.integrations.shipping.tracking import PullTracker
from jupyter_orca.integrations.shipping.views import label_of
from jupyter_orca.integrations.shipping.work import Work, link_of
from jupyter_orca.store.pulls import Linked
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call

SHORTEST_ID = 7


def _require_seen(work: Work, pull: Linked, given: str | None) -> None:
    seen = (given or work.head).lower()
    if len(seen) < SHORTEST_ID:
        raise OrcaError("invalid_argument", f"`head` needs {SHORTEST_ID} digits or more.")
    if seen.startswith(pull.head) or pull.head.startswith(seen):
        return
    if given:
        cause = f"{label_of(pull)} has moved on to {pull.head[:12]} since you looked. Look again"
    else:
        cause = (
            f"{label_of(pull)} is at {pull.head[:12]}, and {work.record.name} at {seen[:12]}. "
            "Bring them level with `ship push` or `pull checkout`, or give "
            f"`--head {pull.head[:12]}`"
        )
    raise OrcaError("stale", f"Nothing was merged: {cause}.")


def _require_mergeable(pull: Linked, despite_checks: bool) -> None:
    unmet = [c for c in pull.checks if c["state"] in ("failed", "pending") and not despite_checks]
    if pull.state == "closed":
        cause = f"is closed. Reopen it at {pull.url}"
    elif pull.draft:
        cause = f"is a draft. Mark it as ready at {pull.url}"
    elif pull.conflicts:
        cause = f"conflicts with {pull.base}. Merge that into the worktree and push"
    elif unmet:
        states = listed(f"{check['name']} ({check['state']})" for check in unmet)
        cause = f"has checks that haven't passed: {states}. Wait, or give `despite_checks`"
    else:
        return
    raise OrcaError("refused", f"Nothing was merged: {label_of(pull)} {cause}.")


class Merger:
    def __init__(self, store: Store, tracker: PullTracker) -> None:
        self._store = store
        self._tracker = tracker

    def merge(self, call: Call, work: Work, op: MergePull) -> list[str]:
        """Returns notes for the user."""
        pull = self._tracker.current(call, work)
        if pull.state == "merged":
            return ["It was merged already."]
        _require_seen(work, pull, op.head)
        _require_mergeable(pull, op.despite_checks)
        forge = self._tracker.forge(call, pull)
        allowed = forge.conventions().merge_methods
        if not allowed or (method := op.method or allowed[0]) not in allowed:
            raise OrcaError("refused", f"The project allows only: {listed(allowed) or 'nothing'}.")
        call.progress(f"Merging {label_of(pull)}")
        try:
            merged = forge.merge(pull.number, pull.head, method)
        except OrcaError as error:
            # The answer may be all that was lost.
            with suppress(OrcaError):
                if (
                    error.code == "interrupted"
                    and self._tracker.current(call, work).state == "merged"
                ):
                    return []
            raise
        self._tracker.link(call, work.record.id, forge.project, merged)
        return [] if merged.state == "merged" else ["The service has queued the merge."]

    def holds(self, repo: Checkout, record: WorktreeRecord, tip: str) -> bool:
        """Whether a remote has all that the commit brings, though git may see no merge."""
        link = link_of(self._store, record.id)
        pull = link.pull
        if tip == link.fetched or (
            pull and pull.state == "merged" and repo.is_ancestor(tip, pull.head)
        ):
            return True
        base = pull.base if pull else link.base or record.target
        bases = repo.line("for-each-ref", "--format=%(objectname)", f"refs/remotes/*/{base}")
        return any(adds_nothing(repo, tip, commit) for commit in set(bases.split()))

    def require_finished(self, call: Call, found: Survey) -> None:
        """Refuse a clean-up unless all of the worktree's work went in with its pull request."""
        work, name = found.work, found.work.record.name
        known = work.link.pull
        pull = known if known and known.state == "merged" else self._tracker.current(call, work)
        if pull.state != "merged":
            raise OrcaError(
                "refused", f"{label_of(pull)} is {pull.state}. Merge it, or use `worktree remove`."
            )
        if not self.holds(work.repo, work.record, work.head):
            with suppress(OrcaError):
                self._fetch(call, work.repo, pull)
        later = [file["path"] for file in found.selection.files]
        what = [f"edits in {listed(later)}"] * bool(later)
        what += ["commits"] * (not self.holds(work.repo, work.record, work.head))
        if what:
            raise OrcaError(
                "refused",
                f"{name} has {' and '.join(what)} that {label_of(pull)} didn't have, so it was "
                "kept. Ship them as a new pull request, or put it in the trash with "
                "`worktree remove`, from where it can be restored.",
            )

    def _fetch(self, call: Call, repo: Checkout, pull: Linked) -> None:
        """Someone may have added to it, or rebased it, before the merge."""
        forge = self._tracker.forge(call, pull)
        if remote := remote_of(self._tracker.services(call), repo, forge.project):
            fetch_base(call, repo, remote, pull.base)
            fetch_head(call, repo, remote, forge.project, forge.get_pull(pull.number))
