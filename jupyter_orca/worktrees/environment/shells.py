"""The engine's records of terminals, kept in step with the terminal host's logs."""

import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jupyter_orca.api.results.terminals import Terminal
from jupyter_orca.store.records import TerminalRecord
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.terminals.events import Exited, TerminalEvent
from jupyter_orca.worktrees.environment.elsewhere import ELSEWHERE, PROGRAM
from jupyter_orca.worktrees.environment.switchboard import Switchboard
from jupyter_orca.worktrees.sites import Program

# Gets a terminal's new events, and its record after them, inside the transaction that stores it.
Listener = Callable[[TerminalRecord, list[TerminalEvent]], None]


def terminal_view(record: TerminalRecord) -> Terminal:
    return Terminal(
        id=record.id,
        title=record.title,
        worktree=record.worktree or "",
        running=record.running,
        exit_code=record.exit_code,
    )


class Shells:
    def __init__(self, store: Store, host: Switchboard) -> None:
        self.host = host
        self.listeners: list[Listener] = []
        self._store = store
        self._spawning: set[str] = set()
        self._reading = threading.Lock()

    def start(self) -> None:
        self._catch_up(None)
        self.host.watch(self._catch_up)

    def open(
        self,
        record: TerminalRecord,
        argv: list[str],
        cwd: Path,
        env: dict[str, str],
        on_recorded: Callable[[], object] = lambda: None,
    ) -> TerminalRecord:
        """Record first and spawn after, so that no event arrives for an unknown terminal."""
        self._spawning.add(record.id)
        try:
            with self._store.transaction():
                self._store.terminals.put(record)
                on_recorded()
            try:
                self.host.spawn(record.id, argv, cwd, env | {"PWD": str(cwd)})
            except BaseException:
                self._store.terminals.delete(record.id)
                raise
        finally:
            self._spawning.discard(record.id)
        return record

    def open_elsewhere(
        self,
        record: TerminalRecord,
        host: str,
        program: Program,
        on_recorded: Callable[[], object] = lambda: None,
    ) -> TerminalRecord:
        site, record = self.host.sites.get(host), replace(record, host=host)
        assert site
        if argv := site.relay(record, program):
            return self.open(
                replace(record, host=None, relays=host), argv, Path("/"), {}, on_recorded
            )
        folder = self.host.folder(record.id)
        folder.parent.mkdir(0o700, exist_ok=True)
        folder.mkdir(0o700)
        (folder / ELSEWHERE).touch()
        # With the record, this is all that a later engine needs to see it started.
        (folder / PROGRAM).write_bytes(msgspec.json.encode(program))
        with self._store.transaction():
            self._store.terminals.put(record)
            on_recorded()
        try:
            site.open(record, program)
        except BaseException:
            self.forget(record.id)
            raise
        return record

    def read(self, terminal: str, *, lost: bool = False) -> None:
        """Take up the events that a site has appended. A `lost` terminal ends without a code."""
        self._read(terminal, gone=lost)
        if lost:
            (self.host.folder(terminal) / ELSEWHERE).unlink(missing_ok=True)

    def stop(self, terminal: str) -> None:
        """End its processes, also those that outlived its program."""
        self.host.stop(terminal)
        # One on another machine has ended only once that says so.
        elsewhere = (record := self._store.terminals.get(terminal)) and record.host
        self._read(terminal, gone=not (elsewhere or terminal in self._spawning))

    def stop_all(self, terminals: list[str]) -> None:
        failures: list[Exception] = []

        def stop(terminal: str) -> None:
            try:
                self.stop(terminal)
            except Exception as error:
                failures.append(error)

        threads = [threading.Thread(target=stop, args=[id], daemon=True) for id in terminals]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if failures:
            raise failures[0]

    def of(self, worktree: str | None) -> list[str]:
        return [record.id for record in self._store.terminals.all() if record.worktree == worktree]

    def forget(self, terminal: str) -> None:
        self.host.forget(terminal)
        self._store.terminals.delete(terminal)

    def _catch_up(self, terminal: str | None) -> None:
        try:
            if terminal:
                self._read(terminal, gone=False)
                return
            records = [record for record in self._store.terminals.all() if record.running]
            expected = {record.id for record in records} - self._spawning
            running = self.host.running() | {record.id for record in records if record.host}
            for id in expected | running:
                self._read(id, gone=id not in running)
        except StoreClosed:
            pass

    def _read(self, terminal: str, *, gone: bool) -> None:
        with self._reading:
            record = self._store.terminals.get(terminal)
            if not record or not record.running:
                return
            events, offset = self.host.events(terminal, record.offset)
            code = next((event.code for event in events if isinstance(event, Exited)), None)
            with self._store.transaction():
                if self._store.terminals.get(terminal):
                    record = self._store.terminals.update(
                        terminal, offset=offset, running=code is None and not gone, exit_code=code
                    )
                    for listener in self.listeners:
                        listener(record, events)
