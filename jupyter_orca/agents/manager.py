"""Start agents, give them prompts, resume them and stop them."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents import machine, prompts, status
from jupyter_orca.agents.delivery import deliver, submit
from jupyter_orca.agents.explanations import explain
from jupyter_orca.agents.first_start import FirstStarts
from jupyter_orca.agents.keyboard import Keyboard
from jupyter_orca.agents.launcher import Launcher, with_task
from jupyter_orca.agents.ledger import Ledger
from jupyter_orca.agents.watcher import Watcher
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.records import Record, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.terminals.events import TerminalEvent
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees

CARRY_ON = "Your last turn was cut short. Check what state your work is in, and finish the task."


class Agents:
    def __init__(
        self, store: Store, worktrees: Worktrees, shells: Shells, environments: Environments
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments
        self._ledger = ledger = Ledger(store, shells)
        self._locks = ledger.locks
        self._launcher = Launcher(worktrees.home, ledger, shells, environments)
        self.first_starts = FirstStarts(store)
        self._watcher = Watcher(ledger)
        self._workers = Workers(self._attend)
        self._awaiting_setup: set[str] = set()
        self.keyboard = Keyboard(ledger)
        store.listeners.append(self._on_change)

    def start(self) -> None:
        with self._store.changed:
            for agent in self._store.agents.all():
                # A lane's agent is started by its race; any other lost its caller.
                orphan = agent.process == "unborn" and not (
                    status.awaits_setup(agent) or agent.queued
                )
                if orphan and not self._store.worktrees[agent.worktree].race:
                    self._store.agents.delete(agent.id)
                else:
                    self._on_change(agent)

    def create(self, worktree: str, launch: Launch, task: str = "") -> AgentRecord:
        """`task` is what users see as its task, if that isn't the start of its first prompt."""
        record = AgentRecord(
            id=new_id("agent"),
            worktree=worktree,
            launch=launch,
            started_at=time.time(),
            task=task.strip()[: status.DETAIL_LIMIT],
            absence=self._store.worktrees[worktree].absence,
        )
        return self._store.agents.put(record)

    def run(self, worktree: str, launch: Launch, prompt: str | None) -> AgentRecord:
        """Create and start an agent. One that can't be started leaves no record."""
        with self._store.transaction():
            agent = self.create(worktree, launch, prompt or "")
            if self._store.worktrees[worktree].provisions.setup == "running":
                queue = [prompt] if prompt else []
                return self._ledger.update(agent.id, detail=status.AWAITING_SETUP, queue=queue)
        try:
            return self.launch(agent.id, prompt)
        except BaseException:
            self._store.agents.delete(agent.id)
            raise

    def launch(self, id: str, prompt: str | None, *, queued: bool = False) -> AgentRecord:
        """Start the process of an agent that has none, resuming its conversation if it had one."""
        self.first_starts.await_turn(id)
        with self._locks[id]:
            agent = self._store.agents[id]
            if agent.process == "live" or agent.stopping or agent.held:
                return agent
            try:
                self._launcher.spawn(agent, prompt, queued)
            except (OrcaError, OSError) as error:
                self.fail(id, str(error))
                raise
            return self._store.agents[id]

    def fail(self, id: str, cause: str) -> None:
        self._ledger.fail(id, cause)

    def send(self, call: Call, id: str, text: str) -> AgentRecord:
        with self._locks[id]:
            agent = self._store.agents[id]
            prompt = prompts.checked_prompt(text, agent.launch)
            self._worktrees.checkout(self._store.worktrees[agent.worktree])
            if status.is_stuck_at_limit(agent) and not (agent.held or agent.restarting):
                return self._restart(call, id, prompt)
            with self._store.transaction():
                agent = self._store.agents[id]
                if agent.process != "exited" or agent.queue or agent.held:
                    if agent.process == "live" and not agent.headless:
                        prompts.keys_for(prompt, agent.launch, agent.takes_paste)
                    queued = replace(with_task(agent, prompt), queue=[*agent.queue, prompt])
                    return self._ledger.change(id, lambda _: queued)
            return self._restart(call, id, prompt)

    def resume(self, call: Call, id: str, text: str | None) -> AgentRecord:
        with self._locks[id]:
            agent = self._store.agents[id]
            name = agent.launch.name
            if not status.is_stuck(agent):
                raise OrcaError("refused", f"{name} is running. Send it a prompt instead.")
            if text is None and not status.has_conversation(agent):
                raise OrcaError(
                    "refused",
                    f"{name} has no conversation to resume. Hand its work off, also to the same "
                    "agent, or give it a prompt to start it afresh.",
                )
            unfinished = agent.cut_short or agent.stalled or agent.outcome == "failed"
            text = CARRY_ON if text is None and unfinished else text
            if text is not None and not agent.stalled:
                return self.send(call, id, text)
            self._worktrees.checkout(self._store.worktrees[agent.worktree])
            prompt = None if text is None else prompts.checked_prompt(text, agent.launch)
            return self._restart(call, id, prompt)

    def wait(self, call: Call, id: str, timeout: float | None) -> AgentRecord:
        def at_rest() -> bool:
            agent = self._store.agents[id]
            return status.status_of(agent) not in status.UNDER_WAY and not status.lacks_detail(
                agent
            )

        call.wait(
            self._store.wait_for, at_rest, call.deadline(timeout), "The agent is still working."
        )
        return self._store.agents[id]

    def stop(self, ids: list[str]) -> None:
        terminals = []
        for id in ids:
            with self._locks[id], self._store.transaction():
                agent = self._store.agents[id]
                # A held agent is only between two processes.
                queue = agent.queue if agent.held else []
                agent = self._ledger.update(id, stopping=True, queue=queue, unsent=[], queued=False)
                if agent.process == "unborn":
                    self._ledger.change(id, lambda a: machine.after_exit(a, None, time.time()))
            terminals.append(agent.terminal)
        self._shells.stop_all(list(filter(None, terminals)))

    def end_process(self, id: str) -> None:
        """For a held agent, which is to go on in another."""
        with self._locks[id]:
            terminal = self._store.agents[id].terminal
        self._shells.stop_all([terminal] if terminal else [])

    def stop_where(self, select: Callable[[AgentRecord], bool]) -> None:
        self.stop([agent.id for agent in self._store.agents.all() if select(agent)])

    def venv(self, id: str) -> Path:
        return self._environments.venv(self._store.worktrees[self._store.agents[id].worktree])

    def trail(self, id: str) -> tuple[list[TerminalEvent], str]:
        """The events and the text of the agent's terminal."""
        if not (terminal := self._store.agents[id].terminal):
            return [], ""
        return self._shells.host.events(terminal, 0)[0], self._shells.host.text(terminal)

    def _restart(self, call: Call, id: str, prompt: str | None) -> AgentRecord:
        agent = self._store.agents[id]
        self._environments.refresh(self._store.worktrees[agent.worktree], call)
        # Refuse before anything changes, so that a finished agent doesn't turn `failed`.
        self._launcher.preflight(agent)
        if site := self._worktrees.sites.of(self._store.worktrees[agent.worktree]):
            site.before_prompt()
        with self._store.transaction():
            agent = self._ledger.update(id, stopping=False)
            if unsent := agent.unsent:
                ordered = [prompt, *unsent] if prompt == CARRY_ON else [*unsent, prompt]
                return self._ledger.update(id, queue=list(filter(None, ordered)), unsent=[])
            if agent.process == "live":
                queue = list(filter(None, [prompt, *agent.queue]))
                return self._ledger.update(id, restarting=True, queue=queue)
        return self.launch(id, prompt)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, WorktreeRecord) and record.provisions.setup in ("done", "failed"):
            for id in self._awaiting_setup:
                self._workers.kick(id)
        if not isinstance(record, AgentRecord):
            return
        agent = self._store.agents.get(record.id)
        if waits := agent and status.awaits_setup(agent):
            self._awaiting_setup.add(record.id)
        else:
            self._awaiting_setup.discard(record.id)
        pending = agent and (agent.queue or agent.restarting or status.awaits_enter(agent))
        if agent and (waits or pending or status.lacks_detail(agent)):
            self._workers.kick(agent.id)
        self._watcher.follow(agent or record)

    def _launch_queued(self, id: str) -> None:
        self.first_starts.await_turn(id)
        with self._locks[id], suppress(OrcaError, OSError):
            agent = self._store.agents[id]
            if agent.process != "live" and (agent.queue or status.awaits_setup(agent)):
                self.launch(id, agent.queue[0] if agent.queue else None, queued=True)

    def _attend(self, id: str) -> None:
        if not (agent := self._store.agents.get(id)) or agent.held:
            return
        if status.awaits_setup(agent):
            provisions = self._store.worktrees[agent.worktree].provisions
            if provisions.setup == "failed":
                self.fail(id, provisions.setup_failure)
            elif provisions.setup != "running":
                self._launch_queued(id)
        elif agent.restarting and agent.terminal:
            self._shells.stop(agent.terminal)
        elif status.lacks_detail(agent):
            explain(self._ledger, agent)
        elif agent.queue and agent.process == "exited":
            self._launch_queued(id)
        elif status.awaits_enter(agent):
            submit(self._ledger, agent)
        elif agent.queue and status.takes_prompt(agent):
            if status.is_stuck_at_limit(agent):
                self._ledger.change(id, lambda now: replace(now, restarting=now.process == "live"))
            else:
                deliver(self._ledger, agent)
