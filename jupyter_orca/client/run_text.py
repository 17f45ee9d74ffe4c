"""Runs, their tasks, workers, messages and gates as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results import runs
from jupyter_orca.client.page import AMBER, BLUE, BOLD, DIM, GREEN, RED, Cell, Page, brief, fields

COMMAND = "jupyter-orca orchestration"
STYLES = {
    **dict.fromkeys(("completed", "succeeded", "approved"), GREEN),
    **dict.fromkeys(("failed", "refused", "escalation"), RED),
    **dict.fromkeys(("blocked", "question", "open"), AMBER),
    **dict.fromkeys(("dispatched", "starting", "running"), BLUE),
    **dict.fromkeys(("pending", "queued", "stopped", "abandoned"), DIM),
}


def _word(status: str) -> Cell:
    return status, STYLES.get(status, "")


def _counts(run: runs.RunSummary) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in run["counts"].items())
    return (counts or "no tasks") + " (stopped)" * run["paused"]


def _quote(page: Page, text: str) -> None:
    # The bar keeps an agent's lines from passing for ours.
    for line in text.splitlines():
        page.add(f"  │ {line}")


def _overlaps(page: Page, overlaps: list[runs.Overlap]) -> None:
    page.notes(f"{o['path']} was changed by {', '.join(o['task_ids'])}." for o in overlaps[:20])
    if rest := len(overlaps[20:]):
        page.notes([f"So were {rest} more files."])


def _runs(page: Page, found: list[runs.RunSummary]) -> None:
    rows = ([r["id"], _counts(r), str(r["unread"] or ""), brief(r["objective"])] for r in found)
    page.table(("ID", "TASKS", "UNREAD", "OBJECTIVE"), rows)


def _run(page: Page, run: runs.Run) -> None:
    shown = {**run, "tasks": _counts(run), "unread": run["unread"] or None}
    fields(page, shown, "id", "objective", "coordinator", "agents", "tasks", "unread")
    if run["tasks"]:
        page.add()
        _tasks(page, run["tasks"])
    for question in run["questions"]:
        page.add()
        _message(page, question)
    for gate in (gate for gate in run["gates"] if not gate["approved"]):
        page.add()
        _gate(page, gate)
    _overlaps(page, run["overlaps"])


def _tasks(page: Page, tasks: list[runs.Task]) -> None:
    titles = {task["id"]: task["title"] for task in tasks}

    def detail(task: runs.Task) -> str:
        after = ", ".join(titles.get(id, id) for id in task["deps"])
        waits = task["status"] == "pending" and f"after {after}"
        return brief(task["detail"] or waits or task["result"])

    rows = (
        [t["id"], _word(t["status"]), brief(t["title"]), t["agent"] or "", detail(t)] for t in tasks
    )
    page.table(("ID", "STATUS", "TITLE", "AGENT", "DETAIL"), rows)


def _task(page: Page, task: runs.Task) -> None:
    names = ("id", "title", "status", "detail", "deps", "agent", "dispatch_id", "files_modified")
    fields(page, task, *names)
    for heading, text in (("Spec", task["spec"]), ("Report", task["result"])):
        if text and text != task["title"]:
            page.add(f"\n{heading}", BOLD)
            _quote(page, text)


def _workers(page: Page, workers: list[runs.Dispatch]) -> None:
    rows = (
        [
            w["id"],
            w["task_id"],
            _word(w["state"]),
            w["agent"],
            w["terminal_state"],
            brief(w["detail"]),
        ]
        for w in workers
    )
    page.table(("ID", "TASK", "STATE", "AGENT", "TERMINAL", "DETAIL"), rows)
    _overlaps(page, list({o["path"]: o for w in workers for o in w["overlaps"]}.values()))


def _worker(page: Page, worker: runs.Dispatch) -> None:
    names = ("id", "task_id", "state", "detail", "agent", "model", "effort", "agent_status")
    fields(page, worker, *names, "terminal", "path", "branch", "files_modified", "conflicts")
    _overlaps(page, worker["overlaps"])
    if worker["preamble"]:
        page.add()
        _quote(page, worker["preamble"])


def _message(page: Page, message: runs.Message) -> None:
    kind = [_word(message["type"]), _word(message["outcome"] or "")]
    page.table((), [[(message["id"], BOLD), *kind, f"{message['sender']} → {message['to']}"]])
    is_excerpt = message["body"].startswith(message["subject"].removesuffix("…"))
    _quote(page, "" if is_excerpt else message["subject"])
    _quote(page, message["body"])
    fields(
        page, message, "task_id", "files_modified", "report_path", "payload", "options", "answer"
    )
    _overlaps(page, message["overlaps"])
    if message["question_status"] == "pending":
        page.add(f"Answer with: {COMMAND} reply --id {message['id']} --body ANSWER", DIM)


def _messages(page: Page, messages: list[runs.Message]) -> None:
    for number, message in enumerate(messages):
        if number:
            page.add()
        _message(page, message)


def _delivery(page: Page, delivery: runs.Delivery) -> None:
    _messages(page, delivery["messages"])
    if id := delivery["delivery_id"]:
        behind = f", and {delivery['remaining']} more wait," if delivery["remaining"] else ""
        page.add(f"\nThese come again{behind} until: {COMMAND} check --ack {id}", DIM)
    elif not delivery["messages"]:
        page.add("The wait ran out." if delivery["timed_out"] else "No messages.")


def _decision(gate: runs.Gate) -> Cell:
    return _word({None: "open", True: "approved", False: "refused"}[gate["approved"]])


def _gates(page: Page, gates: list[runs.Gate]) -> None:
    rows = (
        [g["id"], g["task_id"], _decision(g), brief(g["question"]), brief(g["resolution"] or "")]
        for g in gates
    )
    page.table(("ID", "TASK", "DECISION", "QUESTION", "ANSWER"), rows)


def _gate(page: Page, gate: runs.Gate) -> None:
    page.table((), [[(gate["id"], BOLD), _decision(gate), f"on {gate['task_id']}"]])
    _quote(page, gate["question"])
    fields(page, gate, "options", "resolution")
    if not gate["approved"]:
        page.add(f"Decide with: {COMMAND} gate-resolve --id {gate['id']} --resolution ANSWER", DIM)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[runs.RunSummary]: _runs,
    runs.Run: _run,
    list[runs.Task]: _tasks,
    runs.Task: _task,
    list[runs.Dispatch]: _workers,
    runs.Dispatch: _worker,
    runs.WorkerOutput: lambda page, output: page.add(output["text"]),
    list[runs.Message]: _messages,
    runs.Message: _message,
    runs.Delivery: _delivery,
    runs.Answer: lambda page, answer: page.add(answer["answer"]),
    list[runs.Gate]: _gates,
    runs.Gate: _gate,
}
