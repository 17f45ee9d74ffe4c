"""A run's view as ipywidgets, with buttons for front ends that lack our extension."""

import sys
from typing import Any

from ipywidgets import HTML, Button, HBox, Text, VBox

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import plans
from jupyter_orca.api.operations.messages import Reply
from jupyter_orca.api.operations.orchestration import GateResolve
from jupyter_orca.api.results.plans import Decision, Plan
from jupyter_orca.client import live
from jupyter_orca.client.connection import call
from jupyter_orca.widgets.diff_parts import frame, notes
from jupyter_orca.widgets.labels import harmless
from jupyter_orca.widgets.markup import NO_MATH, escape

SHOWN_DECISIONS = 5


def _answer(decision: Decision, text: str) -> Operation[Any]:
    return (GateResolve if decision["kind"] == "gate" else Reply)(decision["id"], text)


def _choices(plan: str, decision: Decision) -> dict[str, Operation[Any]]:
    kind, task = decision["kind"], decision["task"] or ""
    if kind in ("gate", "question"):
        options = decision["options"] or (["Yes", "No"] if kind == "gate" else [])
        return {option: _answer(decision, option) for option in options}
    offered: dict[str, dict[str, Operation[Any]]] = {
        "check": {
            "Have an agent fix it": plans.MergePlan(plan, fix=True),
            "Go on anyway": plans.MergePlan(plan, accept=True),
        },
        "failure": {"Retry": plans.RetryTask(plan, task)},
    }
    return offered.get(kind, {}) | {"Leave out": plans.SkipTask(plan, task)}


def controls(id: str) -> Any:
    view, asked, steering, pane = HTML(), VBox(), HBox(), HTML()
    # A row stays as it is while its decision does, so that typing in it isn't lost.
    rows: dict[str, Any] = {}

    def perform(operation: Operation[Any]) -> None:
        try:
            call(operation, python=sys.executable)
            pane.value = ""
            live.refresh(id)
        except OrcaError as error:
            pane.value = frame("That failed", notes([error.message]))

    def button(label: str, operation: Operation[Any]) -> Any:
        made = Button(description=harmless(label), layout={"width": "auto"})
        made.on_click(lambda _: perform(operation))
        return made

    def row(decision: Decision) -> Any:
        text = f"<b>{escape(decision['title'])}</b> {escape(decision['text'])}"
        parts = [button(*choice) for choice in _choices(id, decision).items()]
        if decision["kind"] == "question":
            words, send = Text(placeholder="Your answer"), Button(description="Send")
            send.on_click(lambda _: perform(_answer(decision, words.value)))
            parts += [words, send]
        return VBox([HTML(f'<span class="{NO_MATH}">{text}</span>'), HBox(parts)])

    start, stop = (
        button("Start", plans.StartPlan(id, resume=True)),
        button("Stop", plans.StopPlan(id)),
    )

    def draw(plan: Plan, html: str) -> None:
        view.value, shown = html, plan["decisions"][:SHOWN_DECISIONS]
        rows.update({each["id"]: row(each) for each in shown if each["id"] not in rows})
        asked.children = [rows[each["id"]] for each in shown]
        startable, going = plan["state"] in ("draft", "stopped"), plan["state"] in live.UNDER_WAY
        steering.children = [start] * startable + [stop] * going

    live.follow(id, draw, "run")
    return VBox([view, asked, steering, pane])
