"""Odd requests to a real engine. None may be answered with an internal error."""

import json
import os
import socket
from typing import Literal, get_args, get_origin

import jupyter_orca as orca
from jupyter_orca.api.home import PROTOCOL, engine_socket
from jupyter_orca.api.table import OPERATIONS
from tests.fuzz.seeds import JUNK, NUMBERS, TEXTS, for_each_seed, with_junk, with_noise
from tests.support import write
from tests.support.races import run_race

# Only what stays on this machine and in the test's folder, and leaves what the others need.
GROUPS = (
    *("worktree", "checkpoint", "comment", "review", "diff", "file", "terminal", "agent", "race"),
    *("orchestration", "automations", "conversation", "queue", "usage", "history"),
)
LEFT_OUT = ("from_", "move", "archive", "batch", "discard", "pick", "reset", "ports")
NEVER_GIVEN = {"repo", "host", "check_host", "cluster", "on", "output", "workspace", "recipe"}
TRIED = [
    operation
    for name, operation in OPERATIONS.items()
    if name.partition(".")[0] in GROUPS and not any(word in name for word in LEFT_OUT)
]


def failure(home, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(120)
        connection.connect(engine_socket(str(home)))
        connection.sendall(line + b"\n")
        connection.shutdown(socket.SHUT_WR)  # which ends a wait
        with connection.makefile("rb") as answers:
            answer = json.loads(answers.readlines()[-1])
    return answer.get("error", {"code": None})


def odd(chance, kind):
    """Mostly of the right type, so that it gets past the declaration."""
    if chance.random() < 0.05:
        return chance.choice(JUNK)
    if get_origin(kind) is Literal:
        return chance.choice(get_args(kind))
    if get_origin(kind) is list:
        return [odd(chance, get_args(kind)[0]) for _ in range(chance.randrange(3))]
    if get_origin(kind) is dict:
        return {chance.choice(TEXTS): odd(chance, get_args(kind)[1])}
    if options := get_args(kind):
        return odd(chance, chance.choice(options))
    return chance.choice({int: NUMBERS, float: NUMBERS, bool: [True, False]}.get(kind, TEXTS))


def test_the_engine_takes_or_refuses_any_request(repo, home):
    race = run_race(home, "echo 1 >> model.py")
    worktree = orca.worktrees.create("task")
    write(repo / worktree.path, {"model.py": "ERROR = 1\n"})
    agent = orca.agents.run(worktree, "a", "Go")
    run = orca.orchestration.run_create("Objective")
    task = orca.orchestration.task_create("Spec")
    usual = {"worktree": worktree.id, "race": race.id, "lane": "a", "path": "model.py"}
    usual |= {"agent": "a", "agents": ["a"], "provider": "a", "terminal": agent.terminal}
    usual |= {"run": run.id, "task": task.id, "trigger": "weekly"}
    ids = {
        "checkpoint": orca.checkpoints.create(worktree).id,
        "comment": orca.comments.add(worktree, "model.py", "Remark").id,
        "automations": orca.automations.create("auto", "Go", "a", "weekly").id,
        "orchestration": task.id,
    }
    codes = []

    def trial(chance):
        operation, args = chance.choice(TRIED), {}
        known = usual | {"id": ids.get(operation.operation.partition(".")[0], agent.id)}
        arguments = [each for each in operation.arguments() if each.name not in NEVER_GIVEN]
        for each in arguments:
            if each.name in known or each.required:
                args[each.name] = known.get(each.name, 1 if each.value_type is int else "text")
        for each in chance.sample(arguments, min(len(arguments), chance.choice([1, 1, 2]))):
            args[each.name] = odd(chance, each.value_type)
        request = {"protocol": PROTOCOL, "operation": operation.operation, "args": args}
        line = json.dumps(request | {"caller": caller}).encode()
        if chance.random() < 0.1:
            status = {"protocol": PROTOCOL, "operation": "status", "args": {}, "caller": caller}
            line = with_noise(chance, json.dumps(with_junk(chance, status)).encode())
        error = failure(home, line)
        assert error["code"] != "internal", (line[:500], error)
        codes.append(error["code"])

    caller = {"cwd": str(repo), "env": {key: os.environ[key] for key in ("PATH", "HOME")}}
    for_each_seed(150, trial)
    assert codes.count(None) > len(codes) / 10
