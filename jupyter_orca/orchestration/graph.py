"""Questions about the dependencies between tasks."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.runs import Overlap
from jupyter_orca.store.runs import TaskRecord
from jupyter_orca.store.tables import Store


def refuse_cycle(deps: Mapping[str, Iterable[str]], label: Callable[[str], str] = str) -> None:
    try:
        TopologicalSorter(deps).prepare()
    except CycleError as error:
        path = " → ".join(map(label, reversed(error.args[1])))
        raise OrcaError(
            "invalid_argument",
            f"These tasks would wait for each other in a cycle: {path}. Drop one of the links.",
        ) from None


def lineage(store: Store, ids: Iterable[str]) -> list[TaskRecord]:
    """These tasks and all that they depend on, each after its dependencies."""
    deps: dict[str, list[str]] = {}
    waiting = list(ids)
    for id in waiting:
        if id not in deps:
            deps[id] = store.tasks[id].deps
            waiting += deps[id]
    return store.tasks.select(TopologicalSorter(deps).static_order())


def inputs_digest(store: Store, task: TaskRecord) -> str:
    """It changes when the results that the task starts from do."""
    results = sorted(repr(each.work.files) for each in lineage(store, task.deps) if each.work)
    return hashlib.sha256(ascii(results).encode()).hexdigest()[:12]


def overlaps(tasks: list[TaskRecord], unfinished: Mapping[str, list[str]] = {}) -> list[Overlap]:
    """Among a run's results, and the paths that `unfinished` tasks have changed so far."""
    changers = defaultdict(list)
    for task in tasks:
        for path in unfinished.get(task.id, task.work.paths if task.work else []):
            changers[path].append(task.id)
    if not (shared := {path: ids for path, ids in changers.items() if len(ids) > 1}):
        return []
    bits = {task.id: 1 << number for number, task in enumerate(tasks)}
    related, found = _related(tasks, bits), []
    for path, ids in sorted(shared.items()):
        everyone = sum(bits[id] for id in ids)
        if apart := [id for id in ids if everyone & ~related[id]]:
            found.append(Overlap(path=path, task_ids=apart))
    return found


def _related(tasks: list[TaskRecord], bits: dict[str, int]) -> dict[str, int]:
    """For each task, as a set of bits, itself and those that it is before or after."""
    deps = {task.id: task.deps for task in tasks}
    order = list(TopologicalSorter(deps).static_order())
    before, after = dict(bits), dict(bits)
    for id in order:
        for dep in deps[id]:
            before[id] |= before[dep]
    for id in reversed(order):
        for dep in deps[id]:
            after[dep] |= after[id]
    return {id: before[id] | after[id] for id in order}
