"""Plans and recipes as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.plans import Decision, Plan, PlanBrief, Recipe
from jupyter_orca.client.page import AMBER, BLUE, BOLD, DIM, GREEN, RED, Cell, Page, brief

STYLES = {
    **dict.fromkeys(("completed", "merged", "review", "done"), GREEN),
    **dict.fromkeys(("failed", "check_failed"), RED),
    **dict.fromkeys(("needs_you", "conflict", "blocked"), AMBER),
    **dict.fromkeys(("planning", "running", "working", "checking"), BLUE),
}
ADVICE = {
    "gate": "orchestration gate-resolve --id {id} --resolution ANSWER",
    "question": "orchestration reply --id {id} --body ANSWER",
    "conflict": "plan conflicts --plan {plan}, and then plan integrate --resolve; or plan skip",
    "check": "plan log --plan {plan}, and then plan integrate --fix or --accept; or plan skip",
    "failure": "plan retry --plan {plan} --task {task}; or plan skip",
}


def _status(word: str) -> Cell:
    return word.replace("_", " "), STYLES.get(word, DIM)


def _indented(page: Page, text: str) -> None:
    for line in text.splitlines():
        page.add(f"  │ {line}")


def _decision(page: Page, plan: Plan, decision: Decision) -> None:
    options = f" ({' / '.join(decision['options'])})" if decision["options"] else ""
    page.add(f"\nNeeds you: {decision['title'] or plan['name']}", AMBER)
    _indented(page, decision["text"] + options)
    advice = ADVICE[decision["kind"]].format(plan=plan["id"], **decision)
    page.add(f"  jupyter-orca {advice}", DIM)


def _plan(page: Page, plan: Plan) -> None:
    page.table((), [[(plan["name"], BOLD), _status(plan["state"]), (plan["id"], DIM)]])
    names = {step["id"]: step["name"] for step in plan["tasks"]}
    rows = [
        [
            brief(step["name"]),
            _status(step["status"]),
            step["agent"] or "" if step["kind"] == "agent" else step["kind"].replace("_", " "),
            brief(", ".join(names[need] for need in step["needs"])),
            brief(step["detail"] or step["result"] or step["title"]),
        ]
        for step in plan["tasks"]
    ]
    if rows:
        page.table(("TASK", "STATUS", "BY", "NEEDS", ""), rows)
    for step in plan["tasks"]:
        # What the user is to start, or has waited for, is shown in full.
        report = step["result"] if step["kind"] == "report" else ""
        if text := step["spec"] if plan["state"] == "draft" else report:
            page.add(f"\n{step['name']}", BOLD)
            _indented(page, text)
    for decision in plan["decisions"]:
        _decision(page, plan, decision)
    page.add(f"\n{plan['summary']}")
    page.notes(plan["notes"])
    if plan["state"] == "draft":
        page.add(f"Start it with: jupyter-orca plan start --plan {plan['id']}", DIM)
    elif plan["state"] == "stopped":
        page.add(f"Go on with: jupyter-orca plan start --resume --plan {plan['id']}", DIM)
    elif plan["state"] == "review" and (worktree := plan["worktree"]):
        page.add(f"Read it with: jupyter-orca diff --worktree {worktree}", DIM)
        page.add(f"Land it with: jupyter-orca worktree merge --worktree {worktree}", DIM)
    elif plan["state"] == "review":
        page.add(f"jupyter-orca plan integrate --plan {plan['id']}", DIM)


def _plans(page: Page, plans: list[PlanBrief]) -> None:
    rows = ([p["name"], _status(p["state"]), p["id"], brief(p["summary"])] for p in plans)
    page.table(("NAME", "STATE", "ID", ""), rows)


def _recipes(page: Page, recipes: list[Recipe]) -> None:
    rows: list[list[Cell]] = [
        [
            recipe["name"],
            recipe["source"],
            ", ".join(
                each["name"] + "?" * (each["default"] is not None) for each in recipe["inputs"]
            ),
            (recipe["problem"], RED) if recipe["problem"] else recipe["description"],
        ]
        for recipe in recipes
    ]
    page.table(("NAME", "FROM", "INPUTS", ""), rows)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    Plan: _plan,
    list[PlanBrief]: _plans,
    list[Recipe]: _recipes,
}
