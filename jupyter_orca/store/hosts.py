"""What is stored of an SSH host."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.store.records import Record


class Target(Struct, frozen=True, kw_only=True):
    """How `ssh` reaches it. `options` are a recipe's, each as for `-o`."""

    destination: str
    config: str | None = None
    options: list[str] = []


class Machine(Struct, frozen=True, kw_only=True):
    """A short-lived host, with its recipe as it was when the machine was asked for."""

    recipe: str
    repo: str
    create: str
    destroy: str
    # The recipe is from orca.yaml, so its commands run only as approved.
    from_repository: bool
    idle_seconds: float
    # Those in -ing are intents, which the next engine completes after a crash.
    stage: Literal["creating", "ready", "destroying", "failed"] = "creating"
    # The terminal of the command that runs now. It outlives the engine.
    terminal: str | None = None
    # What `create` printed, for `destroy`.
    result: str = ""
    # Why it could not be created, and what keeps it from its next stage.
    cause: str = ""
    failure: str = ""
    # The worktrees that were sent to it because the queue was full.
    borrowed: list[str] = []


class HostRecord(Record, frozen=True, kw_only=True):
    name: str
    target: Target
    # Where we are installed there: absolute, or relative to its home.
    folder: str
    # The interpreter whose packages agents and checks get. None is the login's `python3`.
    python: str | None = None
    state: Literal["setting_up", "idle", "connected", "unreachable"] = "setting_up"
    detail: str = ""
    machine: Machine | None = None
