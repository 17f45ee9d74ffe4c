"""A race's `agents`, from the forms that Python callers give them in."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from jupyter_orca.api.results.common import Trust


@dataclasses.dataclass(frozen=True)
class Agent:
    """A lane with settings of its own. Its `prompt` is added to the race's."""

    agent: str
    _: dataclasses.KW_ONLY
    model: str | None = None
    prompt: str | None = None
    trust: Trust | None = None
    effort: str | None = None
    account: str | None = None
    threads: int | None = None
    gpu: str | int | None = None
    host: str | None = None
    resources: dict[str, float] | None = None


def entrants(agents: Any) -> Any:
    if isinstance(agents, Mapping):
        return [_entrant(agent, name=name) for name, agent in agents.items()]
    if isinstance(agents, list | tuple):
        return [_entrant(agent) if isinstance(agent, Agent) else agent for agent in agents]
    return entrants([agents]) if isinstance(agents, Agent | str) else agents


def _entrant(agent: Any, **named: str) -> dict[str, Any]:
    fields = dataclasses.asdict(agent) if isinstance(agent, Agent) else {"agent": agent}
    return {key: value for key, value in fields.items() if value is not None} | named
