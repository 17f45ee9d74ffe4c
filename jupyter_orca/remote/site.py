"""An SSH host as a place where worktrees' programs run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import delete_tree
from jupyter_orca.races.scoring.bench import Cancelled
from jupyter_orca.remote.connection import Connection
from jupyter_orca.remote.mirror.checks import Examination
from jupyter_orca.remote.mirror.errands import Errands
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.remote.mirror.tenders import Parts, Tenders
from jupyter_orca.remote.mirror.tending import is_passing
from jupyter_orca.remote.mirror.terminal import HUNG_UP, Console
from jupyter_orca.remote.outpost.consoles import News
from jupyter_orca.remote.ssh.link import Link
from jupyter_orca.store.hosts import HostRecord
from jupyter_orca.store.provisions import Script
from jupyter_orca.store.races import Verdict
from jupyter_orca.store.records import Absence, TerminalRecord, WorktreeRecord, new_id
from jupyter_orca.store.workers import Workers
from jupyter_orca.terminals.protocol import Inspection
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.elsewhere import ELSEWHERE
from jupyter_orca.worktrees.sites import Check, Program, Site

# News comes each second, so after this long the line is in doubt.
CURRENT_SECONDS = 2.5
PATIENCE_SECONDS = 10
IDLE_SECONDS = 5


class SshSite(Site):
    def __init__(self, host: HostRecord, parts: Parts) -> None:
        self.name = host.name
        self.checks: set[str] = set()
        self._id = host.id
        self._parts = parts
        self._store = store = parts.store
        (folder := parts.worktrees.home / "hosts" / host.id).mkdir(0o700, True, exist_ok=True)
        self.connection = Connection(
            host.id, folder, store, parts.shells.host, self.is_needed, self._tend, self._on_state
        )
        self.far = Far(host.name, self.connection.ask, folder)
        self._tenders = tenders = Tenders(self.far, parts)
        self._errands = Errands(
            self.far, self.connection, store, parts.serve, tenders.refresh, tenders.folder_there
        )
        self._consoles: dict[str, Console] = {}
        self._workers = Workers(self._attend)
        self._programs: set[str] = set()
        self._heard = 0.0
        for terminal in store.terminals.all():
            if terminal.running and terminal.host == host.name:
                self._follow(terminal)

    def is_needed(self) -> bool:
        return bool(self._consoles or self.checks)

    def worktrees(self) -> list[WorktreeRecord]:
        return [r for r in self._parts.worktrees.select(None) if r.host == self.name]

    def holds(self, worktree: str) -> bool:
        """Whether it has a copy of the worktree."""
        return (self.far.folder / f"{worktree}.json").exists()

    def holds_any(self) -> bool:
        return any(self.holds(record.id) for record in self.worktrees())

    def vet(self, call: Call) -> None:
        self._require_ready()
        if not call.agent:
            self.connection.supply(call.env)
        self.connection.require()

    def has_program(self, name: str) -> bool:
        """Without contact we assume so. If it is missing, its terminal will say."""
        with suppress(OrcaError):
            if name not in self._programs and not self.far.consoles.has_program(name):
                return False
            self._programs.add(name)
        return True

    def open(self, terminal: TerminalRecord, program: Program) -> None:
        self._require_ready()
        console = self._follow(terminal)
        (console.folder / ELSEWHERE).write_text(str(self.far.folder))
        if self.connection.problem:
            self._on_state(None, self.connection.problem)
        self._kick(console.worktree)

    def write(self, terminal: str, data: bytes, receipt: str) -> None:
        if (problem := self.connection.problem) or not (console := self._consoles.get(terminal)):
            raise OrcaError("refused", f"Nothing was typed. {problem or 'The terminal has ended.'}")
        queued = console.queue_input(data, receipt)
        self._kick(console.worktree)
        # Callers time their next key from now. If the line breaks, it is typed afterwards.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while queued.exists() and console.is_started and time.monotonic() < deadline:
            time.sleep(0.01)

    def stop(self, terminal: str) -> None:
        """Without contact it returns, and the terminal is stopped when that is back."""
        if not (console := self._consoles.get(terminal)):
            return
        console.note("stop")
        self._kick(console.worktree)
        while terminal in self._consoles and not self.connection.problem:
            if self._store.wait_for(lambda: not self._runs(terminal), 0.5):
                return
        if console.is_unsent and self._runs(terminal):
            self._tenders[console.worktree].end_unstarted(console, HUNG_UP, "It was stopped.")

    def inspect(self, terminal: str) -> Inspection | None:
        console, found = self._consoles.get(terminal), self.far.consoles.inspect(terminal)
        if not (console and found and (accord := self._tenders[console.worktree].mirror.accord)):
            return None
        here = self._store.worktrees[console.worktree].path
        return Inspection(found.takes_paste, found.cwd.replace(accord.path, here, 1))

    def is_current(self, terminal: str) -> bool:
        console = self._consoles.get(terminal)
        if not (console and console.is_started) or console.held_back()[1]:
            return False
        return time.monotonic() - self._heard < CURRENT_SECONDS

    def check(self, check: Check) -> Verdict:
        with self._examining(check) as examination:
            if not (verdict := self.connection.persist(examination.run, check.cancelled)):
                raise Cancelled
            return verdict

    def tear_down_baseline(self, check: Check, script: Script) -> None:
        with self._examining(check) as examination:
            self.connection.require()
            examination.run_script(script)

    def installs(self, worktree: WorktreeRecord) -> tuple[list[str], list[str]]:
        return self.far.folders.installs(worktree.id)

    def refresh(self, worktree: WorktreeRecord) -> None:
        if self.connection.problem:
            self.connection.want()
        elif self.holds(worktree.id):
            with suppress(OrcaError):
                self.connection.require()
            self._tenders.refresh(worktree.id)

    def fetch(self, worktree: WorktreeRecord, cancelled: Callable[[], bool]) -> None:
        if (tender := self._tenders[worktree.id]).mirror.accord:
            self.connection.persist(partial(tender.level, whole=True), cancelled)

    def release(self, worktree: WorktreeRecord) -> None:
        terminals = [id for id, one in self._consoles.copy().items() if one.worktree == worktree.id]
        self._parts.shells.stop_all(terminals)
        if (mirror := self._tenders[worktree.id].mirror).accord:
            try:
                self.connection.require()
                self._parts.shells.stop_all(terminals)
                mirror.release()
            except OrcaError as error:
                if error.code not in ("unreachable", "unauthorized"):
                    raise
                raise OrcaError(
                    "unreachable",
                    f"{worktree.name} was kept, since work may exist only on {self.name}. {error} "
                    f"If it is gone for good: `host remove --name {self.name} --force`.",
                ) from error
        self._forget(worktree.id)

    def abandon(self) -> None:
        """The host is given up. What may still run there counts as lost."""
        self.connection.close()
        for console in self._consoles.copy().values():
            self._parts.shells.read(console.id, lost=True)
        self._consoles.clear()
        self._on_state(None, None)
        delete_tree(self.far.folder)

    def drop_leftovers(self) -> None:
        """The copies that were made only to check lanes which run elsewhere."""
        for file in self.far.folder.glob("wt_*.json"):
            record = self._store.worktrees.get(file.stem)
            if not record or (record.host != self.name and record.state != "ready"):
                self._tenders[file.stem].mirror.drop()
                self._forget(file.stem)

    def _require_ready(self) -> None:
        if (machine := self.connection.host.machine) and machine.stage != "ready":
            raise OrcaError(
                "refused", f"The machine {self.name} takes no work: it is {machine.stage}."
            )

    @contextmanager
    def _examining(self, check: Check) -> Iterator[Examination]:
        worktree = check.lane.id if check.lane else check.race.lanes[0].worktree
        self.checks.add(id := new_id("check"))
        try:
            yield Examination(
                id, check, self.far, self._tenders[worktree].mirror, self._parts.worktrees
            )
        finally:
            self.checks.discard(id)
            with suppress(OrcaError):
                self.far.examiner.drop(id)

    def _runs(self, terminal: str) -> bool:
        return bool((record := self._store.terminals.get(terminal)) and record.running)

    def _follow(self, terminal: TerminalRecord) -> Console:
        folder = self._parts.shells.host.folder(terminal.id)
        console = self._consoles[terminal.id] = Console(
            terminal.id, terminal.worktree or "", folder
        )
        return console

    def _forget(self, id: str) -> None:
        self._tenders.forget(id)
        delete_tree(self.far.folder / f"{id}.staging")
        self._parts.worktrees.sites.mark(id, None)

    def _kick(self, worktree: str) -> None:
        self.connection.want()
        self._workers.kick(worktree)

    def _attend(self, id: str) -> None:
        own = [console for console in self._consoles.copy().values() if console.worktree == id]
        sites = self._parts.worktrees.sites
        try:
            if own and self.connection.link:
                self._tenders[id].attend([console for console in own if self._runs(console.id)])
                sites.mark(id, None)
        except (OrcaError, OSError) as error:
            if not is_passing(error):
                # As when a disk is full. Its turn is not over until its files are here.
                detail = f"Its files could not be exchanged with {self.name}: {error}"
                sites.mark(id, Absence(status="unreachable", detail=detail))
                self._tenders[id].rest(IDLE_SECONDS)
        for console in own:
            if not self._runs(console.id):
                self._consoles.pop(console.id, None)
        if self.connection.link:
            self.connection.wake.set()

    def _tend(self, link: Link) -> None:
        self.connection.wake.clear()
        consoles = self._consoles.copy()
        cursors = {
            id: one.cursor() for id, one in consoles.items() if one.is_started and not one.lost
        }
        if cursors:
            bulletin = self.far.consoles.news(cursors, self._errands.known)
            for id in bulletin.terminals.keys() & cursors.keys():
                self._take(consoles[id], bulletin.terminals[id])
            self._heard = time.monotonic()
            self._errands.take_up(bulletin.letters)
        else:
            self.connection.wake.wait(IDLE_SECONDS)
        for id in {console.worktree for console in consoles.values()}:
            if self._tenders[id].is_due:
                self._workers.kick(id)

    def _take(self, console: Console, news: News) -> None:
        if not self._runs(console.id):
            return
        console.take(news)
        self._tenders[console.worktree].stir()
        end, needs_files = console.held_back()
        if needs_files or console.lost:
            self._workers.kick(console.worktree)
        elif console.tell(end):
            self._parts.shells.read(console.id)

    def _on_state(self, link: Link | None, problem: OrcaError | None) -> None:
        if link:
            self.far.home = link.home
            self.far.examiner.keep_only(sorted(self.checks))
            for id in {console.worktree for console in self._consoles.copy().values()}:
                self._workers.kick(id)
        absence = Absence(status="unreachable", detail=problem.message) if problem else None
        for record in self.worktrees():
            self._parts.worktrees.sites.mark(record.id, absence)
