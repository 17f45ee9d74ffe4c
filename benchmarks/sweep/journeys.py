"""Calls in an order that works. Each journey runs in the working folder, a built repository."""

import json
import sys
import time
from pathlib import Path

from benchmarks.harness import run
from benchmarks.sweep.interfaces import Stopwatch
from benchmarks.sweep.shapes import CHECK, WORK

PLAN = {"tasks": [{"name": name, "spec": name} for name in ("one", "two")]}
SCRIPTS = {
    "worker": WORK,
    "idler": "exec cat",
    "planner": f"echo '{json.dumps(PLAN)}' > orca-plan.json",
    "writer": 'echo done > "$ORCA_WORKSPACE_NAME.txt"',
    "drafter": "echo A message",
    "failer": "exit 1",
    "scarce": "exec cat",
    "asker": r"say() { printf '\033]7501;state=%s\007' $1; }; say blocked:kind=permission; "
    "read answer; say done; exec cat",
}
CONFIG = {
    "agents": [{"name": n, "command": ["sh", "-c", s, n, "{prompt}"]} for n, s in SCRIPTS.items()],
    "fleet": {"max_agents": 200, "limits": {"scarce": 1}, "restarts": 0},
}
SCORED = {"check": CHECK, "minimize": "error", "protect": []}


def review(do: Stopwatch) -> None:
    """From a new worktree to its merge and removal."""
    id = do("worktree.create", name="task").id
    it = {"worktree": id}
    run("sh", "-c", WORK, cwd=Path(do("worktree.wait", **it).path))
    do("worktree.ps")
    do("worktree.find", query="model")
    do("diff", **it)
    do("diff.file", **it, path="model.py")
    do("worktree.parts", **it)
    checkpoint = do("checkpoint.create", **it).id
    do("file.edit", **it, path="error", before="4\n", after="3\n")
    do("checkpoint.restore", **it, id=checkpoint)
    do("comment.add", **it, path="model.py", line=1, text="Why?")
    do("review.mark", **it, path="model.py")
    do("review.show", **it)
    do("worktree.radar")
    do("worktree.conflicts", **it)
    do("worktree.du")
    do("worktree.merge", **it)
    do("worktree.undo", **it)
    do("ship.commit", **it, message="Work")
    confirmation = do("ship.preview", **it).confirmation
    do("ship.push", **it, **({"confirm": confirmation} if confirmation else {}))
    do("worktree.remove", **it)
    do("worktree.restore", **it)
    do("worktree.archive", **it)


def race(do: Stopwatch, lanes: int = 2) -> str:
    """From its start until the pick has been undone. Gives its id."""
    name, agents = f"race-{time.time_ns()}", ["worker"] * lanes
    id: str = do("race.start", prompt="Lower it", name=name, agents=agents, **SCORED).id
    it = {"race": id}
    assert do("race.wait", **it).best
    for name in ("race.show", "race.board", "race.compare", "race.prompts"):
        do(name, **it)
    do("race.report", **it, output=str(Path.cwd().with_suffix(".html")))
    do("worktree.ps")
    do("race.pick", **it, lane="worker")
    do("race.collect", **it)
    do("race.undo", **it)
    return id


def lanes(do: Stopwatch, count: int = 2) -> None:
    id = race(do, count)
    do("race.discard", race=id)
    do("trash.empty")
    do("race.delete", race=id)


def work(do: Stopwatch) -> None:
    review(do)
    lanes(do)


def rounds(do: Stopwatch) -> None:
    it = {"race": race(do)}
    do("race.compare_cell", **it, path="notes.ipynb", cell=2)
    for name in ("race.log", "race.plots"):
        do(name, **it, lane="worker")
    do("race.send", **it, lane="worker", text="More")
    for name in ("race.refine", "race.next_round"):
        do("race.wait", **it)
        do(name, **it, text="More")
    do("race.stop", **it)
    do("race.discard", race=do("race.again", **it).id)
    for name in ("race.list", "history", "leaderboard", "usage", "queue.list"):
        do(name)


