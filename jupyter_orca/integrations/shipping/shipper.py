"""Preview, commit and push."""

from collections.abc import Callable

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.shipping import Shipment, Shipped, ShippedCommit
from jupyter_orca.git import publishing
from jupyter_orca.git.differences import differing
from jupyter_orca.git.outgoing import outgoing
from jupyter_orca.git.publishing import without_login
from jupyter_orca.integrations.shipping.committing import Committer, files_between
from jupyter_orca.integrations.shipping.inspection import history_exposures
from jupyter_orca.integrations.shipping.rejoining import rejoin
from jupyter_orca.integrations.shipping.survey import Survey, key_of
from jupyter_orca.integrations.shipping.views import label_of
from jupyter_orca.integrations.shipping.wording import exposure_lines
from jupyter_orca.integrations.shipping.work import note
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.untrusted import require_trusted_commit


def _obstacle(found: Survey, force: bool) -> OrcaError | None:
    if not (to := found.destination):
        return None
    if to.failure:
        advice = "Nothing was committed or pushed; `ship commit` works without the remote."
        return OrcaError(to.failure.code, f"{advice} {to.failure}")
    if not found.diverged or force:
        return None
    if found.work.replayed:
        return OrcaError(
            "conflict",
            f"{to.branch} on {without_login(to.remote)} has commits that are not here. Go on "
            "with them in a worktree (`pull checkout`), push under another name with `branch`, "
            "or replace them with `force`.",
        )
    return OrcaError("conflict", publishing.diverged(to.remote, to.branch))


def _after_the_merge(found: Survey) -> list[str]:
    pull = found.work.link.pull
    if not (pull and found.destination and pull.state == "merged"):
        return []
    then = f" If it was squashed, the push first merges {pull.base} in." * (not found.work.replayed)
    return [f"{label_of(pull)} is merged already, so later work needs a new pull request.{then}"]


def shipment_view(found: Survey, force: bool, message: str, title: str) -> Shipment:
    to, obstacle = found.destination, _obstacle(found, force)
    return Shipment(
        worktree=found.work.record.id,
        branch=to.branch if to else found.work.branch,
        remote=without_login(to.remote) if to else None,
        url=to.url if to else None,
        base=to.base if to else None,
        diverged=found.diverged,
        commits=[
            ShippedCommit(id=commit.id, subject=commit.subject, author=commit.author)
            for commit in found.out.commits
        ],
        files=found.selection.files,
        exposures=found.exposures,
        confirmation=found.confirmation,
        needs_confirmation=bool(found.doubts),
        message=message,
        title=title,
        notes=([obstacle.message] if obstacle else []) + _after_the_merge(found) + found.notes,
    )


def _require_confirmation(found: Survey, confirm: str | None) -> None:
    if confirm is not None and confirm != found.confirmation:
        raise OrcaError(
            "stale",
            "Nothing was committed or pushed: the work, the remote or the options have changed "
            "since that preview. Look at it again.",
        )
    if confirm is None and (doubts := found.doubts):
        ways = [f"To go ahead like this, repeat it with `--confirm {found.confirmation}`."]
        if any(each["commits"] and each["kind"] not in ("commits", "remote") for each in doubts):
            ways.append("`--squash` makes one commit without what the commits give away.")
        if any(each["treatment"] == "left_out" for each in doubts):
            ways.append("`--include PATH` ships a file that is left out.")
        lines = [f"- {line}" for line in exposure_lines(doubts)]
        opening = "Nothing was committed or pushed, because you may not expect this:"
        raise OrcaError("refused", "\n".join([opening, *lines, " ".join(ways)]))


