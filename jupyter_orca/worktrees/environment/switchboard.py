"""The terminal host's client, for terminals that may run elsewhere. Their logs are always here."""

import hashlib
import shutil
from pathlib import Path

from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.terminals.events import HookEvent, TerminalEvent
from jupyter_orca.terminals.folder import terminal_folder
from jupyter_orca.terminals.protocol import Inspection, ended
from jupyter_orca.worktrees.sites import Site, Sites


def transcript_copy(home: Path, worktree: str, path: str) -> Path:
    """Where a site keeps its copy of an agent's transcript."""
    name = hashlib.sha256(path.encode(errors="replace")).hexdigest()[:16]
    return home / "environments" / worktree / "transcripts" / f"{name}{Path(path).suffix}"


class Switchboard(HostClient):
    def __init__(self, home: Path, store: Store, sites: Sites) -> None:
        super().__init__(home)
        self.sites = sites
        self._store = store

    def folder(self, terminal: str) -> Path:
        return terminal_folder(self._home, terminal)

    def write(self, terminal: str, data: bytes, receipt: str = "", step: str = "") -> None:
        if not self._is_elsewhere(terminal):
            super().write(terminal, data, receipt, step)
        elif site := self._running_at(terminal):
            site.write(terminal, data, receipt)
        else:
            raise ended(terminal)

    def stop(self, terminal: str) -> None:
        if not self._is_elsewhere(terminal):
            record = self._store.terminals.get(terminal)
            if record and record.running and (relayed := self.sites.get(record.relays)):
                relayed.stop(terminal)
            super().stop(terminal)
        elif site := self._running_at(terminal):
            site.stop(terminal)

    def inspect(self, terminal: str) -> Inspection | None:
        if not self._is_elsewhere(terminal):
            return super().inspect(terminal)
        return site.inspect(terminal) if (site := self._running_at(terminal)) else None

    def events(self, terminal: str, offset: int) -> tuple[list[TerminalEvent], int]:
        """A path that another machine names is never read on this one."""
        found, end = super().events(terminal, offset)
        if (record := self._store.terminals.get(terminal)) and record.host:
            for payload in (event.payload for event in found if isinstance(event, HookEvent)):
                if path := payload.get("transcript_path"):
                    copy = transcript_copy(self._home, record.worktree or "", str(path))
                    payload["transcript_path"] = str(copy)
        return found, end

    def is_current(self, terminal: str) -> bool:
        """False while output may have been printed that isn't here."""
        return not (site := self._running_at(terminal)) or site.is_current(terminal)

    def forget(self, terminal: str) -> None:
        if self._is_elsewhere(terminal):
            shutil.rmtree(self.folder(terminal), ignore_errors=True)
        else:
            super().forget(terminal)

    def shutdown(self) -> None:
        for record in self._store.terminals.all():
            if record.host:
                self.stop(record.id)
        super().shutdown()

    def _is_elsewhere(self, terminal: str) -> bool:
        return bool((record := self._store.terminals.get(terminal)) and record.host)

    def _running_at(self, terminal: str) -> Site | None:
        record = self._store.terminals.get(terminal)
        return self.sites.get(record.host) if record and record.running else None
