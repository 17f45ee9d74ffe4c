"""Which work came from which ticket, and telling the tracker how far it has come."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import get_args

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Progress, Ticket, TicketLink
from jupyter_orca.integrations.services.directory import Services
from jupyter_orca.integrations.services.tracker import Details
from jupyter_orca.integrations.tickets.quoting import branch_for
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.tickets import LinkRecord, TrackingRecord
from jupyter_orca.store.workers import Locks, Workers

ORDER: tuple[Progress | None, ...] = (None, *get_args(Progress))
WORKFLOWS = ("linear", "jira")


def link_view(link: LinkRecord) -> TicketLink:
    return TicketLink(
        id=link.id, work=link.work, ticket=link.ticket, progress=link.reported, problem=link.problem
    )


def _tracking_id(repo: str) -> str:
    return f"tracking_{hashlib.sha256(os.fsencode(repo)).hexdigest()[:16]}"


class Links:
    def __init__(self, home: Path, store: Store) -> None:
        self._home, self._store = home, store
        self._locks, self._workers = Locks(), Workers(self._report_later)
        # Callers' variables hold tokens, so they are kept only until their report is made.
        self._variables: dict[str, Mapping[str, str]] = {}

    def start(self) -> None:
        for link in self._store.links.all():
            work = link.work or self._made_for(link)
            if not (self._store.worktrees.get(work) or self._store.races.get(work)):
                self._store.links.delete(link.id)
            elif self._store.links.update(link.id, work=work).owed and not link.problem:
                self._workers.kick(link.id)

    def _made_for(self, link: LinkRecord) -> str:
        """The work that an earlier engine made for a link, and didn't live to note."""
        made: list[WorktreeRecord | RaceRecord] = [
            *(
                w
                for w in self._store.worktrees.all()
                if w.request and w.name.startswith(link.asked)
            ),
            *(race for race in self._store.races.all() if race.request.prompt == link.prompt),
        ]
        later = (
            each for each in made if each.repo == link.repo and each.created_at >= link.created_at
        )
        return next((each.id for each in later if not self.of(each.id)), "")

    @contextmanager
    def intended(
        self, repo: str, details: Details, prompt: str, asked: str
    ) -> Iterator[LinkRecord]:
        """A link for work that is about to be made. Unless it is bound meanwhile, it goes again."""
        link = LinkRecord(
            id=new_id("link"),
            repo=repo,
            ticket=details.ticket,
            branch=branch_for(details),
            prompt=prompt,
            asked=asked,
            created_at=time.time(),
            owed="started" if self._is_tracked(repo, details.ticket) else None,
        )
        try:
            yield self._store.links.put(link)
        finally:
            if not self._store.links[link.id].work:
                self._store.links.delete(link.id)

    def bind(self, link: LinkRecord, work: str, env: Mapping[str, str]) -> list[str]:
        """Returns a note on what became of the ticket in its tracker."""
        self._store.links.update(link.id, work=work)
        try:
            state = self.report(link.id, env)
        except OrcaError as error:
            return [f"{link.ticket['key']} may not have moved: {error} Then use `ticket report`."]
        return [f"{link.ticket['key']} is now {state}."] if state else []

    def of(self, work: str) -> LinkRecord | None:
        """A lane's is its race's."""
        worktree = self._store.worktrees.get(work)
        ids = (work, worktree and worktree.race)
        return next(
            (link for link in self._store.links.all() if link.work and link.work in ids), None
        )

    def is_tracking(self, repo: str) -> bool:
        return bool(self._store.trackings.get(_tracking_id(repo)))

    def _is_tracked(self, repo: str, ticket: Ticket) -> bool:
        return ticket["service"] in WORKFLOWS and self.is_tracking(repo)

    def track(self, repo: str, on: bool) -> None:
        with self._store.transaction():
            if on:
                self._store.trackings.put(TrackingRecord(id=_tracking_id(repo), repo=repo))
                return
            self._store.trackings.delete(_tracking_id(repo))
            for link in self._store.links.all():
                if link.repo == repo:
                    self._store.links.update(link.id, owed=None, problem=None)

    def advance(self, work: str, progress: Progress, env: Mapping[str, str]) -> None:
        """Each step is reported once, so a ticket that someone has moved back stays there."""
        with self._store.transaction():
            link = self.of(work)
            if not link or ORDER.index(progress) <= ORDER.index(link.progress):
                return
            owed = progress if self._is_tracked(link.repo, link.ticket) else None
            self._store.links.update(link.id, progress=progress, owed=owed, problem=None)
        if owed:
            self._variables[link.id] = env
            self._workers.kick(link.id)

    def report(self, id: str, env: Mapping[str, str]) -> str | None:
        """Tell the tracker what it is owed. It looks first, so a repeat writes nothing twice."""
        with self._locks[id]:
            if not (link := self._store.links[id]).owed:
                return None
            try:
                workflow = Services(self._home, env).workflow(link.ticket)
                state = workflow.set_progress(link.ticket["key"], link.owed)
            except OrcaError as error:
                self._store.links.update(id, problem=error.message)
                raise
            with self._store.transaction():
                owed = self._store.links[id].owed
                self._store.links.update(
                    id,
                    ticket=link.ticket | {"state": state},
                    reported=link.owed,
                    owed=None if owed == link.owed else owed,
                    problem=None,
                )
            return state

    def _report_later(self, id: str) -> None:
        # The failure is in the record, where the panel and `ticket links` show it.
        with suppress(OrcaError):
            self.report(id, self._variables.pop(id, os.environ))
