"""Input just past a limit is refused at little cost, in words that name the limit."""

import json
import os
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.client.connection import call
from tests.support import shell_agents, write
from tests.support.races import run_race

MOST_CPU_SECONDS = 2
TASK = {"worktree": "task"}
MODEL = TASK | {"path": "model.py"}
RACE = {"prompt": "Go", "agents": ["a"]}
AUTOMATION = {"name": "nightly", "prompt": "Go", "provider": "a", "trigger": "daily"}


def x(length):
    return "x" * length


def requests(agent, terminal, task):
    """An operation, its arguments, and what its refusal must say."""
    return [
        ("worktree.create", {"name": x(201)}, "200 characters"),
        ("worktree.set", TASK | {"comment": x(2001)}, "2000 characters"),
        ("agent.run", TASK | {"agent": "a", "prompt": x(10**6 + 1)}, "1 MB"),
        ("agent.run", TASK | {"agent": "a", "prompt": x(120_001)}, "120 kB"),
        ("agent.send", {"id": agent, "text": x(4001)}, "4000 bytes"),
        ("agent.handoff", {"id": agent, "agent": "a", "prompt": x(30_001)}, "30 kB"),
        ("terminal.send", {"terminal": terminal, "text": x((4 << 20) + 1)}, "4 MB"),
        ("terminal.attach", {"terminal": terminal, "paths": ["../big.png"]}, "20.0 MB"),
        ("conversation.show", {"id": agent, "limit": 10_001}, "10000"),
        ("conversation.list", {"limit": 10_001}, "10000"),
        ("usage", {"days": 10_001}, "10000"),
        ("diff", TASK | {"limit": 5001}, "5000"),
        ("comment.add", MODEL | {"text": x(100_001)}, "100,000 characters"),
        ("file.edit", TASK | {"path": "big.txt", "before": "", "after": "x"}, "100.0 MB"),
        ("worktree.parts", {"worktree": "many"}, "2000 files"),
        ("race.start", RACE | {"name": x(201)}, "200 characters"),
        ("race.start", RACE | {"agents": ["a"] * 10**5}, "100 lanes"),
        ("race.start", RACE | {"check": "true", "repeats": 1001}, "1000"),
        ("race.start", RACE | {"check": "true", "max_checks": 101}, "100"),
        ("race.start", RACE | {"check": "true", "rounds": 101}, "100"),
        ("race.start", RACE | {"cluster_retries": 11}, "10"),
        ("race.start", RACE | {"context_files": ["../huge.parquet"]}, "5.0 GB"),
        ("orchestration.run_create", {"objective": x(60_001)}, "60 kB"),
        ("orchestration.task_create", {"spec": x(60_001)}, "60 kB"),
        ("orchestration.send", {"subject": x(2001)}, "2 kB"),
        ("orchestration.send", {"subject": "s", "body": x(200_001)}, "200 kB"),
        ("orchestration.send", {"subject": "s", "payload": json.dumps(x(200_000))}, "200 kB"),
        ("orchestration.check", {"wait": True, "timeout_ms": 604_800_001}, "604800000"),
        (
            "orchestration.gate_create",
            {"task": task, "question": "Which?", "options": list(map(str, range(21)))},
            "20 options",
        ),
        ("plan.create", {"objective": x(100_001), "agents": ["a"]}, "100,000 characters"),
        ("recipe.run", {"recipe": "../long.json", "agents": ["a"]}, "1000 tasks"),
        ("recipe.run", {"recipe": "../big.yaml", "agents": ["a"]}, "2 MB"),
        ("automations.create", AUTOMATION | {"name": x(61)}, "60 characters"),
        ("automations.create", AUTOMATION | {"prompt": x(10**6 + 1)}, "1 MB"),
        ("automations.create", AUTOMATION | {"trigger": "0," * 500 + "0 * * * *"}, "1000 char"),
        ("automations.create", AUTOMATION | {"precheck": "true", "precheck_timeout": 601}, "600"),
        ("automations.create", AUTOMATION | {"max_backlog": 10_001}, "10000"),
        ("ticket.list", {"limit": 1001}, "1000"),
        ("ticket.list", {"search": x(257)}, "256 characters"),
        ("pull.create", TASK | {"title": x(256)}, "255 characters"),
        ("pull.create", TASK | {"title": "t", "body": x(60_001)}, "60,000 characters"),
        ("repo.add", {"url": x(4001)}, "4,000 characters"),
        ("goto", TASK | {"url": "data:," + x(100_000)}, "100,000 characters"),
        ("click", TASK | {"selector": "a", "timeout": 601}, "600"),
        ("computer.type", TASK | {"text": x(10_001)}, "10,000 characters"),
        ("computer.scroll", TASK | {"x": 1, "y": 1, "amount": 101}, "100 notches"),
    ]


