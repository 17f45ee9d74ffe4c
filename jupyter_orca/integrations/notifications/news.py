"""What there is to tell, as things stand."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_orca.agents.status import FAILED, agent_view, status_of
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.api.results.plans import PlanBrief
from jupyter_orca.orchestration.plans.briefs import briefs, name_for
from jupyter_orca.orchestration.plans.places import agent_in
from jupyter_orca.races.standings import race_view
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.runs import OPEN, TaskRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.names import slug

HEADLINES = {
    "needs_you": "needs you",
    "failed": "failed",
    "rate_limited": "has hit its limit",
    "done": "has finished",
}
GUESSES = {"needs_you": "seems to need you", "done": "seems to have finished"}
OBSTACLES = {
    "conflict": "has a conflict",
    "check": "fails its check",
    "failure": "has a failed task",
}


class News(NamedTuple):
    """A `headline` has only names and a status. `view` is where the phone page shows it.

    `subject` is a record's id, and `occasion` differs for each thing that happens to it.
    """

    subject: str
    occasion: str
    headline: str
    details: str
    view: str = ""


def current_news(store: Store, ids: set[str] | None = None) -> list[News]:
    """Of what these records bear on, or of everything."""
    with store.changed:
        return list(_Desk(store, ids).news())


class _Desk:
    def __init__(self, store: Store, ids: set[str] | None) -> None:
        self._store = store
        self._plans = briefs(store, ids)
        runs = store.runs.select(plan["run"] or "" for plan in self._plans)
        self._ids = ids and ids | {run.coordinator for run in runs if run.coordinator}
        self._tasks: defaultdict[str, list[TaskRecord]] = defaultdict(list)
        for task in store.tasks.all():
            self._tasks[task.run].append(task)
        # By agent and by worktree: the plan or run that it works for, and that tells of its end.
        self._serves = {
            each.agent: each.run
            for each in store.dispatches.all()
            if each.agent and (each.state in OPEN or not each.borrowed)
        }
        for plan in store.plans.all():
            self._serves |= {id: plan.id for id in (plan.study, plan.worktree) if id}
        self._plan_of = {plan.run: plan.id for plan in store.plans.all()}
        # Their turns end while their workers go on.
        self._waiting = {run.coordinator for run in store.runs.all() if self._is_busy(run.id)}

    def news(self) -> Iterator[News]:
        store, ids = self._store, self._ids
        races = set(ids or ())
        for record in store.agents.select(ids):
            if (worktree := store.worktrees.get(record.worktree)) and worktree.state == "ready":
                races.add(worktree.race or "")
                yield from self._of_agent(agent_view(record), worktree)
        for race in store.races.select(None if ids is None else races):
            if race.state == "open" and (view := race_view(store, race))["state"] == "finished":
                ended = max((lane["ended_at"] or 0 for lane in view["lanes"]), default=0)
                headline = _sentence(f"{_race_name(race)} has finished")
                yield News(race.id, str(ended), headline, view["summary"], f"race/{race.id}")
        for plan in self._plans:
            yield from self._of_plan(plan)
        for firing in store.firings.select(ids):
            automation = store.automations.get(firing.automation)
            if automation and firing.status in ("dispatch_failed", "skipped_unavailable"):
                headline = f"The automation {automation.name} could not start"
                yield News(firing.id, "unstarted", headline, firing.detail)

    def _of_agent(self, agent: Agent, worktree: WorktreeRecord) -> Iterator[News]:
        id, status, question = agent["id"], agent["status"], agent["question"]
        race = self._store.races.get(worktree.race or "")
        owner = self._serves.get(id) or self._serves.get(worktree.id)
        if status == "done" and (race or owner or id in self._waiting):
            return
        if status in FAILED and owner:
            return
        kind = "has stalled" if agent["stalled"] else HEADLINES.get(status)
        if not kind:
            return
        if race:
            lane = next((each.name for each in race.lanes if each.agent == id), agent["name"])
            name = f"{lane} in {_race_name(race)}"
        else:
            name = f"{agent['name']} in {self._plan_name(owner) if owner else worktree.name}"
        yield News(
            id,
            f"{kind} {question['id'] if question else agent['since']}",
            f"{name} {GUESSES.get(status, kind) if agent['guess'] else kind}",
            question["text"] if question else agent["last_message"] or agent["detail"],
            f"agent/{id}",
        )

    def _of_plan(self, plan: PlanBrief) -> Iterator[News]:
        name = _sentence(self._plan_name(plan["id"]))
        for decision in plan["decisions"]:
            what = OBSTACLES.get(decision["kind"])
            subject = decision["task"] or "" if what else decision["id"]
            yield News(subject, decision["id"], f"{name} {what or 'needs you'}", decision["text"])
        if end := self._end_of(plan) if plan["run"] else self._proposal_of(plan):
            what, when = end
            yield News(plan["id"], f"{what} {when}", f"{name} {what}", plan["summary"])

    def _proposal_of(self, plan: PlanBrief) -> tuple[str, float] | None:
        planner = self._store.agents.get(plan["planner"] or "")
        if not planner or plan["state"] not in ("draft", "failed"):
            return None
        if status_of(planner) == "stopped":
            return None
        failed = self._store.plans[plan["id"]].detail
        return "could not be planned" if failed else "is ready to start", planner.turn_ended_at or 0

    def _end_of(self, plan: PlanBrief) -> tuple[str, float] | None:
        run, tasks = self._store.runs.get(plan["run"] or ""), self._tasks[plan["run"] or ""]
        if not (run and tasks):
            return None
        ended = max(task.ended_at or 0 for task in tasks)
        if plan["worktree"]:
            if plan["state"] != "review":
                return None
            mender = agent_in(self._store, plan["worktree"])
            return "is ready for review", max(ended, (mender and mender.turn_ended_at) or 0)
        if run.coordinator:
            # It may add tasks or try them again, so its own end is the news, if it got that far.
            lead = self._store.agents.get(run.coordinator)
            if not lead or status_of(lead) not in (*FAILED, "stopped") or (lead.since or 0) > ended:
                return None
        if plan["state"] == "review":
            return "has finished", ended
        statuses = {task.status for task in tasks}
        is_stuck = "failed" in statuses and statuses.isdisjoint(("ready", "dispatched"))
        return ("failed", ended) if is_stuck and plan["state"] == "running" else None

    def _is_busy(self, id: str) -> bool:
        busy = ("ready", "dispatched") if self._store.runs[id].automatic else ("dispatched",)
        return any(task.status in busy for task in self._tasks[id])

    def _plan_name(self, id: str) -> str:
        """A name that was made from the objective would give away a prompt."""
        plan = self._store.plans.get(self._plan_of.get(id, id))
        if plan and not plan.name.startswith(name_for(plan.objective)):
            return f"the plan {plan.name}"
        repo = (plan or self._store.runs[id]).repo
        return f"a {'plan' if plan else 'run'} in {os.path.basename(repo)}"


def _race_name(race: RaceRecord) -> str:
    """Likewise for one that was made from the prompt."""
    unnamed = re.escape(slug(race.request.prompt[:200], "race"))
    if re.fullmatch(rf"{unnamed}(-\d+)?", race.name):
        return f"a race in {os.path.basename(race.repo)}"
    return f"the race {race.name}"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
