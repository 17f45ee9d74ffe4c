"""Runs, tasks, gates and messages, as the person uses them."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca import OrcaError
from jupyter_orca.orchestration.gates import is_approval
from jupyter_orca.orchestration.graph import overlaps
from jupyter_orca.store.runs import TaskRecord
from tests.support import shell_agents, wait_for
from tests.support.runs import cli

o = orca.orchestration


def test_the_documented_commands(repo, home):
    shell_agents(home, codex="echo x > a.py; echo y > b.py; echo ready; exec sleep 600")
    run = cli("run-create", "--objective", "Audit the site")
    task = cli("task-create", "--spec", "-Audit it", "--task-title", "Audit")
    later = cli("task-create", "--spec", "Fix it", "--deps", json.dumps([task["id"]]))
    assert (task["status"], later["status"], task["run_id"]) == ("ready", "pending", run["id"])
    assert "It waits for Audit" in cli("worker-start", "--task", later["id"], ok=False)["message"]
    place = ["--worktree", "new-child", "--name", "audit"]
    worker = cli("worker-start", "--task", task["id"], *place, "--agent", "codex")
    assert (worker["status"], worker["branch"]) == ("dispatched", "audit")
    wait_for(lambda: "ready" in o.worker_read(worker)["text"])
    assert o.worker_show(worker)["files_modified"] == ["a.py", "b.py"]

    with ThreadPoolExecutor() as pool:
        question = ["--question", "Which?", "--options", "shared,page-only"]
        asking = pool.submit(cli, "ask", "--to", worker["terminal"], *question)
        (asked,) = o.check(wait=True, terminal=worker["handle"])["messages"]
        assert asked["options"] == ["shared", "page-only"]
        cli("reply", "--id", asked["id"], "--body", "shared", "--from", worker["handle"])
        assert asking.result()["answer"] == "shared"
        with pytest.raises(OrcaError, match='answered "shared" already'):
            o.reply(asked, "page-only")

        types = ["--types", "worker_done,escalation,question"]
        waiting = pool.submit(cli, "check", "--wait", *types, "--timeout-ms", "900000")
        report = ["send", "--type", "worker_done", "--subject", "Audited", "--body", "All fine"]
        report += ["--task-id", task["id"], "--dispatch-id", worker["id"]]
        sent = cli(*report, "--outcome", "succeeded", "--files-modified", "a.py")
        delivery = waiting.result()
    assert (sent["files_modified"], sent["files_claimed"]) == (["a.py", "b.py"], ["a.py"])
    assert [message["id"] for message in delivery["messages"]] == [sent["id"]]
    assert cli(*report, "--outcome", "succeeded")["id"] == sent["id"]
    assert cli(*report, "--outcome", "failed", ok=False)["code"] == "stale"
    assert [each["status"] for each in o.task_list()] == ["completed", "ready"]
    assert "All fine" in repr(o.task_show(task))

    assert o.worker_retain(worker)["terminal_state"] == "retained"
    assert o.worker_release(worker)["agent_status"] == "stopped"
    assert "ready" in o.worker_read(worker)["text"]
    assert Path(worker["path"], "a.py").exists()
    for shown in (o.run_show(), o.run_list(), o.worker_list(), o.inbox(), o.check()):
        assert "_" in repr(shown)


def test_messages_come_until_acknowledged_and_repeats_do_nothing(repo):
    with pytest.raises(OrcaError, match="run-create"):
        o.task_list()
    first, run = o.run_create("First"), o.run_create("Second", retry_request="r")
    assert o.run_create("Second", retry_request="r")["id"] == run["id"] == o.run_current()["id"]
    with pytest.raises(OrcaError, match="other arguments"):
        o.run_create("Third", retry_request="r")
    sent = [o.send(f"Note {n}", retry_request=f"k{n % 60}")["id"] for n in [*range(60), 0]]
    assert sent[0] == sent[-1]
    assert o.check(wait=True, types="question", timeout_ms=10)["timed_out"]
    assert o.check(peek=True)["delivery_id"] is None
    batch = o.check()
    orca.shutdown()
    again = o.check(wait=True, types="question")
    assert again["replayed"]
    assert (again["delivery_id"], again["messages"]) == (batch["delivery_id"], batch["messages"])
    assert again["remaining"] == 10
    rest = o.check(ack=batch["delivery_id"])
    assert o.check(ack=batch["delivery_id"])["delivery_id"] == rest["delivery_id"]
    assert [m["id"] for m in (*batch["messages"], *rest["messages"])] == sent[:60]
    assert o.check(ack=rest["delivery_id"])["count"] == 0
    assert o.check(all=True)["count"] == 60

    with pytest.raises(OrcaError, match="--resume"):
        o.ask("Which?", timeout_ms=10)
    (question,) = o.run_show()["questions"]
    assert question["for_user"]
    o.reply(question, "That one")
    assert o.ask(resume=question)["answer"] == "That one"

    for bad, cause in (
        (lambda: o.check(ack="delivery_1"), "no delivery"),
        (lambda: o.check(types="finished"), "no type of message"),
        (lambda: o.send("Hi", to="nobody"), "Nobody has the handle"),
        (lambda: o.send("Hi", to="@all"), "No worker"),
        (lambda: o.send("Hi", payload="{"), "not JSON"),
        (lambda: o.send("Hi", "x" * 300_000), "over 200 kB"),
        (lambda: o.task_create(" "), "empty"),
        (lambda: o.task_create("A", deps="[task_1]"), "not a JSON array"),
        (lambda: o.task_create("A", deps="task_1"), "has no task"),
        (lambda: o.task_create("A", agent="nobody"), "no agent named"),
    ):
        with pytest.raises(OrcaError, match=cause):
            bad()
    assert o.run_use(first)["id"] == o.task_create("In the first")["run_id"]
    o.reset(all=True)
    assert [each["id"] for each in o.run_list()] == [run["id"]]


def test_gates_and_cycles(repo):
    o.run_create("Ship")
    a = o.task_create("A")
    b = o.task_create("B", deps=[a])
    c = o.task_create("C", deps=[b])
    with pytest.raises(OrcaError, match=r"A \(\w+\) → C \(\w+\) → B \(\w+\) → A \("):
        o.task_update(a, deps=[c])
    assert o.task_show(a)["deps"] == []

    def statuses():
        return [task["status"] for task in o.task_list()]

    gate = cli("gate-create", "--task", b["id"], "--question", "Go?", "--options", '["yes","no"]')
    o.task_update(a, "completed")
    assert statuses() == ["completed", "blocked", "pending"]
    with pytest.raises(OrcaError, match="not one of the options"):
        o.gate_resolve(gate, "maybe")
    assert not cli("gate-resolve", "--id", gate["id"], "--resolution", "No")["approved"]
    for start in (lambda: o.task_update(b, "ready"), lambda: o.worker_start(b)):
        with pytest.raises(OrcaError, match=gate["id"]):
            start()
    assert statuses() == ["completed", "blocked", "pending"]
    o.gate_resolve(gate, "yes")
    assert statuses() == ["completed", "ready", "pending"]
    with pytest.raises(OrcaError, match="already"):
        o.gate_resolve(gate, "no")
    o.task_update(a, "failed", "It broke")
    assert "which has failed" in o.task_show(b)["detail"]
    assert "approved" in repr(o.gate_list())


def test_what_counts_as_no():
    for answer in ("no", "No.", '"no"', "Don't ship", "rejected: too risky", "Not yet", "no-go"):
        assert not is_approval(answer, [])
        assert not is_approval(answer, ["now", answer])
    assert not is_approval("Send back", ["Approve", "Send back"])
    for answer in ("yes", "Approved.", '"OK"', "Yes, go ahead!", "yes please", "go"):
        assert is_approval(answer, [])
    for answer in ("Yes, but not on Friday", "postgres", "no-cache", "notebooks"):
        assert is_approval(answer, ["sqlite", answer])
    hedged = ("ok wait", "Yes, once the backup is done", "sure?", "I need to think", "hayir")
    unclear = [(answer, []) for answer in (*hedged, "I don't think so", "maybe", "negative")]
    unclear += [(answer, ["Now", answer]) for answer in ("Absolutely not", "👎")]
    for answer, options in unclear:
        with pytest.raises(OrcaError, match="yes or no"):
            is_approval(answer, options)


def test_overlaps_are_between_tasks_that_do_not_build_on_each_other():
    chance = random.Random(7)
    for _ in range(200):
        tasks, before, paths = [], {}, {}
        for id in "abcdefg":
            deps = [other for other in before if chance.random() < 0.3]
            before[id] = {id}.union(*(before[dep] for dep in deps))
            paths[id] = chance.sample("xyz", chance.randrange(3))
            tasks.append(TaskRecord(id=id, created_at=0, run="r", title=id, spec="", deps=deps))
        expected = {
            (path, one)
            for one in before
            for other in before
            for path in {*paths[one]} & {*paths[other]}
            if one not in before[other] and other not in before[one]
        }
        chance.shuffle(tasks)
        found = overlaps(tasks, paths)
        assert {(each["path"], id) for each in found for id in each["task_ids"]} == expected
