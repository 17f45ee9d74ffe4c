"""What we know of each CLI, as read from presets.yaml."""

from functools import cache
from pathlib import Path
from typing import Literal, get_args

import msgspec
import yaml

from jupyter_orca.api.results.common import Trust
from jupyter_orca.store.agents import Launch

TRUST_ORDER: tuple[Trust, ...] = get_args(Trust)
SILENCE_SECONDS = 5


def least(*levels: Trust) -> Trust:
    return min(levels, key=TRUST_ORDER.index)


class Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Step(Data, frozen=True):
    """Keys that may be typed only while the screen matches `shown`."""

    shown: str
    keys: str
    # They only move the selection, and another step follows.
    moves: bool = False


class Screens(Data, frozen=True):
    """Patterns for what a CLI shows but doesn't report. A group picks out the words to quote."""

    # Its input box, which can come later than its first report.
    ready: str | None = None
    # The same, for the first prompt after it has resumed a conversation.
    resumed: str | None = None
    # The question of the dialog that it has reported.
    question: str | None = None
    # Dialogs that it doesn't report.
    dialog: str | None = None
    limit: str | None = None
    # How a turn has ended, by state. The lowest match decides.
    endings: dict[Literal["done", "idle", "error"], str] = {}


class Preset(Data, frozen=True):
    label: str
    program: str
    trust: dict[Trust, list[str]]
    install: str | None = None
    # The version that the tests run.
    tested: str | None = None
    aliases: list[str] = []
    # An entry of this name with a plain `command` says where the program is, without `preset`.
    claims_name: bool = False
    start: list[str] = msgspec.field(default_factory=lambda: ["{options}"])
    resume: list[str] = []
    # It answers one prompt, from standard input, without changing anything.
    once: list[str] = []
    trust_as_root: dict[Trust, list[str]] = {}
    model: list[str] = []
    effort: list[str] = []
    # The efforts that it takes, where that doesn't depend on the model.
    efforts: list[str] = []
    # The variable that names the folder with its login, settings and transcripts.
    account_variable: str | None = None
    reports: Literal["signals", "titles", "nothing"] = "nothing"
    # How long its screen may stand still, before any report, until we take it for a dialog.
    silence_seconds: float = SILENCE_SECONDS
    # What may start one of its own commands, even after a space.
    command_marks: str = "!/$#&?"
    # At a usage limit it takes no prompt, so a new process has to.
    sticks_at_limit: bool = False
    # Two that start together, while none runs, can crash on the database that they share.
    first_starts_alone: bool = False
    screens: Screens = Screens()
    approve: list[Step] = []
    deny: list[Step] = []
    # Empties its input box, where an interrupted turn leaves its prompt.
    clear: str = ""
    interrupt: tuple[str, ...] = ("\x1b",)

    @property
    def resumes_by_folder(self) -> bool:
        """It can't be told which conversation, and takes the worktree's latest."""
        return bool(self.resume) and "{session}" not in self.resume

    def level_for(self, trust: Trust) -> Trust | None:
        """The most that it can be given without going past `trust`."""
        allowed = TRUST_ORDER[: TRUST_ORDER.index(trust) + 1]
        return next((level for level in reversed(allowed) if level in self.trust), None)


@cache
def presets() -> dict[str, Preset]:
    text = Path(__file__).with_name("presets.yaml").read_bytes()
    return msgspec.convert(yaml.safe_load(text), dict[str, Preset])


def preset_of(launch: Launch) -> Preset | None:
    return presets()[launch.preset] if launch.preset else None
