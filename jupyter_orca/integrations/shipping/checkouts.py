"""A pull request as a worktree. Its files are someone else's until the user says otherwise."""

from collections.abc import Callable
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.pulls import CheckOutPull
from jupyter_orca.git import authoring, linked, publishing
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.differences import differing
from jupyter_orca.integrations.services.forge import Project, Pull
from jupyter_orca.integrations.services.links import parse_link
from jupyter_orca.integrations.shipping.destination import base_remote, no_remote
from jupyter_orca.integrations.shipping.forges import project_of, remote_of
from jupyter_orca.integrations.shipping.tracking import PullTracker
from jupyter_orca.integrations.shipping.work import link_of, note
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.names import checked_name, slug
from jupyter_orca.worktrees.provisions.provisioning import Provisioner

UNTRUSTED = (
    "Its files are someone else's, so it has none of your data or copied files, and no script, "
    "hook or filter runs on them. An agent or a kernel that you start there does run them."
)


def _fork_address(repo: Checkout, remote: str, project: Project, fork: str) -> str:
    """Reached in the same way as the project, by SSH or HTTPS."""
    url = publishing.without_login(publishing.spellings(repo, remote)[0])
    start, found, end = url.rpartition(project.path)
    return f"{start}{fork}{end}" if found else f"https://{project.host}/{fork}.git"


def fetch_head(call: Call, repo: Checkout, remote: str, project: Project, pull: Pull) -> str:
    """The commit that is its head now. No ref holds it: git keeps such a one for two weeks."""
    source = (
        remote if pull.ref or not pull.fork else _fork_address(repo, remote, project, pull.fork)
    )
    name = f"fetched/{new_id('pull')}"
    ref, into = pull.ref or f"refs/heads/{pull.branch}", f"refs/orca/{name}"
    publishing.fetch_ref(repo, source, ref, into, call.env, call.cancelled)
    head = repo.line("rev-parse", into)
    repo.unpin(name)
    return head


def fetch_base(call: Call, repo: Checkout, remote: str, base: str) -> str:
    into = f"refs/remotes/{remote}/{base}"
    publishing.fetch_ref(repo, remote, f"refs/heads/{base}", into, call.env, call.cancelled)
    return repo.line("rev-parse", into)


