"""Run a worktree's setup script, tabs and archive script, each in a terminal."""

from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.scripts import require_script
from jupyter_orca.config.trackers import redacted
from jupyter_orca.store.provisions import Script
from jupyter_orca.store.records import TerminalRecord, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.terminals.events import TerminalEvent
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.programs import open_program, users_tokens
from jupyter_orca.worktrees.environment.programs import script_command as script_command
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.sites import Program

ARCHIVE_SECONDS = 120
SHOWN_LINES = 12
SHOWN_CHARACTERS = 600


def require_approved(store: Store, script: Script, repo: str, folder: Path) -> None:
    """Before it runs in `folder`. Without a subject it is the user's own."""
    if script.subject:
        require_script(script.subject, script.text, Path(repo), folder, store.approved(repo))


class Scripts:
    def __init__(self, store: Store, shells: Shells, environments: Environments) -> None:
        self._store = store
        self._shells = shells
        self._environments = environments
        self._locks = Locks()
        # By worktree, until its setup has ended and its tabs are open.
        self._tokens: dict[str, dict[str, str]] = {}
        self._workers = Workers(self._conclude)
        shells.listeners.append(self._on_events)

    def start(self) -> None:
        for record in self._store.worktrees.all():
            if record.provisions.setup == "running":
                self._workers.kick(record.id)

    def set_up(self, call: Call, id: str) -> None:
        """Never raises for the script's sake: a failure is recorded with the worktree."""
        with self._locks[id]:
            record = self._store.worktrees[id]
            script = record.provisions.script
            if script and record.provisions.setup == "failed":
                self._begin_again(record)
            elif record.provisions.setup_terminal or not (script or record.provisions.tabs):
                return
            # A race is set up as its checks are, and a later round on an agent's code.
            self._tokens[id] = {} if record.race else users_tokens(call, record)
            try:
                self._environments.refresh(record, call)
                if script:
                    terminal = new_id("term")
                    self._update(id, setup_terminal=terminal)
                    self._open(record, script, terminal)
                else:
                    self._open_tabs(record)
            except (OrcaError, OSError) as error:
                self._fail(id, f"The setup could not start. {error}")

    def archive(self, call: Call | None, record: WorktreeRecord, script: Script) -> list[str]:
        try:
            require_approved(self._store, script, record.repo, Path(record.path))
            if call:
                call.progress(f"Running the archive script in {record.name}")
                self._environments.refresh(record, call)
            self._environments.variables(record.id)
        except StoreClosed:
            raise
        except OrcaError as error:
            return [f"The archive script was not run. {error}"]
        id = new_id("term")
        self._tokens.pop(record.id, None)
        self._open(record, script, id)
        ended = self._store.wait_for(lambda: not self._store.terminals[id].running, ARCHIVE_SECONDS)
        self._shells.stop(id)
        code = self._store.terminals[id].exit_code
        if ended and code == 0:
            return []
        cause = f"failed with exit code {code}" if ended else f"ran past {ARCHIVE_SECONDS} s"
        raise OrcaError(
            "refused",
            f"The archive script {cause}, so {record.name} was kept. To remove it all the same, "
            f"add `--no-script`.\n{self._last_output(id)}".strip(),
        )

    def _update(self, id: str, **changes: Any) -> None:
        self._store.worktrees.amend(id, "provisions", **changes)

    def _fail(self, id: str, cause: str) -> None:
        cause = redacted(cause.strip(), self._tokens.pop(id, {}))
        self._update(id, setup="failed", setup_failure=cause)

    def _begin_again(self, record: WorktreeRecord) -> None:
        with self._store.transaction():
            self._update(record.id, setup="running", setup_failure="")
            for agent in self._store.agents_in(record.id) if record.race else []:
                # A lane's agent that the failure kept from ever starting gets its turn now.
                if agent.outcome == "failed" and not agent.terminal:
                    self._store.agents.update(agent.id, process="unborn", outcome="idle", detail="")

    def _open(self, record: WorktreeRecord, script: Script, terminal: str) -> None:
        require_approved(self._store, script, record.repo, Path(record.path))
        opened = TerminalRecord(id=terminal, worktree=record.id, title=script.title)
        program, tokens = Program(script=script.text), self._tokens.get(record.id, {})
        open_program(self._shells, self._environments, record, opened, program, tokens)

    def _open_tabs(self, record: WorktreeRecord) -> None:
        shortfalls = list(record.provisions.shortfalls)
        for tab in record.provisions.tabs:
            try:
                self._open(record, tab, new_id("term"))
            except OrcaError as error:
                shortfalls.append(f"The tab {tab.title} was not opened. {error}")
        self._tokens.pop(record.id, None)
        self._update(record.id, tabs=[], shortfalls=shortfalls)

    def _last_output(self, terminal: str) -> str:
        lines = self._shells.host.text(terminal).strip().splitlines()
        return "\n".join(lines[-SHOWN_LINES:])[-SHOWN_CHARACTERS:]

    def _on_events(self, terminal: TerminalRecord, _events: list[TerminalEvent]) -> None:
        record = self._store.worktrees.get(terminal.worktree or "")
        if record and not terminal.running and record.provisions.setup_terminal == terminal.id:
            self._workers.kick(record.id)

    def _conclude(self, id: str) -> None:
        with self._locks[id]:
            record = self._store.worktrees.get(id)
            if not record or record.provisions.setup != "running":
                return
            terminal = self._store.terminals.get(record.provisions.setup_terminal or "")
            if terminal and terminal.running:
                return
            if not terminal or terminal.exit_code is None:
                self._fail(id, "The setup script was cut short. Run `worktree retry`.")
            elif terminal.exit_code:
                self._fail(
                    id,
                    f"The setup script failed with exit code {terminal.exit_code}. Correct the "
                    f"cause and run `worktree retry`.\n{self._last_output(terminal.id)}",
                )
            else:
                if record.state == "ready":
                    self._open_tabs(record)
                self._update(id, setup="done")
