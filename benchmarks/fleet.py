"""A run of scripted tasks with dependencies, against the best schedule that there could be.

python -m benchmarks.fleet [TASKS [SECONDS]]
"""

import json
import random
import sys
import time
from pathlib import Path

import jupyter_orca as orca
from benchmarks.harness import Row, run, scratch_home
from jupyter_orca.api.home import home_folder

TASKS = 200
LIMIT = 8
# The mean. A real agent's task takes minutes, which would hide all of our overhead.
SECONDS = 3.0
FILES = 300
# It works for as long as its task says, leaves a file, and reports as an agent would.
WORKER = """
job=${1%%;*}; report=${1##*--task-id }
set -- $job ${report%% --outcome*}
echo "start $2" >> "$LOG"; sleep "$3"; echo "$2" > "result-$2.txt"; echo "end $2" >> "$LOG"
orca orchestration send --type worker_done --subject Done --outcome succeeded \\
    --task-id "$4" --dispatch-id "$6"
"""
Task = tuple[float, list[int]]


def measure(count: int = TASKS, seconds: float = SECONDS) -> list[Row]:
    tasks = _graph(count, seconds)
    with scratch_home() as scratch:
        repo, log = _repository(scratch / "repo"), scratch / "log"
        script = f"LOG={log}{WORKER}"
        agent = {"name": "worker", "command": ["sh", "-c", script, "worker", "{prompt}"]}
        Path(home_folder()).mkdir()
        config = {"agents": [agent], "fleet": {"max_agents": LIMIT}}
        Path(home_folder(), "config.yaml").write_text(json.dumps(config))
        orca.status()
        began = time.perf_counter()
        id = orca.orchestration.run_create("Benchmark", auto=True, agents=["worker"], repo=repo).id
        ids: list[str] = []
        for number, (length, deps) in enumerate(tasks):
            spec, needs = f"JOB {number} {length};", [ids[dep] for dep in deps]
            ids.append(orca.orchestration.task_create(spec, deps=needs, run=id).id)
        orca.orchestration.run_wait(id, timeout=count * seconds + 60)
        wall = time.perf_counter() - began
        statuses = {task.status for task in orca.orchestration.task_list(run=id)}
        assert statuses == {"completed"}, statuses
        _verify(tasks, log.read_text().splitlines())
    work = f"{count} tasks of {seconds:g} s on average, with dependencies, {LIMIT} at once"
    return [Row(work, wall, "s", _ideal(tasks), "ideal schedule", target=1.15, goal="within")]


def _graph(count: int, seconds: float) -> list[Task]:
    """Each task takes from half to one and a half times the mean, and needs up to three others."""
    chance = random.Random(1)
    return [
        (
            round(seconds * chance.uniform(0.5, 1.5), 2),
            chance.sample(range(number), chance.randint(0, 3)) if number >= 2 * LIMIT else [],
        )
        for number in range(count)
    ]


def _ideal(tasks: list[Task]) -> float:
    """No schedule is shorter than the longest chain, or than all work shared out evenly."""
    ends: list[float] = []
    for length, deps in tasks:
        ends.append(length + max((ends[dep] for dep in deps), default=0))
    return max(*ends, sum(length for length, _ in tasks) / LIMIT)


def _verify(tasks: list[Task], log: list[str]) -> None:
    running: set[int] = set()
    ended: set[int] = set()
    for event, number in ((line.split()[0], int(line.split()[1])) for line in log):
        if event == "start":
            assert number not in running | ended, f"{number} ran twice"
            assert ended.issuperset(tasks[number][1]), f"{number} started too early"
            running.add(number)
            assert len(running) <= LIMIT, "the limit was passed"
        else:
            running.remove(number)
            ended.add(number)
    assert len(ended) == len(tasks)


def _repository(repo: Path) -> Path:
    for number in range(FILES):
        path = repo / f"package{number % 20}/module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 100)
    run("git", "init", "-q", "-b", "main", cwd=repo)
    run("git", "add", ".", cwd=repo)
    run("git", "commit", "-qm", "Start", cwd=repo)
    return repo


if __name__ == "__main__":
    from benchmarks.__main__ import table

    count, seconds = [*sys.argv[1:], *[str(TASKS), str(SECONDS)][len(sys.argv) - 1 :]]
    print(table(measure(int(count), float(seconds))))
