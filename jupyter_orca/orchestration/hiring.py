"""Decide who works on a task and where. What can be refused is, before anything is recorded."""

from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.status import status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.workers import WorkerStart
from jupyter_orca.api.wording import cut
from jupyter_orca.config.settings import Settings
from jupyter_orca.orchestration.graph import inputs_digest
from jupyter_orca.orchestration.inputs import LINE_LIMIT, Voucher, bounded
from jupyter_orca.orchestration.members import Member, Members
from jupyter_orca.orchestration.origins import Origins
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.runs import OPEN, DispatchRecord, Placement, RunRecord, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.names import checked_name
from jupyter_orca.worktrees.sites import LOCAL

NEW = (None, "new-child", "new-top-level")
NAME_WIDTH = 60


class Hiring:
    def __init__(
        self, store: Store, worktrees: Worktrees, members: Members, origins: Origins
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._members = members
        self._origins = origins

    def as_asked(self, member: Member, voucher: Voucher, op: WorkerStart) -> DispatchRecord:
        task, call = self._store.tasks[op.task], member.call
        run, origin = self._store.runs[task.run], self._origins.of(call)
        if op.repo and self._worktrees.scope(call, op.repo) != run.repo:
            raise OrcaError("invalid_argument", f"The workers of {run.id} work in {run.repo}.")
        is_new = op.worktree in NEW and not op.terminal
        for_new = op.name, op.display_name, op.base_branch, op.comment, op.setup, op.host, op.on
        if not is_new and any(for_new):
            raise OrcaError(
                "invalid_argument",
                "`name`, `base_branch`, `comment`, `setup` and `host` are for a new worktree only.",
            )
        worktree: WorktreeRecord | None
        if op.terminal:
            if any((op.agent, op.model, op.effort, op.trust)):
                raise OrcaError("invalid_argument", "The agent in a `terminal` stays as it is.")
            agent = self._borrowable(member, run, op.terminal)
            worktree = self._usable(run, self._store.worktrees[agent.worktree])
            if op.worktree and self._existing(member, run, op.worktree).id != worktree.id:
                raise OrcaError("invalid_argument", f"{op.terminal} is in {worktree.name}.")
            launch, placement, taken = agent.launch, None, agent.id
        else:
            worktree = None if is_new else self._existing(member, run, op.worktree or "")
            placement = self._placement(member, run, task, op) if is_new else None
            own = not op.agent or op.agent == task.agent
            launch = self._origins.launch(
                origin,
                run,
                op.agent or task.agent or next(iter(run.agents), None),
                model=op.model or (task.model if own else None),
                effort=op.effort or (task.effort if own else None),
                trust=op.trust,
                host=place.host if (place := placement or worktree) else None,
            )
            if worktree and call.sandboxed:
                self._require_same_sandbox(member, run, worktree, launch)
            taken = None
        dispatch = DispatchRecord(
            **voucher.stamp(),
            run=run.id,
            task=task.id,
            launch=launch,
            origin=origin,
            retry_of=op.retry_of,
            inherited=inputs_digest(self._store, task),
            placement=placement,
            worktree=worktree.id if worktree else None,
            agent=taken,
            borrowed=taken is not None,
        )
        return self._continuing(dispatch)

    def unasked(self, task: TaskRecord, name: str) -> DispatchRecord:
        """On behalf of whoever began the run. After a stop, the work goes on where it was."""
        run = self._store.runs[task.run]
        own = task.agent in (None, name)
        model, effort = (task.model, task.effort) if own else (None, None)
        launch = self._origins.launch(
            run.origin, run, name, model=model, effort=effort, host=run.host
        )
        last = self._store.dispatches.select(task.attempts[-1:])
        inherited = inputs_digest(self._store, task)
        begun = [d for d in last if d.state == "stopped" and d.base and d.inherited == inherited]
        if begun:
            # In files that another CLI's sandbox let it write, this one might find commands.
            launch = begun[0].launch
        worktree = self._store.worktrees.get(begun[0].worktree or "") if begun else None
        goes_on = worktree and is_intact(worktree)
        base = self._configured_base(run, run.worktree)
        placement = Placement(name=_name(task), parent=run.worktree, base=base, host=run.host)
        dispatch = DispatchRecord(
            **Voucher.new("ctx").stamp(),
            run=run.id,
            task=task.id,
            launch=launch,
            origin=run.origin,
            retry_of=last[0].id if last else None,
            unasked=True,
            inherited=inherited,
            placement=None if goes_on else placement,
            worktree=worktree.id if worktree and goes_on else None,
        )
        return self._continuing(dispatch)

    def host(self, member: Member, given: str | None, usual: str | None) -> str | None:
        """An agent on another machine can't have work done on this one."""
        host = self._worktrees.sites.admit_for_later(member.call, given) if given else usual
        if host == LOCAL and usual not in (None, LOCAL):
            member.call.refuse_agents("bring work to this machine")
        return host

    def _continuing(self, dispatch: DispatchRecord) -> DispatchRecord:
        """In an earlier attempt's worktree, what that one changed is part of the result."""
        for earlier in self._store.dispatches.select(self._store.tasks[dispatch.task].attempts):
            if dispatch.worktree and earlier.worktree == dispatch.worktree and earlier.base:
                if earlier.inherited != dispatch.inherited:
                    raise OrcaError(
                        "stale",
                        f"The results that {dispatch.task} starts from have changed since "
                        f"{earlier.id} worked there. Use `new-child`.",
                    )
                kept = {"start": earlier.start, "base": earlier.base}
                dispatch = replace(dispatch, conflicts=earlier.conflicts, **kept)
        return dispatch

    def _placement(
        self, member: Member, run: RunRecord, task: TaskRecord, op: WorkerStart
    ) -> Placement:
        if op.base_branch and member.call.sandboxed:
            raise OrcaError(
                "forbidden", "A worker of yours starts from your files. Leave out `base_branch`."
            )
        if op.setup == "skip" and member.call.sandboxed:
            raise OrcaError("forbidden", "Only the user may skip the setup script.")
        parent = None if op.worktree == "new-top-level" else run.worktree
        return Placement(
            name=checked_name(op.name or op.display_name or _name(task), "A worktree"),
            parent=parent,
            base=op.base_branch or self._configured_base(run, parent),
            comment=bounded(op.comment or "", "comment", LINE_LIMIT),
            host=self.host(member, op.host or op.on, run.host),
            setup=op.setup != "skip",
        )

    def _configured_base(self, run: RunRecord, parent: str | None) -> str | None:
        if parent or run.start:
            return None
        settings = Settings(self._worktrees.home, Path(run.repo))
        return settings.value(lambda config: config.project.worktree_base)

    def _existing(self, member: Member, run: RunRecord, name: str) -> WorktreeRecord:
        if name != "current" and not member.call.sandboxed:
            return self._usable(run, self._worktrees.find(member.call, name, run.repo))
        known = (w for w in self._worktrees.select(run.repo) if name in (w.id, w.name))
        if found := self._members.worktree_of(member) if name == "current" else next(known, None):
            return self._usable(run, found)
        cause = "You are in the main checkout" if name == "current" else f"No worktree {name!r}"
        raise OrcaError(
            "invalid_argument", f"{cause}, and a worker needs a worktree. Use `new-child`."
        )

    def _usable(self, run: RunRecord, worktree: WorktreeRecord) -> WorktreeRecord:
        self._worktrees.checkout(worktree)
        if worktree.race or worktree.repo != run.repo:
            cause = "is a lane" if worktree.race else f"is not in {run.repo}"
            raise OrcaError("refused", f"{worktree.name} {cause}. Use `new-child`.")
        return worktree

    def _borrowable(self, member: Member, run: RunRecord, handle: str) -> AgentRecord:
        agent = self._store.agents.get(self._members.agent_at(handle) or "")
        if not agent or agent.id == run.coordinator:
            raise OrcaError("invalid_argument", f"{handle} is no agent that could take a task.")
        attempt = self._members.attempt_of(agent.id)
        if not member.is_user and not (attempt and self._hired_by(member, agent.id)):
            raise OrcaError("forbidden", f"{handle} is not a worker that you started.")
        if attempt and attempt.state in OPEN:
            raise OrcaError("refused", f"{handle} is still working on {attempt.task}.")
        if agent.process != "live" or agent.stopping or status_of(agent) == "failed":
            raise OrcaError("refused", f"The agent at {handle} has ended. Start a new worker.")
        return agent

    def _hired_by(self, member: Member, agent: str) -> bool:
        first = self._members.attempts_of(agent)[:1]
        return any(each.origin.agent == member.agent and not each.borrowed for each in first)

    def _require_same_sandbox(
        self, member: Member, run: RunRecord, worktree: WorktreeRecord, launch: Launch
    ) -> None:
        """A sandbox guards its own CLI's settings in a worktree, and no other's."""
        agents = self._store.agents_in(worktree.id)
        if not agents or not all(
            agent.launch.name == launch.name
            and (agent.id == member.agent or self._hired_by(member, agent.id))
            for agent in agents
        ):
            raise OrcaError(
                "forbidden",
                f"In {worktree.name} you can start only the kind of agent that has worked there "
                f"for you in {run.id}. Use `new-child`.",
            )


def _name(task: TaskRecord) -> str:
    return task.name or cut(task.title, NAME_WIDTH)