class Checkouts:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        provisioner: Provisioner,
        tracker: PullTracker,
        editors: Editors,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._creator = creator
        self._provisioner = provisioner
        self._tracker = tracker
        self._editors = editors
        self._locks = Locks()

    def check_out(self, call: Call, op: CheckOutPull) -> tuple[WorktreeRecord, list[str]]:
        repo = self._worktrees.repository(call, op.repo)
        remote, project, number = self._locate(call, repo, op.pull.strip())
        pull = self._tracker.services(call).forge(project).get_pull(number)
        name = checked_name(op.name or f"pr-{number}-{slug(pull.title, 'review')}", "A worktree")
        if not (repo.is_valid_branch(pull.branch) and repo.is_valid_branch(pull.base)):
            raise OrcaError("refused", f"Git can't use the branch names of {pull.url}.")
        with self._locks[pull.url]:
            call.progress(f"Fetching {pull.url}")
            head = fetch_head(call, repo, remote, project, pull)
            if not (fork := repo.merge_base(fetch_base(call, repo, remote, pull.base), head)):
                raise OrcaError("refused", f"{pull.url} has no history in common with its base.")
            if record := self._existing(repo, pull):
                notes = self._update(call, repo, record, (fork, head), op.trust)
                self._tracker.link(call, record.id, project, pull)
            else:
                source = _fork_address(repo, remote, project, pull.fork) if pull.fork else remote

                def link(worktree: str) -> None:
                    note(self._store, worktree, remote=source, branch=pull.branch, fetched=head)
                    self._tracker.link(call, worktree, project, pull)

                target = pull.base if repo.tip(pull.base) else repo.branch()
                record, notes = self._create(call, repo, name, target, (fork, head), op.trust, link)
        return self._store.worktrees[record.id], notes

    def _locate(self, call: Call, repo: Checkout, given: str) -> tuple[str, Project, int]:
        services, link = self._tracker.services(call), parse_link(given)
        if link and link.is_pull and link.project:
            if remote := remote_of(services, repo, link.project):
                return remote, link.project, int(link.key)
            raise OrcaError(
                "not_found",
                f"No remote of {repo.path} is {link.project.url}. Go to a clone of that, or add "
                "it with `git remote add`.",
            )
        digits = given.lstrip("#!")
        if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
            raise OrcaError("invalid_argument", f"{given!r} is no pull request's link or number.")
        if not (names := publishing.remote_names(repo)):
            raise no_remote(repo)
        remote = base_remote(repo, "origin" if "origin" in names else names[0])
        return remote, project_of(services, repo, remote), int(digits)

    def _existing(self, repo: Checkout, pull: Pull) -> WorktreeRecord | None:
        for record in self._worktrees.select(str(repo.path)):
            known = link_of(self._store, record.id).pull
            if known and known.url == pull.url and not record.race and is_intact(record):
                return record
        return None

    def _create(
        self,
        call: Call,
        repo: Checkout,
        name: str,
        target: str | None,
        span: tuple[str, str],
        trust: bool,
        link: Callable[[str], None],
    ) -> tuple[WorktreeRecord, list[str]]:
        fork, head = span
        provisions, notes = Provisions(source=str(repo.path), untrusted=True), [UNTRUSTED]
        if trust:
            provisions, notes = self._provisioner.plan(call, repo, "", None, copies=1)
        record = self._creator.reserve(
            repo, name, base_commit=head if trust else fork, target=target, provisions=provisions
        )
        try:
            checkout = self._creator.build(call, repo, record, repo.path)
            if not trust:
                # Its own files arrive only once git can't be led to run any of them.
                with self._worktrees.lock(repo):
                    authoring.disarm(repo, checkout)
                self._store.worktrees.update(record.id, base_commit=head)
                checkout.run("update-ref", "HEAD", head)
                linked.check_out(checkout, head, call.cancelled)
                self._provisioner.provide(call, self._store.worktrees[record.id], repo.path)
            link(record.id)
            with self._store.transaction():
                # Its diff is from where it left its base.
                record = self._creator.hand_over(
                    self._store.worktrees.update(record.id, base_commit=fork)
                )
        except BaseException:
            self._creator.unmake(self._store.worktrees[record.id])
            raise
        self._provisioner.set_up(call, record)
        return record, notes

    def _update(
        self, call: Call, repo: Checkout, record: WorktreeRecord, span: tuple[str, str], trust: bool
    ) -> list[str]:
        fork, head = span
        git, fetched = self._worktrees.checkout(record), link_of(self._store, record.id).fetched
        here = git.head()
        if git.is_ancestor(head, here):
            if trust and record.provisions.untrusted:
                self._set_trust(repo, record, git, True)
            return [f"{record.name} has this pull request's latest commit already."]
        if here != fetched and not git.is_ancestor(here, head):
            raise OrcaError(
                "conflict",
                f"{record.name} and its pull request each have commits that the other lacks. "
                f"Join them there with `git merge {head[:12]}`.",
            )
        notes = self._editors.save(git.path)
        if fetched:
            # Trust was in the commits that the user had seen.
            self._set_trust(repo, record, git, False)
        options = ("--quiet", "--no-overwrite-ignore", "-B", git.branch() or str(record.branch))
        outcome = git.with_env(call.env).attempt("checkout", *options, head)
        if outcome.code:
            raise OrcaError(
                "conflict",
                f"The new commits touch files with edits in {record.name}. Commit or discard "
                f"those first. Git said:\n{outcome.message}",
            )
        if fetched:
            note(self._store, record.id, fetched=head)
            self._store.worktrees.update(record.id, base_commit=fork)
            self._set_trust(repo, record, git, trust)
        changed = differing(git, here, head)
        self._editors.reload([Path(record.path, path) for path in changed])
        return [f"{record.name} now has the pull request's latest commit.", *notes]

    def _set_trust(
        self, repo: Checkout, record: WorktreeRecord, git: Checkout, trust: bool
    ) -> None:
        with self._worktrees.lock(repo):
            (authoring.rearm if trust else authoring.disarm)(repo, git)
        self._store.worktrees.amend(record.id, "provisions", untrusted=not trust)
