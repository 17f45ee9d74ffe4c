"""A large run, with workers that crash and an engine that is killed."""

import os
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support.runs import install_worker

o = orca.orchestration
TASKS, KILLS = 200, 5


def spec_of(number):
    steps = []
    if number % 10 == 3:
        steps.append(f'mkdir "$HOME/crashed-{number}" && kill -9 $$')
    if number % 20 == 5:
        steps.append(f"o send --subject note-{number} || exit")
    if number % 40 == 7:
        steps.append(f"o ask --question {number} | grep -q answer-{number} || exit")
    steps += [f"echo {number} >> done-{number}", f"report {number}"]
    # Dying after its report is no reason to do a task again.
    return "; ".join(steps + ["exit 1"] * (number % 25 == 9))


@pytest.mark.timeout(1000)
def test_every_task_is_completed_once_and_no_message_is_lost(repo, home):
    install_worker(home)
    run = o.run_create("Endure", agents=["worker"], max_parallel=8)
    tasks = []
    for number in range(TASKS - 1):
        deps = [tasks[-4], tasks[-2]] if number % 16 == 15 else []
        tasks.append(o.task_create(spec_of(number), deps=deps))
    last = o.task_create(f"cat done-* > all; report {TASKS - 1}", deps=tasks)

    received, delivery, killed = {}, None, []
    deadline = time.monotonic() + 900
    while not any(message["task_id"] == last["id"] for message in received.values()):
        assert time.monotonic() < deadline, o.run_show(run)["counts"]
        batch = o.check(wait=True, ack=delivery)
        if len(killed) < KILLS and len(received) > 10 + 35 * len(killed):
            # With a batch out that isn't acknowledged, and that we then forget.
            killed.append(orca.status()["engine_pid"])
            os.kill(killed[-1], signal.SIGKILL)
            delivery = None
            continue
        for message in batch["messages"]:
            assert message["id"] not in received
            assert message["type"] != "escalation", message
            received[message["id"]] = message
            if message["type"] == "question":
                o.reply(message, f"answer-{message['body']}")
        delivery = batch["delivery_id"]

    assert len(set(killed)) == KILLS
    assert len(list(Path.home().glob("crashed-*"))) == TASKS // 10
    assert Counter((m["type"], m["subject"]) for m in received.values()) == Counter(
        [("worker_done", str(number)) for number in range(TASKS)]
        + [("status", f"note-{number}") for number in range(5, TASKS, 20)]
        + [("question", str(number)) for number in range(7, TASKS, 40)]
    )
    assert {(task["status"], task["attempts"]) for task in o.task_list()} == {("completed", 1)}
    assert len(orca.worktrees.list()) == TASKS
    done = Path(o.dispatch_show(last)["path"], "all").read_text().split()
    assert sorted(map(int, done)) == list(range(TASKS - 1))
