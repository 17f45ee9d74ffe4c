"""Operations on a worktree's virtual display."""

from typing import Annotated, Literal

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.browsing import Here, Inline, Output, Owner, Patience
from jupyter_orca.api.operations.common import RepoFolder
from jupyter_orca.api.results.browsing import DesktopProgram, Picture, VirtualDisplay
from jupyter_orca.api.results.common import Nothing

Across = Annotated[int, "Pixels from the left"]
Down = Annotated[int, "Pixels from the top"]


class StartDisplay(
    Operation[VirtualDisplay], operation="computer.start", access="execute", sandbox=True
):
    """Start the worktree's virtual display, and tell how programs reach it."""

    worktree: Here = None
    repo: RepoFolder = None


class LaunchProgram(
    Operation[DesktopProgram], operation="computer.launch", access="execute", sandbox=True
):
    """Run a desktop program on the virtual display, and wait for its window."""

    command: Annotated[str | None, "A shell command. A sandboxed agent can't give one"] = None
    program: Annotated[str | None, "A name from `browser.programs` in config.yaml"] = None
    worktree: Here = None
    timeout: Patience = 30
    repo: RepoFolder = None
    agent: Owner = None


class CaptureDisplay(
    Operation[Picture], operation="computer.screenshot", access="execute", sandbox=True
):
    """Save a picture of the virtual display."""

    output: Output = None
    worktree: Here = None
    repo: RepoFolder = None
    inline: Inline = False


class ClickDisplay(Operation[Nothing], operation="computer.click", access="execute", sandbox=True):
    """Click at a point of the virtual display."""

    x: Across
    y: Down
    button: Annotated[Literal["left", "middle", "right"], "Which button"] = "left"
    double: Annotated[bool, "Click twice"] = False
    worktree: Here = None
    repo: RepoFolder = None


class ScrollDisplay(
    Operation[Nothing], operation="computer.scroll", access="execute", sandbox=True
):
    """Turn the mouse wheel at a point of the virtual display."""

    x: Across
    y: Down
    direction: Annotated[Literal["up", "down", "left", "right"], "Which way"] = "down"
    amount: Annotated[int, "How many notches"] = 3
    worktree: Here = None
    repo: RepoFolder = None


class TypeOnDisplay(Operation[Nothing], operation="computer.type", access="execute", sandbox=True):
    """Type on the virtual display."""

    text: Annotated[str, "The text"]
    worktree: Here = None
    repo: RepoFolder = None


class PressOnDisplay(Operation[Nothing], operation="computer.key", access="execute", sandbox=True):
    """Press a key on the virtual display."""

    key: Annotated[str, "Such as Enter, Tab, F5 or Control+s"]
    worktree: Here = None
    repo: RepoFolder = None


class StopDisplay(Operation[Nothing], operation="computer.stop", access="execute", sandbox=True):
    """Close the virtual display, which ends the programs on it."""

    worktree: Here = None
    repo: RepoFolder = None
