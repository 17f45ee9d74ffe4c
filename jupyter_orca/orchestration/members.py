"""Who takes part in which run, what each may do there, and where their messages go."""

from collections import defaultdict
from typing import NamedTuple

from jupyter_orca.agents.catalog import canonical
from jupyter_orca.agents.status import status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.records import Record, WorktreeRecord
from jupyter_orca.store.runs import OPEN, DispatchRecord, RunRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees

USER = "user"


class Member(NamedTuple):
    """A caller. The user may act as an agent, and then still has a user's rights."""

    call: Call
    agent: str | None
    terminal: str | None

    @property
    def is_user(self) -> bool:
        return self.call.agent is None


class Address(NamedTuple):
    handle: str
    box: str


def run_address(run: str) -> Address:
    return Address(f"run:{run}", f"run:{run}")


def user_address(run: str) -> Address:
    return Address(USER, f"user:{run}")


def task_address(task: str) -> Address:
    return Address(f"task:{task}", f"task:{task}")


def worker_address(dispatch: DispatchRecord) -> Address:
    return Address(f"dispatch:{dispatch.id}", task_address(dispatch.task).box)


class Members:
    def __init__(self, store: Store, worktrees: Worktrees) -> None:
        self._store = store
        self._worktrees = worktrees
        self._attempts: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for dispatch in store.dispatches.all():
            self._index(dispatch)
        store.listeners.append(self._index)

    def caller(self, call: Call, sender: str | None = None) -> Member:
        own = Member(call, call.agent, call.terminal)
        if not sender:
            return own
        agent = self.agent_at(sender)
        if call.agent and agent != call.agent:
            raise OrcaError("forbidden", f"You are not {sender}, and can't act as another.")
        return Member(call, agent, sender if self._store.terminals.get(sender) else own.terminal)

    def worktree_of(self, member: Member) -> WorktreeRecord | None:
        if agent := self._store.agents.get(member.agent or ""):
            return self._store.worktrees[agent.worktree]
        cwd = member.call.cwd.resolve()
        return next((w for w in self._worktrees.select(None) if cwd.is_relative_to(w.path)), None)

    def attempts_of(self, agent: str | None) -> list[DispatchRecord]:
        """Oldest first, with those that were taken over from it."""
        return self._store.dispatches.select(list(self._attempts.get(agent or "", ())))

    def attempt_of(self, agent: str | None) -> DispatchRecord | None:
        return next((d for d in reversed(self.attempts_of(agent)) if d.agent == agent), None)

    def coordinated_by(self, agent: str | None) -> list[RunRecord]:
        """The one that it chose last comes last."""
        runs = (run for run in self._store.runs.all() if agent and run.coordinator == agent)
        return sorted(runs, key=lambda run: run.coordinated_at)

    def is_listening(self, member: Member) -> bool:
        """An agent's turn may have ended while its command went on waiting in the background."""
        agent = self._store.agents.get(member.call.agent or "")
        at_rest = agent and status_of(agent) in ("done", "idle")
        return not (at_rest or member.call.abandoned())

    def belongs(self, agent: str | None, run: RunRecord) -> bool:
        works = any(dispatch.run == run.id for dispatch in self.attempts_of(agent))
        return works or (agent is not None and run.coordinator == agent)

    def may_see(self, member: Member, run: RunRecord) -> bool:
        return not member.call.sandboxed or self.belongs(member.agent, run)

    def run(
        self, member: Member, given: str | None = None, *, as_worker: bool = False
    ) -> RunRecord:
        """An agent with a task and a run of its own means the latter, unless `as_worker`."""
        if given:
            run = self._store.runs[given.removeprefix("run:")]
            if not self.may_see(member, run):
                raise OrcaError("forbidden", f"You have no part in {run.id}.")
            return run
        attempt = self.attempt_of(member.agent)
        own = [*self.coordinated_by(member.agent)[-1:]]
        if attempt:
            own.insert(
                0 if as_worker and attempt.state in OPEN else 1, self._store.runs[attempt.run]
            )
        if found := next(iter(own), None) or self._current(member):
            return found
        raise OrcaError(
            "not_found",
            "You have no run here. Begin one with `orchestration run-create`, or name one.",
        )

    def run_around(self, member: Member, run: str, given: str | None = None) -> RunRecord:
        """The run of something that was named by its id."""
        if given and given.removeprefix("run:") != run:
            raise OrcaError("invalid_argument", f"That belongs to {run}, not to {given}.")
        return self.run(member, run)

    def managed(self, member: Member, run: RunRecord) -> RunRecord:
        if member.is_user or run.coordinator == member.agent:
            return run
        raise OrcaError(
            "forbidden",
            f"Only the user and the coordinator of {run.id} may do that. Ask them, or begin a run "
            "of your own with `orchestration run-create`.",
        )

    def agent_at(self, handle: str) -> str | None:
        """None if the handle is the person's."""
        store, id = self._store, handle.removeprefix("@").rpartition(":")[2]
        if id == USER:
            return None
        if run := store.runs.get(id):
            return run.coordinator
        if task := store.tasks.get(id):
            id = task.attempts[-1] if task.attempts else id
        if dispatch := store.dispatches.get(id):
            return dispatch.agent
        if store.agents.get(id):
            return id
        if store.terminals.get(id):
            return next((agent.id for agent in store.agents.all() if agent.terminal == id), None)
        raise OrcaError(
            "not_found",
            f"Nobody has the handle {handle!r}. Use run:ID, dispatch:ID, an agent's or a "
            "terminal's id, or user.",
        )

    def address_of(self, agent: str | None, run: RunRecord) -> Address:
        if agent == run.coordinator:
            return run_address(run.id)
        if agent is None:
            return user_address(run.id)
        attempts = [dispatch for dispatch in self.attempts_of(agent) if dispatch.run == run.id]
        return worker_address(attempts[-1]) if attempts else Address(agent, agent)

    def addresses(self, member: Member, run: RunRecord, to: str | None) -> list[Address]:
        store, id = self._store, (to or "").rpartition(":")[2]
        if not to or to.removeprefix("@") == "coordinator":
            return [run_address(run.id)]
        if to.removeprefix("@") == USER:
            return [user_address(run.id)]
        if to.startswith("@"):
            return self._group(member, run, to)
        if other := store.runs.get(id):
            return [run_address(self.run_around(member, other.id, run.id).id)]
        if about := store.dispatches.get(id) or store.tasks.get(id):
            self.run_around(member, about.run, run.id)
            return [
                worker_address(about) if isinstance(about, DispatchRecord) else task_address(id)
            ]
        agent = self.agent_at(to)
        if agent and member.call.sandboxed and not self.belongs(agent, run):
            raise OrcaError("forbidden", f"{to} has no part in {run.id}.")
        return [self.address_of(agent, run)]

    def run_at(self, handle: str | None) -> str | None:
        """The run that a handle is of, if it says."""
        store, id = self._store, (handle or "").rpartition(":")[2]
        about = store.dispatches.get(id) or store.tasks.get(id)
        return about.run if about else id if store.runs.get(id) else None

    def boxes(self, member: Member, run: str | None) -> list[str]:
        if not member.agent:
            mine = self.run(member, run)
            return [user_address(mine.id).box, self.address_of(None, mine).box]
        return self.boxes_of(member.agent, run and self.run(member, run).id)

    def boxes_of(self, agent: str, only: str | None = None) -> list[str]:
        runs = [run.id for run in self.coordinated_by(agent) if only in (None, run.id)]
        tasks = [d for d in self.attempts_of(agent) if only in (None, d.run)]
        boxes = [*(run_address(id).box for id in runs), *(worker_address(d).box for d in tasks)]
        return [agent, *(box for box in boxes if self.reader_of(box) == agent)]

    def reader_of(self, box: str) -> str | None:
        """The agent that takes a box's messages now."""
        store, (kind, _, id) = self._store, box.rpartition(":")
        if run := store.runs.get(id):
            return None if kind == USER else run.coordinator
        if (task := store.tasks.get(id)) and task.attempts:
            attempt = store.dispatches[task.attempts[-1]]
            return None if attempt.state in ("stopped", "abandoned") else attempt.agent
        return None if kind else id

    def _current(self, member: Member) -> RunRecord | None:
        if member.call.sandboxed:
            return None
        runs = sorted(self._store.runs.all(), key=lambda run: (run.used_at, run.created_at))
        repo = self._worktrees.scope(member.call, None)
        runs = [run for run in runs if repo in (None, run.repo)]
        chosen_here = [run for run in runs if member.terminal and run.terminal == member.terminal]
        return next(reversed(chosen_here or runs), None)

    def _group(self, member: Member, run: RunRecord, to: str) -> list[Address]:
        store, name, found = self._store, to[1:], {}
        for dispatch in store.dispatches.of(run.id):
            agent = store.agents.get(dispatch.agent or "")
            present = dispatch.state in OPEN or (agent and agent.process == "live")
            if not present or dispatch.state in ("stopped", "abandoned"):
                continue
            worktree = store.worktrees.get(dispatch.worktree or "")
            groups = ["all", dispatch.launch.name, dispatch.launch.preset]
            groups += ["idle"] if agent and status_of(agent) in ("done", "idle") else []
            groups += [f"worktree:{worktree.id}", f"worktree:{worktree.name}"] if worktree else []
            is_sender = agent and agent.id == member.agent
            if {name, canonical(name)} & set(groups) and not is_sender:
                found[dispatch.agent or dispatch.id] = worker_address(dispatch)
        if not found:
            raise OrcaError("not_found", f"No worker of {run.id} is in the group {to}.")
        return list(found.values())

    def _index(self, record: Record) -> None:
        if isinstance(record, DispatchRecord) and record.agent:
            self._attempts[record.agent][record.id] = None
