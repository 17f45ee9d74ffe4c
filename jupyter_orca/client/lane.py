"""A lane as an object. It holds a name, and asks the engine for all else through its race."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import races
from jupyter_orca.api.operations.agents import AnswerAgent
from jupyter_orca.api.operations.diffs import DiffWorktree
from jupyter_orca.api.operations.reviews import AddComment, ListComments, SendComments
from jupyter_orca.api.results.races import Lane as LaneView
from jupyter_orca.api.results.races import Race as RaceView
from jupyter_orca.client.arguments import several
from jupyter_orca.client.session import say
from jupyter_orca.client.steps import step_key, with_key
from jupyter_orca.widgets.labels import harmless

if TYPE_CHECKING:
    from jupyter_orca.client.race import Race


class Verbatim(str):
    """A text that a cell shows as it is, without quotes and escapes."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(harmless(self))


class Fields:
    """Offers the fields of the engine's record as attributes, read anew each time."""

    _fields: tuple[str, ...]

    def _record(self) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self._record()[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]


class Lane(Fields):
    """One agent of a race, with its worktree.

    It has `name`, `status`, `detail`, `path`, `passed`, `metrics`, `score` and `flags`.
    """

    _fields = tuple(LaneView.__annotations__)

    def __init__(self, race: "Race", name: str) -> None:
        self._race = race
        self.name = name

    @property
    def prompt(self) -> str:
        """Exactly what the agent was first told."""
        return self._race._first_prompts().get(self.name, Verbatim())

    @property
    def question(self) -> Any:
        """The dialog that the agent shows, with its `text` and `choices`, or None."""
        return self._record().get("question")

    def diff(
        self,
        against: "Lane | str | None" = None,
        *,
        since: str | None = None,
        until: str | None = None,
        paths: Iterable[str] = (),
    ) -> Any:
        """What the lane changed, or how it differs from another. It renders, and has `files`."""
        rival = against.worktree if isinstance(against, Lane) else against
        return self._race._ask(
            DiffWorktree(
                self.worktree, since=since, until=until, against=rival, paths=several(paths)
            )
        )

    def answer(self, question: Any, **answer: Any) -> Any:
        """Answer `lane.question` with `approve=True`, `deny=True`, `choice=2` or `text="…"`.

        If the agent shows another question by now, nothing is typed.
        """
        if question is None:
            return say(f"{self.name} is not asking anything.")
        id = question if isinstance(question, str) else question["id"]
        return self._race._ask(AnswerAgent(self.agent, id, **answer))

    def comment(self, path: str, text: str, **place: Any) -> Any:
        """Comment on a file, or on its `line`, `end_line` or `cell`. `send_comments` sends it."""
        return self._race._ask(with_key(AddComment(self.worktree, path, text, **place)))

    def send_comments(self) -> Any:
        """Give the agent the unsent comments as one prompt. The lane is then scored again."""
        return self._race._ask(with_key(SendComments(self.worktree)))

    def comments(self) -> Any:
        """The review comments on the lane."""
        return self._race._ask(ListComments(self.worktree))

    def plots(self, holdout: bool = False) -> Any:
        """What a notebook drew as the lane's check. They render in a cell."""
        return self._race._ask(races.ListPlots(self._race.id, self.name, holdout))

    def send(self, text: str) -> None:
        """Give the agent another prompt. The lane is scored again when that turn ends.

        Running the cell again sends nothing.
        """
        key = step_key(self._race.id, "send", self.name, text)
        self._race._change(races.SendToLane(self._race.id, self.name, text, key))

    def stop(self) -> None:
        """Stop the agent and its check. The lane's files stay."""
        self._race._change(races.StopRace(self._race.id, self.name))

    def log(self, holdout: bool = False) -> Any:
        """What the lane's latest check printed."""
        return self._race._ask(races.ReadCheckLog(self._race.id, self.name, holdout))

    def _record(self) -> LaneView:
        race: RaceView = self._race._record()
        lanes = {lane["name"]: lane for lane in race["lanes"]}
        if self.name not in lanes:
            raise NoSuchLane(
                "not_found", f"This race has no lane {self.name!r}. It has: {', '.join(lanes)}."
            )
        return lanes[self.name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lane) and (self._race, self.name) == (other._race, other.name)

    def __hash__(self) -> int:
        return hash((self._race.id, self.name))

    def __repr__(self) -> str:
        lane = self._record()
        return f"<Lane {self.name!r}: {lane['status']}, metrics={lane['metrics']}>"


class NoSuchLane(OrcaError, KeyError):
    """What `race[name]` raises."""
