"""The limits of the queue, and where it may move work. Only the user's config.yaml counts."""

from jupyter_orca.config.sections import Section


def _require_count(key: str, text: str | None, least: int) -> None:
    if text is not None and not (text.isdecimal() and len(text) < 7 and int(text) >= least):
        raise ValueError(f"`{key}` is {text!r}, and must be a whole number from {least} to 999999")


class FleetSection(Section, frozen=True):
    max_agents: str | None = None
    # By host; and by agent, such as `codex`, or account, such as `claude/work`.
    hosts: dict[str, str] = {}
    limits: dict[str, str] = {}
    # Those that take turns at tasks for which none was named.
    agents: list[str] = []
    # Where work may go when its own account has reached a limit.
    spare_accounts: dict[str, list[str]] = {}
    spare_agents: list[str] = []
    restarts: str = "2"
    idle_seconds: str = "900"

    def __post_init__(self) -> None:
        for key, text in [("max_agents", self.max_agents), *(self.hosts | self.limits).items()]:
            _require_count(key, text, 1)
        _require_count("restarts", self.restarts, 0)
        _require_count("idle_seconds", self.idle_seconds, 1)
