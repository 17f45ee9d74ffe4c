"""What there is to tell, as things stand."""

from collections.abc import Iterator
from typing import NamedTuple

from jupyter_orca.agents.status import agent_view
from jupyter_orca.orchestration.views import run_view
from jupyter_orca.races.standings import race_view
from jupyter_orca.store.tables import Store

HEADLINES = {
    "needs_you": "needs you",
    "failed": "failed",
    "rate_limited": "has hit its limit",
    "done": "has finished",
}


class News(NamedTuple):
    """A `headline` has only names and a status. `view` is where the phone page shows it."""

    subject: str
    occasion: str
    headline: str
    details: str
    view: str


def current_news(store: Store) -> list[News]:
    with store.changed:
        return [*_of_agents(store), *_of_races(store), *_of_runs(store)]


def _of_agents(store: Store) -> Iterator[News]:
    workers = {dispatch.agent for dispatch in store.dispatches.all()}
    for record in store.agents.all():
        worktree = store.worktrees.get(record.worktree)
        if not worktree or worktree.state != "ready":
            continue
        agent = agent_view(record)
        # The end of a lane or of a worker is told with its race or its run.
        if agent["status"] == "done" and worktree.race:
            continue
        if agent["status"] != "needs_you" and record.id in workers:
            continue
        if what := "has stalled" if agent["stalled"] else HEADLINES.get(agent["status"]):
            question = agent["question"]
            name = worktree.name if worktree.race else f"{agent['name']} in {worktree.name}"
            yield News(
                record.id,
                f"{what} {question['id'] if question else agent['since']}",
                f"{name} {what}",
                question["text"] if question else agent["last_message"] or agent["detail"],
                f"agent/{record.id}",
            )


def _of_races(store: Store) -> Iterator[News]:
    for record in store.races.all():
        if record.state == "open" and (race := race_view(store, record))["state"] == "finished":
            ended = max((lane["ended_at"] or 0 for lane in race["lanes"]), default=0)
            headline = f"The race {race['name']} has finished"
            yield News(record.id, str(ended), headline, race["summary"], f"race/{record.id}")


def _of_runs(store: Store) -> Iterator[News]:
    for record in store.runs.all():
        run = run_view(store, record)
        # Its objective is a prompt, so its id has to name it.
        name = f"The run {record.id}"
        asked = [(each["id"], each["body"]) for each in run["questions"] if each["for_user"]]
        asked += [
            (gate["id"], gate["question"])
            for gate in run["gates"]
            if gate["for_user"] and gate["status"] == "pending"
        ]
        for subject, text in asked:
            yield News(subject, "asked", f"{name} needs you", text, "")
        counts = run["counts"]
        if counts and not (counts.get("ready") or counts.get("dispatched")):
            ended = max(task["ended_at"] or 0 for task in run["tasks"])
            if counts.get("failed"):
                yield News(record.id, str(ended), f"{name} failed", run["objective"], "")
            elif counts.keys() == {"completed"}:
                yield News(record.id, str(ended), f"{name} has finished", run["objective"], "")
