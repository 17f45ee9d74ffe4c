"""A plan in a few words, and what in it waits for the user. From the records alone."""

from collections import Counter
from collections.abc import Iterator

from jupyter_orca.agents.status import status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.plans import Decision, PlanBrief, PlanState
from jupyter_orca.api.wording import count
from jupyter_orca.orchestration.plans.places import agent_in, is_at_work
from jupyter_orca.orchestration.plans.standing import Standing
from jupyter_orca.orchestration.views import is_for_user
from jupyter_orca.store.plans import PlanRecord
from jupyter_orca.store.runs import MessageRecord, RunRecord
from jupyter_orca.store.tables import Store

NAME_LENGTH = 48
OVER = ("completed", "merged", "left_out", "declined")


def name_for(objective: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in objective).split())
    if len(words) <= NAME_LENGTH:
        return words or "Plan"
    return words[: NAME_LENGTH + 1].rpartition(" ")[0] or words[:NAME_LENGTH]


def stand_in(run: RunRecord) -> PlanRecord:
    """For a run that was made without a plan."""
    return PlanRecord(
        id=run.id,
        name=name_for(run.objective),
        repo=run.repo,
        folder=run.repo,
        objective=run.objective,
        state="started",
        created_at=run.created_at,
        since=run.created_at,
        agents=run.agents,
        run=run.id,
    )


def all_plans(store: Store) -> list[PlanRecord]:
    plans = store.plans.all()
    planned = {plan.run for plan in plans}
    plans += [stand_in(run) for run in store.runs.all() if run.id not in planned]
    return sorted(plans, key=lambda plan: plan.created_at)


def plan_with(store: Store, id: str) -> PlanRecord:
    """By its own id or its run's."""
    if plan := store.plans.get(id) or next((p for p in all_plans(store) if p.run == id), None):
        return plan
    raise OrcaError("not_found", f"There is no plan or run {id!r}.")


def brief_of(store: Store, id: str) -> PlanBrief:
    with store.changed:
        plan = plan_with(store, id)
        return Brief(store, Standing(store, plan), store.messages.of(plan.run)).view()


def briefs(store: Store, ids: set[str] | None) -> list[PlanBrief]:
    """Of the plans that these records bear on, or of all."""
    plans = all_plans(store)
    if ids is not None and plans:
        touched = _touched(store, ids)
        plans = [p for p in plans if not touched.isdisjoint((p.id, p.run, p.study, p.worktree))]
    return [Brief(store, Standing(store, p), store.messages.of(p.run)).view() for p in plans]


def _touched(store: Store, ids: set[str]) -> set[str]:
    touched = set(ids)
    for table in (store.tasks, store.dispatches, store.messages, store.gates):
        touched.update(record.run for record in table.select(ids))
    if agents := store.agents.select(ids):
        touched.update(agent.worktree for agent in agents)
        touched.update(run.id for run in store.runs.all() if run.coordinator in ids)
        touched.update(each.run for each in store.dispatches.all() if each.agent in ids)
    if store.worktrees.select(ids):
        running = (each for each in store.dispatches.all() if each.state == "running")
        touched.update(each.run for each in running if each.worktree in ids)
    return touched


