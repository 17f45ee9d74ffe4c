"""The limits of the queue, and where it may move work. Only the user's config.yaml counts."""

from typing import Annotated

from jupyter_orca.config.sections import NUMBER, Section


def _require_count(key: str, text: str | None, least: int) -> None:
    if text is not None and not (text.isdecimal() and len(text) < 7 and int(text) >= least):
        raise ValueError(f"`{key}` is {text!r}, and must be a whole number from {least} to 999999")


class FleetSection(Section, frozen=True):
    max_agents: Annotated[
        str | None, "Agents at work at once here (default: 8, or the cores if more)", NUMBER
    ] = None
    hosts: Annotated[
        dict[str, str], "The same by host (default: max_agents; for a cluster, 500)"
    ] = {}
    limits: Annotated[dict[str, str], "The same by AGENT or AGENT/ACCOUNT, wherever it runs"] = {}
    agents: Annotated[list[str], "Those that take turns at a run's tasks, if it names none"] = []
    spare_accounts: Annotated[
        dict[str, list[str]], "By agent, where work may move at a usage limit"
    ] = {}
    spare_agents: Annotated[list[str], "Other vendors' agents that it may move to then"] = []
    restarts: Annotated[str, "How often a worker that failed is started again", NUMBER] = "2"
    idle_seconds: Annotated[
        str, "How long a worker may be idle, or a question holds a place", NUMBER
    ] = "900"

    def __post_init__(self) -> None:
        for key, text in [("max_agents", self.max_agents), *(self.hosts | self.limits).items()]:
            _require_count(key, text, 1)
        _require_count("restarts", self.restarts, 0)
        _require_count("idle_seconds", self.idle_seconds, 1)