def views(do: Stopwatch) -> None:
    """What the panel and a diff's tab ask for, and the small commands."""
    it = {"worktree": (made := do("worktree.create", name="viewed")).id}
    run("sh", "-c", WORK, cwd=Path(made.path))
    do("diff.draw", **it, offset=0, limit=100)
    do("diff.cells", **it, path="notes.ipynb", start=0, stop=5)
    do("diff.outputs", **it, path="notes.ipynb", old_index=1, new_index=1)
    do("diff.image", **it, path="plot.svg")
    Path(made.path, "rows.csv").write_text("a,b\n1,2\n")
    do("diff.table", **it, path="rows.csv")
    do("worktree.watch", worktrees=[made.id])
    do("worktree.set", **it, comment="Seen")
    do("ship.stage", **it, paths=["model.py"])
    for name in ("worktree.locate", "worktree.ports", "checkpoint.list", "review.finish"):
        do(name, **it)
    do("worktree.batch", action="remove", worktrees=[made.id])
    do("repo.add", path=str(Path.cwd()))
    for name in ("repo.show", "repo.list", "worktree.list", "trash.list", "approve", "doctor"):
        do(name)
    for name in ("status", "host.list", "cluster.list", "notification.list", "ticket.links"):
        do(name)
    do("documents.locate", paths=[f"{Path.cwd()}/model.py"])
    do("documents.touch", path=f"{Path.cwd()}/model.py")
    account = {"agent": "codex", "name": Path.cwd().name}
    do("account.add", **account)
    do("account.vendors")
    do("account.list")
    do("account.login", **account)
    do("account.remove", **account)


def agents(do: Stopwatch) -> None:
    it = {"worktree": (made := do("worktree.create", name="busy")).id}
    agent = {"id": do("agent.run", **it, agent="worker", prompt="Work").id}
    do("agent.wait", **agent)
    do("agent.seen", **agent)
    do("agent.send", **agent, text="More")
    do("agent.wait", **agent)
    comment = {"id": do("comment.add", **it, path="model.py", line=1, text="Why?").id}
    do("comment.edit", **comment, text="Why not?")
    do("comment.list", **it)
    do("comment.send", **it)
    do("comment.resolve", **comment)
    do("comment.remove", **comment)
    do("agent.wait", **agent)
    do("conversation.list")
    agent = {"id": do("agent.handoff", **agent, agent="idler").id}
    do("agent.list")
    do("agent.interrupt", **agent)
    do("agent.stop", **agent)
    do("agent.resume", **agent, prompt="Go on")
    do("agent.stop", **agent)
    terminal = {"terminal": do("terminal.create", **it, command="cat").id}
    do("terminal.send", **terminal, text="model.py", enter=True)
    do("terminal.wait", **terminal, text="model.py")
    do("terminal.links", **terminal, words=["model.py"])
    do("terminal.attach", **terminal, paths=[f"{made.path}/model.py"])
    do("terminal.read", **terminal)
    do("terminal.list")
    do("terminal.close", **terminal)


