"""Tickets, as the engine holds them."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.tickets import FromTicket
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.api.results.tickets import Progress
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.integrations.services.links import PATH, parse_link
from jupyter_orca.integrations.services.tracker import Details
from jupyter_orca.integrations.tickets.desk import Desk
from jupyter_orca.integrations.tickets.links import Links
from jupyter_orca.integrations.tickets.quoting import branch_for, prompt_for, title_for
from jupyter_orca.races.launch.arguments import arguments_digest, digest
from jupyter_orca.races.starting import Starter
from jupyter_orca.store.races import RaceRecord, RaceRequest
from jupyter_orca.store.records import WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Overrides
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import LISTED, Worktrees
from jupyter_orca.worktrees.names import NAME_LIMIT


class Reference(NamedTuple):
    """A ticket, for a pull request's text."""

    key: str
    url: str
    title: str
    # On a forge, it closes the ticket with the merge.
    closing: str


class Tickets:
    def __init__(
        self, store: Store, worktrees: Worktrees, creator: Creator, starter: Starter
    ) -> None:
        self._store, self._worktrees = store, worktrees
        self._creator, self._starter = creator, starter
        self.links = Links(worktrees.home, store)

    def start(self) -> None:
        self.links.start()

    def advance(self, work: str, progress: Progress, env: Mapping[str, str]) -> None:
        """Note how far a worktree or race has come. Any report is made in the background."""
        self.links.advance(work, progress, env)

    def link_of(self, work: str) -> Reference | None:
        if not (link := self.links.of(work)):
            return None
        key, url = link.ticket["key"], link.ticket["url"]
        closes = link.ticket["kind"] == "issue" and link.ticket["service"] in ("github", "gitlab")
        closing = f"Closes {url}" if closes else f"Ticket: [{key}]({url})"
        return Reference(key, url, link.ticket["title"], closing)

    def first_prompt(self, worktree: str) -> str | None:
        """What an agent that is given no prompt gets, if it is the worktree's first."""
        link = self.links.of(worktree)
        return link.prompt if link and not self._store.agents_in(worktree) else None

    def agent_prompt(self, worktree: str, given: str | None) -> str | None:
        """An empty prompt declines the ticket's."""
        if not given and (first := self.first_prompt(worktree)):
            return first if given is None else None
        return given

    def desk(self, call: Call, repo: str | None) -> Desk:
        """`repo` is a folder, or else a forge's OWNER/NAME, whose clone is used if we know one."""
        home = self._worktrees.home
        is_folder = call.path(repo).exists()
        wanted = repo if repo and not is_folder and re.fullmatch(PATH, repo, re.ASCII) else None
        scope = self._worktrees.scope(call, None if wanted else repo)
        here = Desk(home, call, Checkout.at(scope) if scope else None, wanted)
        if wanted and not here.remote_for(wanted):
            clones = {}
            for known in self._store.repositories.all():
                with suppress(OrcaError):
                    if (desk := Desk(home, call, Checkout.at(known.id), wanted)).remote_for(wanted):
                        clones[known.id] = desk
            if len(clones) > 1:
                raise OrcaError(
                    "ambiguous", f"{wanted} has several clones. Give a folder: {listed(clones)}."
                )
            return next(iter(clones.values()), here)
        return here

    def clone_of(self, call: Call, repo: str) -> str:
        """The folder that `repo` means, if it is the OWNER/NAME of a clone that we know."""
        if call.path(repo).exists() or not re.fullmatch(PATH, repo, re.ASCII):
            return repo
        desk = self.desk(call, repo)
        if desk.repo and desk.remote_for(repo):
            return str(desk.repo.path)
        if os.path.realpath(call.cwd / repo) in {
            each.id for each in self._store.repositories.all()
        }:
            return repo  # a folder that has gone
        raise OrcaError(
            "not_a_repository",
            f"{repo} is no folder here, nor the OWNER/NAME of a clone in the panel. Give the "
            "clone's folder, or add it with `repo add`.",
        )

    def create(
        self, call: Call, repo: Checkout, details: Details, op: FromTicket
    ) -> tuple[WorktreeRecord, list[str]]:
        ticket, name = details.ticket, (op.name or branch_for(details)[:NAME_LIMIT]).strip()
        parent = self._worktrees.find(call, op.parent, op.repo) if op.parent else None
        request = CreateWorktree(
            name,
            base=op.base,
            repo=op.repo,
            current_files=op.current_files,
            data=op.data,
            background=op.background,
            host=op.host,
        )
        notes = [f"{ticket['key']} is {ticket['state']} already."] if ticket["closed"] else []
        earlier = {
            link.work for link in self._store.links.all() if link.ticket["url"] == ticket["url"]
        }
        others = self._worktrees.select(str(repo.path), *LISTED)
        notes += [f"{each.name} is for the same ticket." for each in others if each.id in earlier]
        with self.links.intended(
            str(repo.path), details, prompt_for(details, op.prompt), name
        ) as link:
            record, more = self._creator.create(call, request, parent)
            return record, notes + more + self.links.bind(link, record.id, call.env)

    def start_race(
        self,
        call: Call,
        checkout: Checkout,
        request: RaceRequest,
        env: Overrides,
        name: str | None,
        origin: str | None,
    ) -> tuple[RaceRecord, list[str]]:
        """As the starter does, with any ticket that the name or the prompt's start links to."""
        asked = request.prompt
        if name and parse_link(name):
            asked, name = f"{name.strip()}\n{asked}", None
        address, *instructions = asked.split(maxsplit=1) or [""]
        if not parse_link(address := address.rstrip(".,:;")):
            return self._starter.start_or_attach(call, checkout, request, env, name, origin)
        if origin and (same := self._as_started(checkout, asked, request, env, name, origin)):
            return self._starter.start_or_attach(call, checkout, same, env, name, origin)
        repo = self._worktrees.main_checkout(checkout)
        call.progress("Reading the ticket")
        details = Desk(self._worktrees.home, call, repo).get(address)
        prompt = prompt_for(details, "".join(instructions))
        request = replace(request, prompt=prompt, title=title_for(details.ticket))
        with self.links.intended(str(repo.path), details, prompt, asked) as link:
            race, notes = self._starter.start_or_attach(call, checkout, request, env, name, origin)
            if race.created_at >= link.created_at:
                notes += self.links.bind(link, race.id, call.env)
        if details.ticket["kind"] == "pull":
            notes.append("Lanes start from your files. To race on its code, open it as a worktree.")
        return race, notes

    def _as_started(
        self,
        checkout: Checkout,
        asked: str,
        request: RaceRequest,
        env: Overrides,
        name: str | None,
        origin: str,
    ) -> RaceRequest | None:
        """A cell that runs again attaches, though its ticket has changed or is out of reach."""
        for link in self._store.links.all():
            race = self._store.races.get(link.work)
            if race and link.asked == asked and race.checkout == str(checkout.path):
                then = replace(request, prompt=link.prompt, title=race.request.title)
                key = digest(name.strip()) if name else digest(origin, arguments_digest(then, env))
                if key == race.key:
                    return then
        return None

    def inherit(self, source: str, work: str) -> None:
        """Work that carries on from a race, such as another run of it, has the same ticket."""
        if (link := self.links.of(source)) and not self.links.of(work):
            self._store.links.put(replace(link, id=new_id("link"), work=work))