class Shipper:
    """`write` gives the commit's message, and is asked only if there is one to make."""

    def __init__(self, store: Store, worktrees: Worktrees, editors: Editors) -> None:
        self._store = store
        self._editors = editors
        self._worktrees = worktrees
        self.committer = Committer(store, worktrees)

    def commit(self, call: Call, found: Survey, write: Callable[[], str]) -> Shipped:
        work, selection = found.work, found.selection
        if not selection.files:
            held = [each for each in found.exposures if each["treatment"] != "published"]
            advice = ["`include` commits a file as it is."] * bool(held)
            lines = [f"{work.record.name} has nothing to commit.", *exposure_lines(held), *advice]
            raise OrcaError("refused", "\n".join(lines))
        if not (message := write()).strip():
            raise OrcaError("invalid_argument", "The commit's message is empty. Say what changed.")
        found.secrets.require_none(message, "The commit's message")
        commit = self.committer.commit(call, work, selection, message)
        return Shipped(
            worktree=work.record.id,
            branch=work.branch,
            head=commit,
            commit=commit,
            files=files_between(work.git, selection.parent, commit),
            remote=None,
            notes=exposure_lines(found.exposures) + found.notes,
        )

    def push(
        self, call: Call, found: Survey, write: Callable[[], str], force: bool, confirm: str | None
    ) -> Shipped:
        work, to = found.work, found.destination
        assert to
        if obstacle := _obstacle(found, force):
            raise obstacle
        require_trusted_commit(self._store, work.repo, work.record)
        _require_confirmation(found, confirm)
        if found.selection.files or found.selection.parent != work.head:
            shipped = self.commit(call, found, write)
            self._require_as_shown(found, shipped["head"])
        elif not (found.out.commits or to.tip or work.link.replay) and work.head == work.start:
            lines = [f"{work.record.name} has no change to ship.", *exposure_lines(found.exposures)]
            raise OrcaError("refused", "\n".join(lines))
        else:
            shipped = Shipped(
                worktree=work.record.id,
                branch=work.branch,
                head=work.head,
                commit=None,
                files=[],
                remote=None,
                notes=exposure_lines(found.exposures) + found.notes,
            )
        head, notes = rejoin(self._store, self._editors, call, work, to.remote, shipped["head"])
        shipped["head"], remote = head, without_login(to.remote)
        shipped["notes"] += notes
        if head == to.tip:
            shipped["notes"].append(f"{remote} had all of it already.")
        else:
            call.progress(f"Pushing to {remote}")
            replacing = to.tip if found.diverged else None
            try:
                publishing.push(
                    work.git, to.remote, head, to.branch, replacing, call.env, call.cancelled
                )
            except OrcaError as error:
                kept = f"The work is committed on {work.branch}, but wasn't pushed."
                raise OrcaError(error.code, f"{kept} {error}") from error
        left_out = [key_of(each) for each in found.exposures if each["treatment"] == "left_out"]
        accepted = sorted({*work.link.accepted, *left_out})
        changes = {"remote": remote, "branch": to.branch, "base": to.base, "accepted": accepted}
        note(self._store, work.record.id, **changes)
        if to.remote in publishing.remote_names(work.git):
            with self._worktrees.lock(work.repo):
                publishing.set_upstream(work.git, work.branch, to.remote, to.branch)
        shipped["remote"], shipped["branch"] = remote, to.branch
        return shipped

    def _require_as_shown(self, found: Survey, commit: str) -> None:
        """A hook may have added to the commit, and an agent may have slipped in its own."""
        work, selection = found.work, found.selection
        made = outgoing(work.git, commit, [selection.parent])
        if len(made.commits) == 1 and not differing(work.git, selection.tree, commit):
            return
        shown = {key_of(each) for each in found.exposures if each["treatment"] == "published"}
        exposures = history_exposures(work, found.own, found.secrets, made)
        if news := [each for each in exposures if key_of(each) not in shown]:
            opening = "It was committed but not pushed, since a hook added what you weren't shown:"
            lines = [f"- {line}" for line in exposure_lines(news)]
            raise OrcaError("stale", "\n".join([opening, *lines, "Look at it again."]))
