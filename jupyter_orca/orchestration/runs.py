"""The parts of orchestration, wired together, and what concerns a run as a whole."""

import time

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.orchestration import RunCreate, TaskUpdate
from jupyter_orca.api.results.runs import WorkerState
from jupyter_orca.config.schema import data_modes
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.orchestration import inputs
from jupyter_orca.orchestration.attempts import Attempts, open_attempt
from jupyter_orca.orchestration.correspondence import Correspondence
from jupyter_orca.orchestration.crew import Crew
from jupyter_orca.orchestration.gates import Gates
from jupyter_orca.orchestration.hiring import Hiring
from jupyter_orca.orchestration.inputs import BODY_LIMIT, SPEC_LIMIT, Voucher, bounded, filled
from jupyter_orca.orchestration.mail import Mail
from jupyter_orca.orchestration.members import Member, Members
from jupyter_orca.orchestration.origins import Origins
from jupyter_orca.orchestration.supervision import Supervisor
from jupyter_orca.orchestration.tasks import UNSTARTED, Tasks, label, title_of
from jupyter_orca.orchestration.workplaces import Workplaces
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.store.runs import OPEN, RunRecord, Start, TaskRecord, Work
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.worktrees.calls import Editors
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.holdouts import withheld_in
from jupyter_orca.worktrees.landing.checkpoints import Checkpoints
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.data import requested_modes