def runs(do: Stopwatch, count: int = 2) -> None:
    """A run with this many tasks, messages and gates, most of them made untimed."""
    id = do("orchestration.run_create", objective="Do it").id
    it, tasks = {"run": id}, list[str]()
    for number in range(count):
        call = do if number >= count - 2 else do.untimed
        deps = tasks[number // 2 : number // 2 + 1] if number < count - 2 else []
        tasks.append(
            call("orchestration.task_create", **it, spec=f"Task {number}", **_deps(deps)).id
        )
        message = call("orchestration.send", **it, subject=f"Note {number}", to=f"run:{id}").id
    gate = do("orchestration.gate_create", **it, task=tasks[-1], question="Go?").id
    for name in ("gate_list", "task_list", "inbox", "check"):
        do(f"orchestration.{name}", **it)
    do("orchestration.gate_resolve", **it, id=gate, resolution="yes")
    do("orchestration.reply", **it, id=message, body="Noted")
    do("orchestration.task_update", **it, id=tasks[-1], spec="The last")
    do("orchestration.task_show", id=tasks[-1])
    worker = {"dispatch": do("orchestration.worker_start", **it, task=tasks[-1], agent="idler").id}
    do("orchestration.dispatch_show", **it, task=tasks[-1])
    do("orchestration.worker_list", **it)
    for name in ("show", "read", "retain", "stop", "release"):
        do(f"orchestration.worker_{name}", **it, **worker)
    other = do("orchestration.worker_start", **it, task=tasks[-2], agent="idler").id
    do("orchestration.worker_abandon", **it, dispatch=other)
    for name in ("use", "show", "stop", "resume", "stop", "wait"):
        do(f"orchestration.run_{name}", id=id)
    for name in ("orchestration.run_current", "orchestration.run_list", "plan.list", "queue.list"):
        do(name)
    do("plan.show", plan=id)
    do("plan.board", plan=id)
    do("orchestration.reset", **it, all=True)


def _deps(tasks: list[str]) -> dict[str, list[str]]:
    return {"deps": tasks} if tasks else {}


def records(do: Stopwatch, count: int) -> None:
    runs(do, count)
    it = {"worktree": (made := do("worktree.create", name="talked")).id}
    run("sh", "-c", WORK, cwd=Path(made.path))
    for number in range(count // 10):
        do.untimed("comment.add", **it, path="model.py", line=1 + number % 30, text="Why?")
        do.untimed("checkpoint.create", **it)
    do("comment.add", **it, path="model.py", line=1, text="Why?")
    for name in ("checkpoint.create", "checkpoint.list", "comment.list", "review.show"):
        do(name, **it)
    do("worktree.remove", **it)


def plans(do: Stopwatch) -> None:
    plan = do("plan.create", objective="Do it", agents=["writer"], planner="planner", check="true")
    it = {"plan": plan.id}
    do("plan.wait", **it)
    do("plan.revise", **it, text="Again")
    do("plan.wait", **it)
    do("plan.edit", **it, task="one", spec="The first")
    for name in ("start", "wait", "integrate", "wait", "conflicts", "log", "stop", "discard"):
        do(f"plan.{name}", **it)
    do("recipe.list")
    recipe = Path.cwd().with_suffix(".yaml")
    recipe.write_text(json.dumps({"description": "Do it", **PLAN}))
    do("plan.discard", plan=do("recipe.run", recipe=str(recipe), agents=["writer"]).id)
    job = {"name": f"job-{time.time_ns()}", "prompt": "Write", "provider": "writer"}
    it = {"id": do("automations.create", **job, trigger="weekly").id}
    do("automations.edit", **it, prompt="Write more")
    do("automations.wait", id=do("automations.run", **it).id)
    do("automations.list")
    for name in ("show", "runs", "remove"):
        do(f"automations.{name}", **it)


def forget(do: Stopwatch) -> None:
    """The last journey in a repository."""
    for worktree in do.untimed("worktree.list"):
        do.untimed("worktree.remove", worktree=worktree.id)
    do("repo.remove", repo=str(Path.cwd()))


def browser(do: Stopwatch) -> None:
    it = {"worktree": (made := do("worktree.create", name="browsed")).id}
    Path(made.path, "page.html").write_text("<input><button>Go</button>" + "<p>Text</p>" * 500)
    do("goto", **it, url=f"{made.path}/page.html")
    do("fill", **it, selector="input", value="a")
    do("type", **it, selector="input", input="b")
    do("keypress", **it, key="Tab")
    for name in ("click", "wait"):
        do(name, **it, selector="button")
    do("eval", **it, expression="1")
    for name in ("snapshot", "screenshot", "scroll", "console", "viewer.screens"):
        do(name, **it)
    do("viewer.frame", **it, kind="browser")
    do("viewer.input", **it, kind="browser", gestures=[{"type": "move", "x": 0.1, "y": 0.1}])
    picked = do("viewer.pick", **it, point=[0.01, 0.02], details=True)
    comment = do("comment.annotate", **it, path="page.html", text="Why?", picture=picked.picture)
    do("comment.picture", id=comment.id)
    do("browser.annotate", **it, selector="button", text="Why?")
    do("browser.emulate", **it, device="phone")
    do("browser.go", **it, to="reload")
    do("browser.stop", **it)


def display(do: Stopwatch) -> None:
    it = {"worktree": do("worktree.create", name="shown").id}
    do("computer.start", **it)
    do(
        "computer.launch",
        **it,
        command=f"{sys.executable} -c 'import tkinter as t; t.Tk().mainloop()'",
    )
    for name in ("computer.click", "computer.scroll"):
        do(name, **it, x=5, y=5)
    do("computer.type", **it, text="a")
    do("computer.key", **it, key="Tab")
    do("computer.screenshot", **it)
    do("computer.stop", **it)
