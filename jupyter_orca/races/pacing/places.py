"""What the records of a worker or an automation's agent mean for the queue."""

from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents import accounts, status
from jupyter_orca.agents.manager import CARRY_ON
from jupyter_orca.races.pacing.claims import Seat
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.queues import PlaceRecord
from jupyter_orca.store.tables import Store

# An error that only reads like a usage limit must not be tried again for ever.
LIMIT_TRIES = 30


def with_login(home: Path, launch: Launch, seat: Seat) -> Launch:
    if seat.login == Seat.of(launch).login:
        return launch
    if seat.login == accounts.USUAL:
        return replace(launch, account=None, account_folder=None)
    folder = accounts.listed(home, seat.vendor)[seat.login]
    return replace(launch, account=seat.login, account_folder=str(folder))


def explain_wait(store: Store, id: str, reason: str) -> None:
    """On the agent's card and its lane's row."""
    agent = store.agents[id]
    queued = agent.queued or agent.process == "unborn"
    if (agent.queued, agent.queue_reason) != (queued, reason):
        store.agents.update(id, queued=queued, queue_reason=reason)


def asked_at(agent: AgentRecord) -> float | None:
    return agent.since if status.status_of(agent) == "needs_you" else None


def is_down(agent: AgentRecord) -> bool:
    """It has failed or reached a limit, and we know which."""
    failed = status.status_of(agent) in status.FAILED
    return failed and not (agent.queued or status.lacks_detail(agent))


def was_taken_up(place: PlaceRecord, agent: AgentRecord) -> bool:
    """The user has set it to work again while it waited or rested."""
    works = status.status_of(agent) in ("starting", "working") and not agent.stopping
    return works and (place.retrying or place.resting)


def waiters(store: Store, parent: str | None, task_id: str) -> tuple[str, ...]:
    """The agents that may be waiting for a piece of work."""
    agents = [parent]
    if task := store.tasks.get(task_id):
        above = store.tasks.get(task.parent or "")
        attempts = store.dispatches.select(above.attempts[-1:] if above else [])
        agents += [store.runs[task.run].coordinator, *(attempt.agent for attempt in attempts)]
    return tuple(dict.fromkeys(filter(None, agents)))


def may_retry(store: Store, place: PlaceRecord, agent: AgentRecord, restarts: int) -> bool:
    worktree = store.worktrees.get(agent.worktree)
    if place.settled or agent.stopping or not agent.terminal:
        return False
    if not worktree or worktree.state != "ready" or worktree.provisions.setup == "failed":
        return False
    if status.status_of(agent) == "rate_limited":
        return place.limit_tries < LIMIT_TRIES
    return place.restarts < restarts


def next_prompts(place: PlaceRecord, agent: AgentRecord) -> list[str]:
    """A process that starts without its conversation has to hear the task again."""
    if agent.process == "unborn":
        return [*place.prompts, *agent.queue]
    waiting = [*agent.unsent, *agent.queue, *place.prompts]
    if not place.retrying:
        return waiting
    goes_on = agent.process == "live" and not needs_new_process(agent)
    if goes_on or status.has_conversation(agent):
        return [CARRY_ON, *waiting]
    # It may have ended before it was given its task.
    return [f"{place.task}\n\n{CARRY_ON}", *(text for text in waiting if text != place.task)]


def needs_new_process(agent: AgentRecord) -> bool:
    limited = status.LIMIT in agent.dialogs or status.is_stuck_at_limit(agent)
    return agent.process == "live" and limited
