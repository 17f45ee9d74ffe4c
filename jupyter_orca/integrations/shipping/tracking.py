"""Link worktrees to their pull requests, and keep what is known of those current.

Nothing here has a timer: a service is asked only when someone asks us.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.pulls import PullCheck, PullReview
from jupyter_orca.git import publishing
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.integrations.services.directory import Services
from jupyter_orca.integrations.services.forge import Forge, Project, Pull, PullState, PullStatus
from jupyter_orca.integrations.shipping.destination import no_remote, push_remote
from jupyter_orca.integrations.shipping.forges import home_of, route_from
from jupyter_orca.integrations.shipping.work import Work, link_of, note
from jupyter_orca.store.pulls import Linked, PullRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees

FRESH_SECONDS = 15
# After a failure, and between searches for pull requests that were opened elsewhere.
SLOW_SECONDS = 120
SEARCHED_PULLS = 100
SEARCHED_STATES: tuple[PullState, ...] = ("open", "merged")

Listener = Callable[[str, Literal["in_review", "done"], Mapping[str, str]], object]


def _local_branch(record: WorktreeRecord) -> str:
    return record.checked_out or record.branch or ""


def _linked(project: Project, pull: Pull) -> Linked:
    return Linked(
        service=project.service,
        host=project.host,
        project=project.path,
        number=pull.number,
        url=pull.url,
        title=pull.title,
        author=pull.author,
        state=pull.state,
        draft=pull.draft,
        branch=pull.branch,
        base=pull.base,
        head=pull.head,
    )


def _with_status(project: Project, status: PullStatus) -> Linked:
    return replace(
        _linked(project, status.pull),
        checks=[PullCheck(id=c.id, name=c.name, state=c.state, url=c.url) for c in status.checks],
        reviews=[PullReview(author=r.author, verdict=r.verdict) for r in status.reviews],
        comments=status.comments,
        conflicts=status.conflicts,
    )


class PullTracker:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        # Each hears when a worktree's pull request is up for review, and when it is merged.
        self.listeners: list[Listener] = []
        self._store = store
        self._worktrees = worktrees
        self._guard = threading.Lock()
        self._due: dict[str, float] = {}

    def services(self, call: Call) -> Services:
        return Services(self._worktrees.home, call.env)

    def forge(self, call: Call, pull: Linked) -> Forge:
        return self.services(call).forge(home_of(pull))

    def link(self, call: Call, worktree: str, project: Project, pull: Pull) -> PullRecord:
        linked, known = _linked(project, pull), link_of(self._store, worktree).pull
        if known and (known.url, known.head) == (linked.url, linked.head):
            linked = replace(linked, checks=known.checks, reviews=known.reviews)
        return self._keep(call, worktree, linked)

    def _keep(self, call: Call, worktree: str, pull: Linked) -> PullRecord:
        with self._store.transaction():
            before = link_of(self._store, worktree)
            known = before.pull if before.pull and before.pull.url == pull.url else None
            if known and known.state == "merged" != pull.state:
                return before  # an answer from before the merge has arrived late
            link = note(self._store, worktree, pull=pull, problem="", opening=False)
        if not known or (known.state, known.draft) != (pull.state, pull.draft):
            for listener in self.listeners:
                if pull.state == "merged":
                    listener(worktree, "done", call.env)
                elif pull.state == "open" and not pull.draft:
                    listener(worktree, "in_review", call.env)
        return link

    def current(self, call: Call, work: Work) -> Linked:
        """The worktree's pull request as it is now. One that isn't linked is looked for."""
        worktree = work.record.id
        if not work.link.pull or work.link.opening:
            self._search(call, work)
        link = link_of(self._store, worktree)
        if not link.pull:
            raise OrcaError(
                "not_found", f"{work.record.name} has no pull request. Open one with `pull create`."
            )
        self._renew(call, home_of(link.pull), [link])
        if (link := link_of(self._store, worktree)).problem or not link.pull:
            raise OrcaError("not_found", link.problem)
        return link.pull

    def _search(self, call: Call, work: Work) -> None:
        if not (remote := push_remote(work, None)):
            raise no_remote(work.repo)
        route = route_from(self.services(call), work.repo, remote)
        branch = work.link.branch or work.branch
        pulls = route.forge.list_pulls(state=None, branch=branch)
        pushed = publishing.tracked_heads(work.repo, remote).tips.get(branch)
        for pull in sorted(pulls, key=lambda pull: pull.state != "open"):
            if route.is_from(pull, branch) and self._is_of(work.repo, work.record, pull, pushed):
                self._adopt(call, work.record.id, remote, route.forge.project, pull)
                return

    def _is_of(
        self, repo: Checkout, record: WorktreeRecord, pull: Pull, pushed: str | None
    ) -> bool:
        """A colleague's pull request, or an old one, may have a branch of the same name."""
        link, is_open = link_of(self._store, record.id), pull.state == "open"
        if is_open and link.branch == pull.branch:
            return True
        tip = link.replay.commit if link.replay else repo.tip(_local_branch(record))
        theirs = repo.resolve(pull.head) or (pushed if is_open else None)
        if not (tip and theirs and (shared := repo.merge_base(tip, theirs))):
            return False
        if record.external or theirs == record.base_commit:
            return shared == theirs or (is_open and shared == tip)
        return not repo.is_ancestor(shared, record.base_commit)

    def _adopt(self, call: Call, worktree: str, remote: str, project: Project, pull: Pull) -> None:
        note(self._store, worktree, remote=remote, branch=pull.branch)
        self.link(call, worktree, project, pull)

    def refresh(self, call: Call, records: list[WorktreeRecord], *, if_due: bool) -> None:
        """One batch for each project. A failure is kept with the pull requests that it affects."""
        for repo in {record.repo for record in records}:
            here = [record for record in records if record.repo == repo]
            unlinked = [record for record in here if self._lacks_pull(record)]
            if unlinked and (not if_due or self._claim([repo], SLOW_SECONDS)):
                with suppress(OrcaError):  # most repositories are on no service that we know
                    self._discover(call, Checkout.at(repo), unlinked)
        projects = defaultdict(list)
        for link in (link_of(self._store, record.id) for record in records):
            is_live = link.pull and link.pull.state != "merged"
            if link.pull and is_live and (not if_due or self._claim([link.id], FRESH_SECONDS)):
                projects[home_of(link.pull)].append(link)
        for project, links in projects.items():
            with suppress(OrcaError):
                self._renew(call, project, links)

    def _lacks_pull(self, record: WorktreeRecord) -> bool:
        link = link_of(self._store, record.id)
        return not link.pull or link.opening

    def _claim(self, keys: Iterable[str], seconds: float, *, anyway: bool = False) -> bool:
        """So that several open pages cost no more requests than one."""
        with self._guard:
            now, keys = time.monotonic(), list(keys)
            if due := anyway or all(self._due.get(key, 0) <= now for key in keys):
                self._due |= dict.fromkeys(keys, now + seconds)
            return due

    def _discover(self, call: Call, repo: Checkout, records: list[WorktreeRecord]) -> None:
        """Only a branch that was pushed can have one, so others cost no request."""
        for remote in publishing.remote_names(repo):
            pushed = publishing.tracked_heads(repo, remote).tips
            named = {link_of(self._store, r.id).branch or _local_branch(r): r for r in records}
            wanted = {b: r for b, r in named.items() if b in pushed and self._lacks_pull(r)}
            for state in SEARCHED_STATES:
                if not wanted:
                    break
                route = route_from(self.services(call), repo, remote)
                for pull in route.forge.list_pulls(state=state, limit=SEARCHED_PULLS):
                    record = wanted.get(pull.branch) if route.is_from(pull, pull.branch) else None
                    if record and self._is_of(repo, record, pull, pushed[pull.branch]):
                        del wanted[pull.branch]
                        self._adopt(call, record.id, remote, route.forge.project, pull)

    def _renew(self, call: Call, project: Project, links: list[PullRecord]) -> None:
        numbers = {link.worktree: link.pull.number for link in links if link.pull}
        try:
            statuses = self.services(call).forge(project).statuses(sorted(set(numbers.values())))
        except OrcaError as error:
            self._claim((link.id for link in links), SLOW_SECONDS, anyway=True)
            with self._store.transaction():
                for worktree in numbers:
                    note(self._store, worktree, problem=error.message)
            raise
        self._claim((link.id for link in links), FRESH_SECONDS, anyway=True)
        for worktree, number in numbers.items():
            now = link_of(self._store, worktree).pull
            if not now or now.number != number:
                continue
            if status := statuses.get(number):
                self._keep(call, worktree, _with_status(project, status))
            else:
                gone = f"{project.host} no longer shows {now.url}. Check that you can still see it."
                note(self._store, worktree, problem=gone)