class Brief:
    def __init__(self, store: Store, standing: Standing, messages: list[MessageRecord]) -> None:
        self._store = store
        self._standing = standing
        self._plan = plan = standing.plan
        self._run = store.runs.get(plan.run or "")
        self._messages = messages
        self._worktree = store.worktrees.get(plan.worktree or "")
        self._stopped = standing.stopped
        self.statuses = {id: standing.status(task) for id, task in standing.tasks.items()}
        self.decisions = [] if plan.state != "started" else list(self._decisions())
        for decision in self.decisions:
            if decision["kind"] == "question" and decision["task"] in self.statuses:
                self.statuses[decision["task"] or ""] = "needs_you"

    def view(self) -> PlanBrief:
        plan, planner = self._plan, agent_in(self._store, self._plan.study)
        state, summary = self._state()
        attempts = [(t.detail, t.title, len(t.attempts)) for t in self._standing.tasks.values()]
        latest = list(filter(None, map(self._standing.attempt, self._standing.tasks.values())))
        workers = [attempt.agent for attempt in latest if attempt.agent]
        busy = self._store.worktrees.select(
            a.worktree or "" for a in latest if a.state == "running"
        )
        edits = [worktree.changes for worktree in busy]
        facts = plan, self.statuses, attempts, workers, edits, len(self._messages)
        return PlanBrief(
            id=plan.id,
            name=plan.name,
            repo=plan.repo,
            state=state,
            summary=summary,
            run=plan.run,
            planner=planner.id if planner else None,
            workers=workers,
            worktree=plan.worktree if plan.integration else None,
            finished=self._finished(),
            asking=self._asking(),
            total=len(self.statuses or plan.items),
            decisions=sorted(self.decisions, key=lambda decision: decision["since"]),
            created_at=plan.created_at,
            revision=f"{hash(repr(facts)):x}",
        )

    def _asking(self) -> int:
        own = (agent_in(self._store, id) for id in (self._plan.study, self._plan.worktree))
        asked = {decision["task"] for decision in self.decisions}
        workers = sum(s == "needs_you" and id not in asked for id, s in self.statuses.items())
        return workers + sum(status_of(agent) == "needs_you" for agent in own if agent)

    def _finished(self) -> int:
        if self._plan.integration:
            return len(self.statuses) - len(self._standing.unsettled)
        return sum(status in OVER for status in self.statuses.values())

    def _decisions(self) -> Iterator[Decision]:
        standing, run = self._standing, self._run
        users = bool(run and not run.coordinator)

        def decision(id: str, task: str | None, text: str, since: float) -> Decision:
            title = standing.tasks[task].title if task in standing.tasks else ""
            return Decision(
                id=id, kind="gate", task=task, title=title, text=text, options=[], since=since
            )

        for asked in self._messages:
            if asked.question == "pending" and is_for_user(self._store, asked):
                text = asked.body or asked.subject
                view = decision(asked.id, asked.task, text, asked.created_at)
                yield view | {"kind": "question", "options": asked.options}
        for id, task in standing.tasks.items():
            if self.statuses[id] == "left_out":
                continue
            for gate in standing.gates(task):
                if gate.resolution is None and not gate.decider:
                    view = decision(gate.id, id, gate.question, gate.created_at)
                    yield view | {"options": gate.options}
            merge = standing.merges.get(id)
            if self._stopped:
                continue
            if merge and merge.state == "conflict":
                text = f"Its result could not be merged.\n{merge.detail}"
                if (attempt := standing.attempt(task)) and attempt.conflicts:
                    text += "\nIts worker settled a conflict between the tasks that it needs too."
                yield decision(f"{id} {merge.since}", id, text, merge.since) | {"kind": "conflict"}
            elif merge and merge.state == "broken" and merge.verdict and not merge.fixing:
                text = f"After its merge: {merge.verdict.detail}"
                yield decision(f"{id} {merge.since}", id, text, merge.since) | {"kind": "check"}
            elif self.statuses[id] in ("failed", "blocked") and users and self._plan.integration:
                since, text = task.ended_at or task.created_at, task.detail or task.result
                yield decision(f"{id} {since}", id, text or "It failed.", since) | {
                    "kind": "failure"
                }

    def _state(self) -> tuple[PlanState, str]:
        plan = self._plan
        if plan.state == "planning":
            return "planning", f"The planner {'needs you' if self._asking() else 'is at work'}."
        if plan.state == "failed":
            return "failed", plan.detail
        if plan.state == "draft":
            return "draft", f"{plan.detail} {count(len(plan.items), 'task')}, not started.".strip()
        if plan.state == "discarded":
            return "discarded", "Its worktrees are in the trash."
        if not self._run:
            return "discarded", "Its run was reset."
        progress = f"{self._finished():,} of {count(len(self.statuses), 'task')} finished"
        if self.decisions and not self._stopped:
            return "needs_you", f"{progress}; {count(len(self.decisions), 'decision')} for you."
        if self.statuses and self._finished() == len(self.statuses):
            return self._outcome()
        if self._stopped:
            return "stopped", f"Stopped with {progress}."
        if plan.integration and not (self._worktree and self._worktree.state == "ready"):
            return "stopped", f"{progress}. Restore the integration worktree to go on merging."
        working = Counter(self.statuses.values())["working"]
        asking = f", {count(self._asking(), 'agent')} waiting for you" * bool(self._asking())
        return "running", f"{progress}{f', {working} at work' * bool(working)}{asking}."

    def _outcome(self) -> tuple[PlanState, str]:
        integration, worktree = self._plan.integration, self._worktree
        if not integration:
            return "review", "All tasks are finished. Merge their results to review them as one."
        if worktree and worktree.merges.can_undo and len(worktree.merges.done) > integration.landed:
            return "done", f"Merged into {worktree.merges.done[-1].branch}."
        if not (worktree and worktree.state == "ready"):
            return "done", "The integration worktree was removed."
        if is_at_work(agent_in(self._store, worktree.id)):
            return "running", "An agent is working on the merged results."
        counts = Counter(self.statuses.values())
        parts = [f"{count(counts['merged'], 'result')} merged on {worktree.branch}"]
        parts += [
            f"{counts[k]} {k.replace('_', ' ')}" for k in ("left_out", "declined") if counts[k]
        ]
        check = " The check passed." if integration.passing else " The check fails."
        checked = check if integration.passing is not None else ""
        return "review", f"{', '.join(parts)}.{checked} Ready for your review."
