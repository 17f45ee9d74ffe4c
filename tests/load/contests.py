"""Races and runs, each from its start until nothing of it is left."""

import random
import time
from collections import Counter
from pathlib import Path

from tests.load.desks import FATAL_TO_AGENTS, NUMBERS
from tests.load.ledger import PATIENCE, Problem, expect, missing
from tests.load.stage import ERRORS
from tests.support import wait_for


def race(ledger):
    name, began, do = f"race-{next(NUMBERS)}", time.monotonic(), ledger.do
    note = f"notes/{name}"
    check = f'read error < {note}; echo "{{\\"error\\": ${{error:-9}}}}"'
    rules = {"check": check, "minimize": "error", "protect": [], "agents": list(ERRORS)}
    id = do("race.start", lambda: ledger.find("race.list", name), prompt=name, name=name, **rules)
    id = id["id"]
    result = do("race.wait", race=id, timeout=PATIENCE)
    scores = {lane["name"]: lane["score"] for lane in result["lanes"] if lane["score"]}
    expect(scores.items() <= ERRORS.items(), f"{name} has the scores {scores}")
    whole = scores == ERRORS and result["best"] == "good"
    expect(whole or ledger.faults_since(began) & FATAL_TO_AGENTS, f"{name}: {result['summary']}")
    if best := result["best"]:
        do("race.pick", race=id, lane=best)
        won = {note: f"{ERRORS[best]}\n"}
        expect(not missing(ledger.stage.repo, won), f"The winner of {name} did not land")
        if random.random() < 0.3:
            lanes = do("race.undo", race=id)["lanes"]
            expect(missing(ledger.stage.repo, won), f"{name} was not undone")
            for lane in (lane for lane in lanes if lane["name"] in scores):
                path = _restored(ledger, lane["worktree"], began)
                lost = missing(path, {note: f"{ERRORS[lane['name']]}\n"})
                expect(not lost, f"{name}/{lane['name']} came back without its work")
        else:
            ledger.landed.update(won)
    do("race.discard", race=id)
    worktrees = {lane["worktree"] for lane in result["lanes"]}
    if "fill the disk" in ledger.faults_since(began):
        _await_recovery(ledger, worktrees)
    _delete(ledger, worktrees)
    do("race.delete", lambda: not ledger.find("race.list", name), race=id)
    ledger.counts["races"] += 1


def _restored(ledger, id, began):
    """Where a lane is. An undo that a fault has cut short leaves it in the trash, and says so."""

    def listed():
        ready = (each for each in ledger.do("worktree.list") if each["state"] == "ready")
        return next((each for each in ready if each["id"] == id), None)

    if not (lane := listed()):
        expect(ledger.faults_since(began), f"An undo did not bring back {id}")
        lane = ledger.do("worktree.restore", listed, worktree=id)
    return Path(lane["path"])


def _await_recovery(ledger, worktrees):
    """A half-removed lane is in neither list, until the engine that follows a full disk starts."""

    def listed():
        return {each["id"] for each in ledger.do("worktree.list") + ledger.do("trash.list")}

    wait_for(lambda: worktrees <= listed(), PATIENCE)


def _delete(ledger, worktrees):
    """Also those that a fault kept from being removed, as their user was told."""

    def has(listing, id):
        return any(entry["id"] == id for entry in ledger.do(listing))

    for id in worktrees:
        if has("worktree.list", id):
            ledger.do("worktree.remove", lambda id=id: has("trash.list", id), worktree=id)
    for id in worktrees:
        if has("trash.list", id):
            ledger.do("trash.empty", lambda id=id: not has("trash.list", id), worktree=id)


def run(ledger):
    """One worker crashes, one asks, one dies after its report, and the last needs them all."""
    name, began = f"run-{next(NUMBERS)}", time.monotonic()

    def do(verb, **args):
        return ledger.do(f"orchestration.{verb}", **args)

    def once(verb, **args):
        return do(verb, retry_request=f"{name}-{next(NUMBERS)}", **args)

    def task(subject, first="true", last="true", **named):
        steps = f"{first} && echo {subject} > done-{subject} && report {subject}"
        spec = f"until {steps}; do sleep 1; done; {last}"
        return once("task_create", spec=spec, run=id, **named)["id"]

    id = once("run_create", objective=name, auto=True, agents=["worker"])["id"]
    tasks = [
        task("a", f'{{ ! mkdir "$LOAD/{name}" || kill -9 $$; }}'),
        task("b", "o ask --question Which | grep -q Either"),
        task("c", last="exit 1"),
    ]
    last = task("d", "cat done-a done-b done-c > all", deps=tasks)
    received, delivery, deadline = {}, None, time.monotonic() + 2 * PATIENCE
    while not any(m["task_id"] == last and m["type"] == "worker_done" for m in received.values()):
        if time.monotonic() > deadline:
            raise Problem(f"{name} is stuck: {do('worker_list', run=id)}")
        batch = do("check", wait=True, ack=delivery, timeout_ms=5000, run=id)
        for message in batch["messages"]:
            expect(message["id"] not in received, f"{name} got a message twice")
            received[message["id"]] = message
            if message["type"] == "question":
                once("reply", id=message["id"], body="Either", run=id)
            elif message["type"] == "escalation":
                # A worker that a fault kept from starting is reported, and waits for a retry.
                unstarted = message["subject"].startswith("No worker could start")
                expect(unstarted and ledger.faults_since(began), f"{name}: {message}")
                once("task_update", id=message["task_id"], status="ready", run=id)
        delivery = batch["delivery_id"]
    reports = Counter(m["subject"] for m in received.values() if m["type"] == "worker_done")
    expect(reports == Counter("abcd"), f"{name} has the reports {reports}")
    lost = missing(Path(do("dispatch_show", task=last, run=id)["path"]), {"all": "a\nb\nc\n"})
    expect(not lost, f"The last task of {name} lacks the others' work")
    _delete(ledger, {worker["worktree"] for worker in do("worker_list", run=id)})
    ledger.counts["runs"] += 1
