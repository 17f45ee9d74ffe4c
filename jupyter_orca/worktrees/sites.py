"""Where a worktree's programs run, if not on this machine.

Every worktree has an ordinary folder here, and every terminal its logs. A site runs the programs
elsewhere and keeps both up to date, so that status, scoring, review and landing see no difference.
"""

import dataclasses
import os
from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.store.agents import Launch
from jupyter_orca.store.provisions import Provisions, Script
from jupyter_orca.store.races import RaceRecord, RaceRequest, Verdict
from jupyter_orca.store.records import Absence, TerminalRecord, WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.protocol import Inspection
from jupyter_orca.worktrees.calls import Call

# As a `host`, it names this machine.
LOCAL = "local"
MOST_NOTES = 10


class AgentStart(Struct, frozen=True, kw_only=True):
    """`prompt` is for its command line. Without one, prompts are typed into it later."""

    id: str
    launch: Launch
    prompt: str | None
    session: str
    resume: bool
    # Its race uses a cluster, whose workers may be on this machine.
    beside_dask: bool = False


class Program(Struct, frozen=True, kw_only=True):
    """An agent, a setup or archive script, a shell command, or with none of them a shell."""

    agent: AgentStart | None = None
    script: str | None = None
    command: str | None = None


@dataclasses.dataclass(frozen=True)
class Check:
    """A scoring of a lane's files, or without a lane of the baseline's."""

    race: RaceRecord
    lane: WorktreeRecord | None
    files: Snapshot
    # The race's `env`, as the user gave it. The caller's own variables stay here.
    overrides: dict[str, str | None]
    cancelled: Callable[[], bool]
    slot: int
    holdout: bool


class Site(ABC):
    """Loss of contact is never an end: a site reports it with `Sites.mark`, and carries on."""

    # Without terminals of its own, it runs agents headless through `relay`, and a shell opens here.
    interactive = True

    def vet(self, call: Call) -> None:  # noqa: B027
        """Before anything is made for it. Raises if it can take no work."""

    def vet_race(
        self, request: RaceRequest, provisions: Provisions, launches: list[Launch]
    ) -> list[str]:
        """Raises if it can't run the race with these agents. Returns notes for the user."""
        return []

    def before_prompt(self) -> None:  # noqa: B027
        """Raises to leave a finished agent as it is."""

    def relay(self, terminal: TerminalRecord, program: Program) -> list[str] | None:
        """In place of `open`, a command that stands in for the program in a terminal here.

        `stop` is then called before that terminal is ended.
        """
        return None

    def has_program(self, name: str) -> bool:
        return True

    @abstractmethod
    def open(self, terminal: TerminalRecord, program: Program) -> None:
        """Have the program run in the terminal's worktree, on that folder's files as they are here.

        It returns at once. The site appends the output and events to the terminal's folder, and
        calls `Shells.read` after new events. Before an event that ends a turn, and before
        `Exited`, it writes the program's changes to the worktree here.
        """

    @abstractmethod
    def write(self, terminal: str, data: bytes, receipt: str) -> None:
        """Raises `refused` if the program takes no input now; its prompt then stays queued."""

    @abstractmethod
    def stop(self, terminal: str) -> None:
        """End its processes, and return once its `Exited` event is here."""

    @abstractmethod
    def check(self, check: Check) -> Verdict:
        """As `Checks.run`, with the logs and plots written to the race's folder here."""

    def inspect(self, terminal: str) -> Inspection | None:
        return None

    def is_current(self, terminal: str) -> bool:
        """Whether its screen here may be read for signs of a dialog, an end or a stall."""
        return False

    def refresh(self, worktree: WorktreeRecord) -> None:  # noqa: B027
        """Before a user's operation on it: exchange the latest edits, if that is possible now."""

    def fetch(self, worktree: WorktreeRecord, cancelled: Callable[[], bool]) -> None:  # noqa: B027
        """Before it is scored: wait until all its files are here, or until `cancelled`."""

    def installs(self, worktree: WorktreeRecord) -> tuple[list[str], list[str]]:
        """The packages that were installed for it, and the commands that install them."""
        return [], []

    def tear_down_baseline(self, check: Check, script: Script) -> None:  # noqa: B027
        """Run the approved archive script in a copy of the base, with the baseline's variables."""

    def is_out_of_reach(self, worktree: WorktreeRecord) -> bool:
        """Whether to stop its agent now would give up the work of a turn."""
        return False

    def release(self, worktree: WorktreeRecord) -> None:  # noqa: B027
        """Before its removal: end its programs and fetch what exists only there, or raise."""


