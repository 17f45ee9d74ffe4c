"""How an automation's run stands, going by the records of what it started."""

from typing import NamedTuple

from jupyter_orca.agents.status import FAILED, agent_view
from jupyter_orca.api.results.agents import Tokens
from jupyter_orca.api.results.automations import FiringStatus
from jupyter_orca.api.results.plans import PlanState
from jupyter_orca.orchestration.plans.briefs import brief_of
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.races.standings import UNSETTLED, race_view
from jupyter_orca.store.automations import FiringRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store


class Standing(NamedTuple):
    status: FiringStatus
    detail: str
    needs_you: bool = False


GONE = Standing("stopped", "What it started was deleted.")
PLAN_ENDS: dict[PlanState, FiringStatus] = {
    "review": "completed",
    "done": "completed",
    "failed": "failed",
    "stopped": "stopped",
    "discarded": "stopped",
}


def standing_of(store: Store, queue: Queue, firing: FiringRecord) -> Standing:
    """Call it with the store locked."""
    if firing.status != "dispatched":
        return Standing(firing.status, firing.detail)
    if firing.race:
        return _of_race(store, firing.race)
    if firing.plan:
        return _of_plan(store, firing.plan)
    return _of_agent(store, queue, firing.agent or "")


def _of_agent(store: Store, queue: Queue, id: str) -> Standing:
    if not (record := store.agents.get(id)):
        return GONE
    agent = agent_view(record)
    status = agent["status"]
    if queue.has_failed(id):
        return Standing("failed", agent["detail"])
    if record.queued:
        return Standing("dispatched", queue.admission.reason(id) or "It waits in the queue.")
    if status in (*UNSETTLED, *FAILED):
        return Standing("dispatched", agent["detail"], status == "needs_you")
    if status == "done":
        return Standing("completed", "")
    return Standing("stopped", "Its agent was stopped or interrupted.")


def _of_race(store: Store, id: str) -> Standing:
    if not (record := store.races.get(id)):
        return GONE
    race = race_view(store, record)
    statuses = {lane["status"] for lane in race["lanes"]}
    if race["state"] == "running":
        return Standing("dispatched", race["summary"], "needs_you" in statuses)
    if "done" in statuses:
        return Standing("completed", race["summary"])
    return Standing("failed" if statuses & {*FAILED} else "stopped", race["summary"])


def _of_plan(store: Store, id: str) -> Standing:
    if not store.plans.get(id):
        return GONE
    brief = brief_of(store, id)
    status = PLAN_ENDS.get(brief["state"], "dispatched")
    return Standing(status, brief["summary"], brief["state"] == "needs_you")


def agents_of(store: Store, firing: FiringRecord) -> list[str]:
    if race := store.races.get(firing.race or ""):
        return [lane.agent for lane in race.lanes]
    if plan := store.plans.get(firing.plan or ""):
        attempts = (one for one in store.dispatches.all() if one.run == plan.run)
        return list({attempt.agent for attempt in attempts if attempt.agent})
    return [firing.agent] if firing.agent else []


def worktrees_of(store: Store, firing: FiringRecord) -> list[WorktreeRecord]:
    """Those that were made for it and are still there, less any that the user has pinned."""
    ids = [
        firing.worktree,
        *(one.worktree for one in store.agents.select(agents_of(store, firing))),
    ]
    if plan := store.plans.get(firing.plan or ""):
        ids.append(plan.worktree)
    return [
        worktree
        for worktree in store.worktrees.select(set(filter(None, ids)))
        if worktree.state == "ready"
        and worktree.created_at >= firing.started_at
        and not worktree.pinned
    ]


def tokens_of(store: Store, firing: FiringRecord) -> Tokens | None:
    agents = store.agents.select(agents_of(store, firing))
    if not (spent := [agent.tokens for agent in agents if agent.tokens]):
        return None
    before = firing.earlier_tokens or Tokens(input=0, cached=0, output=0, cost=0)
    costs = [one["cost"] for one in spent]
    priced = None not in (*costs, before["cost"])
    return Tokens(
        input=sum(one["input"] for one in spent) - before["input"],
        cached=sum(one["cached"] for one in spent) - before["cached"],
        output=sum(one["output"] for one in spent) - before["output"],
        cost=round(sum(filter(None, costs)) - (before["cost"] or 0), 8) if priced else None,
    )
