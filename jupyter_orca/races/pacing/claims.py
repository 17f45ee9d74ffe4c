"""What a piece of work asks of the queue."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jupyter_orca.agents.accounts import USUAL
from jupyter_orca.api.results.queues import WorkKind
from jupyter_orca.store.agents import Launch

# While its worktree is made a worker is `preparing`. A `checking` lane counts only in its race.
ClaimState = Literal["preparing", "waiting", "running", "checking"]


class Seat(NamedTuple):
    """An agent's name, the CLI behind it, and a login to that."""

    agent: str
    vendor: str
    login: str

    @classmethod
    def of(cls, launch: Launch) -> "Seat":
        return cls(launch.name, launch.preset or launch.name, launch.account or USUAL)

    @property
    def account(self) -> str:
        return f"{self.vendor}/{self.login}"

    @property
    def keys(self) -> tuple[str, ...]:
        """The names under which it may have a limit."""
        return self.account, self.agent, self.vendor


@dataclass(frozen=True, kw_only=True)
class Claim:
    id: str
    kind: WorkKind
    title: str
    # The task that it is, or works on.
    task: str | None = None
    state: ClaimState
    # Where it runs, or those that take turns at such work.
    seats: tuple[Seat, ...]
    since: float
    # Its race or run. Groups share the places evenly.
    group: str
    group_limit: int | None = None
    host: str | None = None
    # The agents that wait for it.
    parents: tuple[str, ...] = ()
    # Since when it has waited for an answer.
    asked_at: float | None = None
    # Which limits of its account hold it back, and where it may go instead.
    heeds: Literal["all", "known", "none"] = "all"
    may_change_vendor: bool = False
    # Spare agents that turned out not to be able to take it, and why.
    unfit: dict[str, str] = field(default_factory=dict)
    # These are called with the store locked. `admit` gets the seat whose turn it is and the one
    # to use, and has to post the claim as running; `delay` gets the reason for waiting.
    admit: Callable[[Seat, Seat], None] = field(default=lambda *_: None, compare=False)
    delay: Callable[[str], None] = field(default=lambda _: None, compare=False)