@dataclasses.dataclass(frozen=True)
class _CallAt(Call):
    site: Site | None = None

    def which(self, program: str) -> str | None:
        assert self.site
        # A path here may be the repository's own script, which travels with it.
        own = "/" in program and os.path.dirname(program) != os.path.dirname(self.python)
        found = (own and super().which(program)) or self.site.has_program(program)
        return program if found else None


class Sites:
    def __init__(self, store: Store) -> None:
        # Each gives the site of a name, if that is one of its kind. They must not block.
        self.finders: list[Callable[[str], Site | None]] = []
        self._store = store

    def get(self, host: str | None) -> Site | None:
        """None is this machine."""
        if host is None or host == LOCAL:
            return None
        if site := next(filter(None, (find(host) for find in self.finders)), None):
            return site
        raise OrcaError(
            "not_found",
            f"There is no host {host!r}. `jupyter-orca host list` shows yours, and "
            "`host add` sets one up. `worktree move` gives a worktree another.",
        )

    def admit(self, call: Call, host: str | None) -> str | None:
        """A `host` argument as it is stored, once that place is known to take work."""
        caller = self._store.agents.get(call.agent or "")
        # What an agent starts runs where the agent does.
        own = self._store.worktrees[caller.worktree].host if caller else None
        if (host := None if host == LOCAL else host or own) != own:
            call.refuse_agents("send work to another machine")
        if site := self.get(host):
            site.vet(call)
        return host

    def admit_for_later(self, call: Call, host: str | None) -> str | None:
        """For worktrees that are yet to be made. A wish for this machine is kept as one."""
        return self.admit(call, host) or (LOCAL if host == LOCAL else None)

    def seen_from(self, call: Call, host: str | None) -> Call:
        """For `Catalog.launch`: the call, with its programs looked for on that host."""
        if not (site := self.get(host)):
            return call
        fields = {field.name: getattr(call, field.name) for field in dataclasses.fields(Call)}
        fields["given_python"] = call.python
        return _CallAt(**fields, site=site)

    def of(self, worktree: WorktreeRecord) -> Site | None:
        """None also once its host was removed: the files here are then all that there is."""
        found = (find(worktree.host) for find in self.finders if worktree.host)
        return next(filter(None, found), None)

    def is_headless(self, worktree: WorktreeRecord) -> bool:
        return bool((site := self.of(worktree)) and not site.interactive)

    def refresh(self, worktree: WorktreeRecord) -> None:
        if worktree.state == "ready" and (site := self.of(worktree)):
            site.refresh(worktree)

    def fetch(self, worktree: WorktreeRecord, cancelled: Callable[[], bool]) -> None:
        if site := self.of(worktree):
            site.fetch(worktree, cancelled)

    def release(self, worktree: WorktreeRecord) -> None:
        if site := self.of(worktree):
            site.release(worktree)

    def is_out_of_reach(self, worktree: WorktreeRecord) -> bool:
        return bool((site := self.of(worktree)) and site.is_out_of_reach(worktree))

    def for_check(self, race: RaceRecord, lane: WorktreeRecord | None) -> Site | None:
        """The baseline is scored where the first lane is."""
        return self.get(race.request.check_host or (lane.host if lane else race.lanes[0].host))

    def note(self, worktree: str, note: str) -> None:
        with self._store.transaction():
            provisions = self._store.worktrees[worktree].provisions
            if note not in provisions.shortfalls:
                notes = [*provisions.shortfalls, note][-MOST_NOTES:]
                noted = replace(provisions, shortfalls=notes)
                self._store.worktrees.update(worktree, provisions=noted)

    def mark(self, worktree: str, absence: Absence | None) -> None:
        """Show why nothing is heard of a worktree and its agents, or with None that it is again."""
        store = self._store
        with store.transaction():
            if (record := store.worktrees.get(worktree)) and record.absence != absence:
                store.worktrees.update(worktree, absence=absence)
                for agent in store.agents_in(worktree):
                    store.agents.update(agent.id, absence=absence)
