"""A plan in full: its tasks with their workers, merges and overlaps, and its inbox."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from jupyter_orca.api.results.plans import Letter, Plan, Step
from jupyter_orca.api.wording import listed
from jupyter_orca.orchestration.graph import overlaps
from jupyter_orca.orchestration.plans.briefs import Brief, plan_with
from jupyter_orca.orchestration.plans.places import agent_in
from jupyter_orca.orchestration.plans.standing import Standing
from jupyter_orca.store.plans import Item
from jupyter_orca.store.runs import MessageRecord, TaskRecord
from jupyter_orca.store.tables import Store

LETTERS = 200


def plan_view(store: Store, id: str, unfinished: Mapping[str, list[str]] = {}) -> Plan:
    """`unfinished` has the paths that tasks have changed so far, if they were looked at."""
    with store.changed:
        plan = plan_with(store, id)
        standing = Standing(store, plan)
        messages = store.messages.of(plan.run)
        brief = Brief(store, standing, messages)
        steps = {id: _step(store, standing, task) for id, task in standing.tasks.items()}
        for id, step in steps.items():
            step["status"] = brief.statuses[id]
            step["files"] = step["files"] or unfinished.get(id, [])
        _add_overlaps(standing, steps, unfinished)
        rules = plan.integration.rules if plan.integration else None
        worktree = store.worktrees.get(plan.worktree or "")
        shown = [message for message in messages if message.type != "heartbeat"][-LETTERS:]
        return Plan(
            **brief.view(),
            objective=plan.objective,
            agents=plan.agents,
            check=rules.check if rules else plan.check,
            protected=rules.protected if rules else [],
            branch=worktree.branch if worktree else None,
            tasks=list(steps.values() if plan.run else map(_drafted, plan.items)),
            inbox=[_letter(standing, message) for message in shown],
            notes=[*plan.notes, *_caveats(standing)],
        )


def _caveats(standing: Standing) -> Iterator[str]:
    """What the check's verdict doesn't tell."""
    merges = (merge for merge in standing.merges.values() if merge.state != "left_out")
    if paths := sorted({path for merge in merges for path in merge.unchecked}):
        yield (
            f"Tasks changed {listed(paths)}, of which the check takes your version. "
            "Those changes are unchecked, and land with the rest."
        )
    if (integration := standing.plan.integration) and integration.installs:
        yield f"Workers installed packages that you lack: {'; '.join(integration.installs)}"
    for task in standing.tasks.values():
        if task.work and task.work.leftovers:
            yield (
                f"Only the worktree of {standing.name(task)} has {listed(task.work.leftovers)}, "
                "which git ignores or which is data. Copy what you need: it doesn't land."
            )


def _drafted(item: Item) -> Step:
    return Step(
        id=item.name,
        name=item.name,
        title=item.title,
        spec=item.spec,
        needs=item.needs,
        kind=item.kind,
        agent=item.agent,
        status="draft",
        detail="",
        result="",
        worker=None,
        worktree=None,
        attempts=0,
        files=[],
        overlaps={},
        passed=None,
        metrics={},
    )


def _step(store: Store, standing: Standing, task: TaskRecord) -> Step:
    attempt, merge = standing.attempt(task), standing.merges.get(task.id)
    verdict = merge.verdict if merge else None
    fixer = agent_in(store, standing.plan.worktree) if merge and merge.fixing else None
    return Step(
        id=task.id,
        name=standing.name(task),
        title=task.title,
        spec=task.spec,
        needs=[dep for dep in task.deps if dep in standing.tasks],
        kind=standing.kind(task),
        agent=attempt.launch.name if attempt else task.agent,
        status=standing.status(task),
        detail=(merge.detail or (verdict.detail if verdict else "")) if merge else task.detail,
        result=task.result,
        worker=fixer.id if fixer else attempt.agent if attempt else None,
        worktree=attempt.worktree if attempt else None,
        attempts=len(task.attempts),
        files=task.work.paths if task.work else [],
        overlaps={},
        passed=verdict.passed if verdict else None,
        metrics=verdict.metrics if verdict else {},
    )


def _add_overlaps(
    standing: Standing, steps: dict[str, Step], unfinished: Mapping[str, list[str]]
) -> None:
    shared: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for overlap in overlaps(list(standing.tasks.values()), unfinished):
        for id in overlap["task_ids"]:
            # Where hundreds have changed one file, a few of them tell as much as all.
            for other in [each for each in overlap["task_ids"][:11] if each != id][:10]:
                shared[id][other].append(overlap["path"])
    for id, others in shared.items():
        steps[id]["overlaps"] = dict(others)


def _letter(standing: Standing, message: MessageRecord) -> Letter:
    task = standing.tasks.get(message.task or "")
    by_worker = task and message.sender.startswith("dispatch:")
    by_run = "Coordinator" if message.sender.startswith("run:") else message.sender
    return Letter(
        id=message.id,
        type=message.type,
        task=task.id if task else None,
        sender=task.title if task and by_worker else "You" if message.sender == "user" else by_run,
        subject=message.subject,
        body=message.body,
        time=message.created_at,
    )
