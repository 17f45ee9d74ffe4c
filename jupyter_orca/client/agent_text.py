"""Agents as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.agents import Agent, Question, how_to_answer
from jupyter_orca.api.results.common import Status
from jupyter_orca.client.page import (
    DIM,
    STYLES,
    Cell,
    Page,
    brief,
    fields,
)
from jupyter_orca.widgets import labels


def badge(status: Status) -> tuple[str, str]:
    return f"{labels.GLYPHS[status]} {labels.status_word(status)}", STYLES[status]


def _status(agent: Agent) -> Cell:
    text, style = badge(agent["status"])
    marks = [mark for mark in ("guess", "stalled") if agent.get(mark)]
    return (f"{text} ({', '.join(marks)})" if marks else text), style


def _agents(page: Page, agents: list[Agent]) -> None:
    rows = (
        [a["id"], a["name"], a.get("worktree_name", ""), _status(a), brief(a["detail"])]
        for a in agents
    )
    page.table(("ID", "AGENT", "WORKTREE", "STATUS", "DETAIL"), rows)


def _agent(page: Page, agent: Agent) -> None:
    shown = {**agent, "status": agent["status"] + " (guess)" * agent["guess"]}
    names = ("id", "name", "status", "terminal", "worktree", "exit_code")
    fields(page, shown, *names, "model", "effort", "account")
    question = agent["question"]
    if text := question["text"] if question else agent["detail"]:
        page.add(f"\n{text}")
    if question:
        ways_to_answer(page, agent["id"], question)
    if agent["stalled"]:
        page.notes(["It seems to have stalled. Look at its terminal, or interrupt it."])
    if agent["can_resume"] and (agent["stalled"] or agent["status"] != "done"):
        page.add(f"\nCarry on with: jupyter-orca agent resume --id {agent['id']}", DIM)


def ways_to_answer(page: Page, agent: str, question: Question) -> None:
    for number, choice in enumerate(question["choices"], 1):
        page.add(f"  {number}. {choice}")
    page.add(how_to_answer(agent, question), DIM)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    list[Agent]: _agents,
    Agent: _agent,
}
