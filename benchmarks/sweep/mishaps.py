"""Journeys in which something fails, asks or has to wait."""

import json
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import wait_for
from benchmarks.sweep.interfaces import Stopwatch
from jupyter_orca.api.errors import OrcaError


def creations(do: Stopwatch) -> None:
    hook = Path(".git/hooks/post-checkout")
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    failed = [do.untimed("worktree.create", name=name, background=True).id for name in "ab"]
    for id in failed:
        do.untimed("worktree.wait", worktree=id)
    hook.unlink()
    do("worktree.cancel", worktree=failed[0])
    do("worktree.retry", worktree=failed[1])
    do.untimed("worktree.wait", worktree=failed[1])


def questions(do: Stopwatch) -> None:
    worktree = do.untimed("worktree.create", name="asked").id
    id = do.untimed("agent.run", worktree=worktree, agent="asker", prompt="Ask").id
    do("agent.answer", id=id, question=do.untimed("agent.wait", id=id).question.id, approve=True)
    do.untimed("agent.wait", id=id)

    it = {"run": (run := do.untimed("orchestration.run_create", objective="Ask").id)}
    with suppress(OrcaError):  # nobody answers this soon
        do.untimed("orchestration.ask", **it, question="Which?", timeout_ms=1)
    question = do.untimed("orchestration.run_show", id=run).questions[0].id
    do("orchestration.reply", **it, id=question, body="That one")
    do("orchestration.ask", **it, resume=question)
    task = do.untimed("orchestration.task_create", **it, spec="Think").id
    do("orchestration.dispatch", **it, task=task, to=id)
    do.untimed("orchestration.run_stop", id=run)


def failed_tasks(do: Stopwatch) -> None:
    recipe = Path.cwd().with_suffix(".yaml")
    recipe.write_text(json.dumps({"description": "Fail", "tasks": [{"name": "a", "spec": "a"}]}))
    it = {"plan": do.untimed("recipe.run", recipe=str(recipe), agents=["failer"]).id}
    for name in ("plan.retry", "plan.skip"):
        do.untimed("plan.wait", **it)
        do(name, **it, task="a")
    do.untimed("plan.discard", **it)


def queue(do: Stopwatch) -> None:
    race = do.untimed("race.start", prompt="Wait", agents=["scarce"] * 2).id
    waiting = wait_for(
        lambda: [one for one in do.untimed("queue.list").entries if one.state == "waiting"],
        "a lane to be queued",
    )
    do("queue.start", id=waiting[0].id)
    do.untimed("race.discard", race=race)


def usage_limit(do: Stopwatch) -> None:
    """With the tests' stand-in for Claude Code, to which a file `spent` means the limit."""
    account = Path.cwd().name
    spent = Path(do.untimed("account.add", agent="claude", name=account).folder, "spent")
    spent.touch()
    it = {"worktree": do.untimed("worktree.create", name="limited").id}
    agent = {"id": do.untimed("agent.run", **it, agent="claude", prompt="Go", account=account).id}
    do.untimed("agent.wait", **agent)
    do("queue.retry", account=f"claude/{account}")
    do("account.swap", **agent, account="default")
    do.untimed("agent.wait", **agent)
    do("conversation.show", **agent)
    do.untimed("agent.stop", **agent)
    do("conversation.delete", **agent)