class Runs:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        environments: Environments,
        agents: Agents,
        checkpoints: Checkpoints,
        host: HostClient,
        queue: Queue,
        editors: Editors,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._editors = editors
        self.members = members = Members(store, worktrees)
        self.origins = origins = Origins(store, worktrees, host)
        self.tasks = tasks = Tasks(store)
        self.mail = mail = Mail(store)
        self.gates = Gates(store, tasks, mail)
        self.correspondence = Correspondence(store, members, mail)
        self.attempts = attempts = Attempts(store, queue, tasks, mail)
        self.workplaces = Workplaces(store, worktrees, creator, environments, checkpoints, origins)
        self.hiring = Hiring(store, worktrees, members, origins)
        self.crew = Crew(store, agents, queue, tasks, mail, attempts, self.hiring, self.workplaces)
        self._supervisor = Supervisor(
            store, queue, members, mail, attempts, self.crew, self.workplaces, origins
        )

    def start(self) -> None:
        self._supervisor.start()
        self.crew.start()

    def add(self, run: RunRecord) -> RunRecord:
        """It becomes the current run of whoever coordinates it."""
        chosen = "coordinated_at" if run.coordinator else "used_at"
        return self._store.runs.put(replace(run, **{chosen: time.time()}))

    def create(self, member: Member, voucher: Voucher, op: RunCreate) -> RunRecord:
        if repeat := voucher.redeemed(self._store.runs):
            return repeat if member.agent else self.use(member, repeat, None)
        call = member.call
        repo, worktree = self._worktrees.repository(call, op.repo), self.members.worktree_of(member)
        repo.head()  # refuses a repository without commits
        parent = worktree if worktree and worktree.repo == str(repo.path) else None
        run = RunRecord(
            **voucher.stamp(),
            repo=str(repo.path),
            objective=filled(op.objective, "objective", SPEC_LIMIT),
            origin=self.origins.of(call),
            coordinator=member.agent,
            terminal=member.terminal,
            worktree=parent.id if parent else None,
            automatic=op.auto or bool(op.agents),
            trust=op.trust,
            host=self.hiring.host(member, op.host, parent.host if parent else None),
        )
        if op.max_parallel is not None:
            run = replace(run, max_parallel=inputs.positive(op.max_parallel, "max_parallel"))
        if op.data is not None:
            if call.sandboxed:
                raise OrcaError("forbidden", "Only the user may give workers more `data`.")
            here = Checkout.containing(folder := call.path(op.repo))
            modes = requested_modes(op.data, repo.path, repo.path / here.relative(folder))
            run = replace(run, data=modes)
        agents = [
            self.origins.launch(run.origin, run, name, trust=op.trust, host=run.host).name
            for name in inputs.items(",".join(op.agents), "agents")
        ]
        start = None
        if op.current_files and not parent:
            if call.sandboxed:
                raise OrcaError("forbidden", "Workers of yours start from your own files.")
            start = self._current_files(repo, run)
        with self._store.transaction():
            self._worktrees.register(repo)
            repeat = voucher.redeemed(self._store.runs)
            return repeat or self.add(replace(run, agents=agents, start=start))

    def use(self, member: Member, run: RunRecord, coordinator: str | None) -> RunRecord:
        store, now = self._store, time.time()
        if coordinator:
            member.call.refuse_agents("choose a run's coordinator")
        agent = self.members.agent_at(coordinator) if coordinator else member.agent
        if (coordinator or agent) and agent != run.coordinator:
            if not coordinator and (member.call.sandboxed or run.coordinator):
                raise OrcaError(
                    "forbidden",
                    f"{run.id} is another's. The user can hand it to you with `orchestration "
                    f"run-use --id {run.id} --coordinator {agent}`.",
                )
            # Its tasks are now that agent's word, so its workers get no more than the agent has.
            record = store.agents[agent] if agent else None
            limited = bool(record and record.launch.trust != "full")
            origin = self.origins.of_agent(record, limited) if record else run.origin
            store.runs.update(run.id, coordinator=agent, origin=origin)
        if agent:
            return store.runs.update(run.id, coordinated_at=now)
        return store.runs.update(run.id, used_at=now, terminal=member.terminal)

    def pause(self, id: str, *, by_user: bool = True) -> RunRecord:
        store = self._store
        with store.transaction():
            by_user |= store.runs[id].paused_by_user
            run = store.runs.update(id, paused=True, paused_by_user=by_user)
            for task in store.tasks.of(id):
                if attempt := open_attempt(store, task):
                    self.attempts.end(attempt.id, "stopped", "The run was stopped.", released=True)
                    self.tasks.reopen(task.id)
                self.tasks.refresh(task.id)
            return run

    def resume(self, id: str) -> RunRecord:
        with self._store.transaction():
            run = self._store.runs.update(id, paused=False, paused_by_user=False)
            for task in self._store.tasks.of(id):
                self.tasks.refresh(task.id)
            return run

    def reset(self, run: RunRecord, *, tasks: bool, messages: bool, itself: bool) -> None:
        store = self._store
        with store.transaction():
            if any(d.state in OPEN for d in store.dispatches.of(run.id)):
                raise OrcaError("refused", f"{run.id} has workers. Use `run-stop` first.")
            for table in (store.tasks, store.dispatches, store.gates) if tasks else ():
                for id in [record.id for record in table.of(run.id)]:
                    table.delete(id)
            for message in store.messages.of(run.id) if messages else ():
                store.messages.delete(message.id)
            if itself:
                store.runs.delete(run.id)
        if itself:
            Checkout.at(run.repo).unpin(run.id)

    def update_task(self, member: Member, op: TaskUpdate) -> TaskRecord:
        store, task = self._store, self._store.tasks[op.id]
        if op.retry_request and task.updated_by == op.retry_request:
            return task
        if op.status == "dispatched":
            raise OrcaError("invalid_argument", "`worker-start` dispatches a task.")
        result = op.result and bounded(op.result, "result", BODY_LIMIT)
        work = self._work_so_far(member, task) if op.status == "completed" else None
        with store.transaction():
            if store.tasks[task.id].attempts != task.attempts:
                raise OrcaError("stale", f"A worker has just begun on {label(task)}. Look again.")
            if op.status and (attempt := open_attempt(store, task)):
                detail = f"Its task was set to {op.status}."
                state: WorkerState = "succeeded" if op.status == "completed" else "stopped"
                self.attempts.end(attempt.id, state, detail, released=True, work=work)
            self._set_status(member, task, op, work)
            self._edit(task.id, op)
            changes = {} if result is None else {"result": result}
            return store.tasks.update(task.id, updated_by=op.retry_request, **changes)

    def _set_status(
        self, member: Member, task: TaskRecord, op: TaskUpdate, work: Work | None
    ) -> None:
        if op.status == "completed" and (gate := self.tasks.closed_gate(task)):
            member.call.refuse_agents(f"complete a task that {gate.id} holds")
        if op.status in ("completed", "failed"):
            self.tasks.settle(task.id, op.status, op.result or task.result, work)
        elif op.status == "blocked":
            self.tasks.hold(task.id, op.result or "It was put on hold.")
        elif op.status:
            now = self.tasks.reopen(task.id)
            if op.status == "ready" and now.status != "ready" and op.deps is None:
                cause = now.detail or "Its dependencies aren't completed."
                raise OrcaError("refused", f"{label(task)} can't be ready. {cause}")

    def _edit(self, id: str, op: TaskUpdate) -> None:
        tasks = self._store.tasks
        if op.task_title is not None:
            tasks.update(id, title=title_of(filled(op.task_title, "task_title", SPEC_LIMIT)))
        if op.spec is None and op.deps is None:
            return
        if op.deps is not None:
            self.tasks.set_deps(id, inputs.items(op.deps, "deps"))
        if op.spec is not None:
            tasks.update(id, spec=filled(op.spec, "spec", SPEC_LIMIT))
        if (task := tasks[id]).status not in (*UNSTARTED, "failed"):
            raise OrcaError(
                "refused", f"{label(task)} is {task.status}. Add `--status pending` to redo it."
            )

    def _work_so_far(self, member: Member, task: TaskRecord) -> Work | None:
        last = self._store.dispatches.select(task.attempts[-1:])
        if task.work or not last:
            return task.work
        return self.workplaces.result(member.call, last[0], whole=True) or last[0].work

    def _current_files(self, repo: Checkout, run: RunRecord) -> Start:
        self._editors.save(repo.path)
        settings = Settings(self._worktrees.home, repo.path)
        configured = data_modes(settings.value(lambda c: c.worktree.data) or [], repo.path)
        present = {path: mode for path, mode in configured if (repo.path / path).exists()}
        data = requested_modes(present, repo.path, repo.path) if run.data is None else run.data
        left_out = [*withheld_in(self._store, repo), *data]
        files = self._worktrees.snapshots.take(repo, left_out=left_out)
        repo.pin(f"{run.id}/start", files.tree, [commit := repo.head()])
        return Start(commit=commit, files=None if files == Snapshot(repo.tree(commit)) else files)
