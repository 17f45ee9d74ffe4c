"""Where agents' records change: by their terminals' events, or by what we do and see."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from jupyter_orca.agents import machine
from jupyter_orca.agents.status import DETAIL_LIMIT, is_wordless
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import Record, TerminalRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.terminals.events import TerminalEvent
from jupyter_orca.worktrees.environment.shells import Shells


class Ledger:
    def __init__(self, store: Store, shells: Shells) -> None:
        self.store = store
        self.host = shells.host
        # Held while an agent's process is started or typed into.
        self.locks = Locks()
        # When each live agent's terminal last had an event.
        self.heard_at: dict[str, float] = {}
        self._by_terminal: dict[str, str] = {}
        for agent in store.agents.all():
            self._index(agent)
        store.listeners.append(self._index)
        shells.listeners.append(self._on_events)

    def __getitem__(self, id: str) -> AgentRecord:
        return self.store.agents[id]

    def change(self, id: str, change: Callable[[AgentRecord], AgentRecord]) -> AgentRecord:
        with self.store.transaction():
            old = self[id]
            return self.store.agents.put(machine.stamped(old, change(old), time.time()))

    def update(self, id: str, **fields: object) -> AgentRecord:
        return self.change(id, lambda agent: replace(agent, **fields))

    def fail(self, id: str, cause: str) -> None:
        self.change(
            id,
            lambda agent: replace(
                machine.end_turn(agent, "failed", time.time()),
                process="exited",
                terminal=agent.terminal if self.store.terminals.get(agent.terminal or "") else None,
                detail=cause,
                queue=[],
                guess=False,
                rate_limited=False,
                restarting=False,
            ),
        )

    def with_last_line(self, agent: AgentRecord) -> AgentRecord:
        """For a program that reports nothing, its last line of output is the detail."""
        lines = self.host.last_lines(agent.terminal or "") if is_wordless(agent) else []
        return replace(agent, detail=lines[-1][:DETAIL_LIMIT]) if lines else agent

    def _index(self, record: Record) -> None:
        if isinstance(record, AgentRecord) and record.terminal:
            if record.process == "live" and not record.guest:
                self._by_terminal[record.terminal] = record.id
            else:
                self._by_terminal.pop(record.terminal, None)
                self.heard_at.pop(record.id, None)

    def _on_events(self, terminal: TerminalRecord, events: list[TerminalEvent]) -> None:
        agent = self.store.agents.get(self._by_terminal.get(terminal.id, ""))
        if agent is None or agent.process != "live":
            return
        for event in events:
            self.heard_at[agent.id] = event.time
            agent = machine.stamped(agent, machine.after_event(agent, event), event.time)
        if not terminal.running:
            if self.store.worktrees[agent.worktree].state != "ready":
                agent = replace(agent, stopping=True)
            at = events[-1].time if events else time.time()
            ended = machine.after_exit(self.with_last_line(agent), terminal.exit_code, at)
            agent = machine.stamped(agent, ended, at)
        self.store.agents.put(agent)