def sparse(path, size):
    """Text at its start, so that it doesn't pass for a binary file."""
    path.write_text("a,b\n" * 10_000)
    os.truncate(path, size)


def outcome(engine, operation, args):
    """The result, or the refusal. Either must be cheap."""
    before = sum(engine.cpu_times()[:4])
    try:
        result = call(OPERATIONS[operation](**args))
    except orca.OrcaError as error:
        result = error
    assert sum(engine.cpu_times()[:4]) - before < MOST_CPU_SECONDS, operation
    return result


def test_requests_past_a_limit(repo, home):
    write(home, {"config.yaml": "agents: [{name: typed, command: [cat]}]"})
    shell_agents(home, a="true")
    folder, many = (Path(orca.worktrees.create(name).path) for name in ("task", "many"))
    agent = orca.agents.run("task", "typed")
    orca.orchestration.run_create("Objective")
    task = orca.orchestration.task_create("Spec")
    write(many, {f"new/{number}": "" for number in range(2001)})
    tasks = [{"name": f"t{number}", "spec": "true"} for number in range(1001)]
    write(repo.parent, {"long.json": json.dumps({"description": "Long", "tasks": tasks})})
    sparse(repo.parent / "big.yaml", 2 * 10**6 + 1)
    sparse(repo.parent / "big.png", 20 * 10**6 + 1)
    sparse(repo.parent / "huge.parquet", 5 * 10**9 + 1)
    sparse(folder / "big.txt", 10**8 + 1)
    engine, unclear = psutil.Process(orca.status().engine_pid), []
    for operation, args, words in requests(agent.id, agent.terminal, task.id):
        error = outcome(engine, operation, args)
        is_clear = isinstance(error, orca.OrcaError) and words in error.message
        if not (is_clear and error.code in ("too_large", "invalid_argument")):
            unclear.append(f"{operation} should name {words}: {error!r:.300}")
        elif len(error.message) > 300:
            unclear.append(f"{operation} repeats its input")
    assert not unclear, "\n".join(unclear)
    assert (len(orca.worktrees.list()), len(orca.agents.list())) == (2, 1)
    assert (len(orca.plans.list()), orca.races.list(), orca.automations.list()) == (1, [], [])


def test_files_past_a_limit_are_listed_with_it(repo, home):
    folder = Path(orca.worktrees.create("task").path)
    sizes = {"a.txt": 2 * 10**6, "a.ipynb": 10**8, "a.png": 20 * 10**6}
    for name, size in sizes.items():
        sparse(folder / name, size + 1)
    engine = psutil.Process(orca.status().engine_pid)
    notes = {file["path"]: file["note"] for file in outcome(engine, "diff", TASK)["files"]}
    notes["a.png"] = outcome(engine, "diff.image", TASK | {"path": "a.png"})["note"]
    for name, size in sizes.items():
        assert f"{size // 10**6}.0 MB" in notes[name]
    write(folder, {"wide.csv": ",".join(f"c{number}" for number in range(2001)) + "\n"})
    assert "the limit is 2,000" in str(orca.diff("task", paths=["wide.csv"]).files[0].table)


@pytest.mark.parametrize(
    ("config", "words"),
    [("#" * (256 << 10) + "\n", "256 KiB"), ("worktree: {pool: 17}", "0 to 16")],
    ids=["size", "pool"],
)
def test_settings_past_a_limit(repo, home, config, words):
    write(home, {"config.yaml": config})
    with pytest.raises(orca.OrcaError, match=words):
        orca.worktrees.create("task")


def test_a_metrics_file_past_its_limit_fails_the_check(repo, home):
    check = "{ echo '{\"rmse\": 1}'; head -c 1100000 /dev/zero | tr '\\0' ' '; } > metrics.json"
    race = run_race(home, "touch new", check=check, minimize="rmse", metrics_file="metrics.json")
    assert "more than 1 MB to metrics.json" in race["a"].detail


def test_too_many_included_files(repo):
    write(repo, {".worktreeinclude": "cache/\n", ".gitignore": "cache/\n", "cache/0": ""})
    for number in range(50_000):
        os.link(repo / "cache/0", repo / f"cache/{number + 1}")
    engine = psutil.Process(orca.status().engine_pid)
    assert "50,000 files" in outcome(engine, "worktree.create", {"name": "task"}).message


def test_a_sample_past_its_limit(repo):
    with pytest.raises(orca.OrcaError, match="over 100,000 characters"):
        orca.race("Go", context={"text": orca.Sample(x(100_001))})
