"""Operations on a worktree's browser."""

from typing import Annotated, Literal

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import RepoFolder
from jupyter_orca.api.results.browsing import (
    ConsoleEntry,
    Device,
    Evaluated,
    Gesture,
    ListeningPort,
    PageOutline,
    PickedElement,
    Picture,
    Screen,
    ScreenFrame,
    ScreenKind,
    WebPage,
)
from jupyter_orca.api.results.common import Nothing
from jupyter_orca.api.results.reviews import Comment

Here = Annotated[str | None, "The worktree (default: the agent's own, or the working folder's)"]
Selector = Annotated[str | None, "A CSS selector that matches one element"]
Ref = Annotated[str | None, "An element's ref in the latest `snapshot`, such as e12"]
Patience = Annotated[float, "Give up after this many seconds"]
Output = Annotated[str | None, "The PNG file to write (default: one in .orca-attachments)"]
Inline = Annotated[bool, "Also return the picture itself, as `png`", Flag(None)]
Owner = Annotated[str | None, "Use the one that this sandboxed agent has to itself"]


class ListPorts(
    Operation[list[ListeningPort]], operation="worktree.ports", access="read", sandbox=True
):
    """List the TCP ports that a worktree's processes listen on."""

    worktree: Here = None
    repo: RepoFolder = None


class Goto(Operation[WebPage], operation="goto", access="execute", sandbox=True):
    """Open an address or an HTML file in the worktree's browser."""

    url: Annotated[str, "A URL, a host and port, a port on this machine, or a file's path"]
    worktree: Here = None
    timeout: Patience = 30
    repo: RepoFolder = None
    agent: Owner = None


class TakeSnapshot(Operation[PageOutline], operation="snapshot", access="execute", sandbox=True):
    """Show the browser's page as an outline of text, with a ref for each element."""

    output: Annotated[str | None, "Also save a picture as this PNG file"] = None
    worktree: Here = None
    repo: RepoFolder = None
    inline: Inline = False


class TakeScreenshot(Operation[Picture], operation="screenshot", access="execute", sandbox=True):
    """Save a picture of the browser's page, or of one element."""

    output: Output = None
    selector: Selector = None
    element: Ref = None
    full: Annotated[bool, "The whole page, beyond what is in view"] = False
    worktree: Here = None
    repo: RepoFolder = None
    inline: Inline = False


class Click(Operation[WebPage], operation="click", access="execute", sandbox=True):
    """Click an element of the browser's page."""

    selector: Selector = None
    element: Ref = None
    double: Annotated[bool, "Click twice"] = False
    worktree: Here = None
    timeout: Patience = 10
    repo: RepoFolder = None


class Fill(Operation[WebPage], operation="fill", access="execute", sandbox=True):
    """Replace the value of a field on the browser's page, or choose a list's option."""

    value: Annotated[str, "The new value; for a checkbox, true or false"]
    selector: Selector = None
    element: Ref = None
    worktree: Here = None
    timeout: Patience = 10
    repo: RepoFolder = None


class TypeText(Operation[WebPage], operation="type", access="execute", sandbox=True):
    """Type on the browser's page, into an element or wherever the focus is."""

    input: Annotated[str, "The text"]
    selector: Selector = None
    element: Ref = None
    worktree: Here = None
    timeout: Patience = 10
    repo: RepoFolder = None


class PressKey(Operation[WebPage], operation="keypress", access="execute", sandbox=True):
    """Press a key on the browser's page."""

    key: Annotated[str, "Such as Enter, ArrowDown or Control+a"]
    selector: Selector = None
    element: Ref = None
    worktree: Here = None
    timeout: Patience = 10
    repo: RepoFolder = None


class Scroll(Operation[WebPage], operation="scroll", access="execute", sandbox=True):
    """Scroll the browser's page, or bring an element into view."""

    direction: Annotated[
        Literal["up", "down", "left", "right"] | None,
        "Which way, over the element if one is given (default without one: down)",
    ] = None
    amount: Annotated[int, "How many pixels"] = 600
    selector: Selector = None
    element: Ref = None
    worktree: Here = None
    timeout: Patience = 10
    repo: RepoFolder = None


class WaitForPage(Operation[WebPage], operation="wait", access="execute", sandbox=True):
    """Wait until the browser's page has an element, a text or an address, or else has loaded."""

    selector: Annotated[str | None, "A CSS selector"] = None
    element: Ref = None
    text: Annotated[str | None, "A text that the page shows"] = None
    url: Annotated[str | None, "A part of the address"] = None
    state: Annotated[Literal["visible", "hidden"], "What the element or text must be"] = "visible"
    worktree: Here = None
    timeout: Patience = 30
    repo: RepoFolder = None


class Evaluate(Operation[Evaluated], operation="eval", access="execute", sandbox=True):
    """Evaluate JavaScript in the browser's page."""

    expression: Annotated[str, "An expression; with an element, a function that takes it"]
    selector: Selector = None
    element: Ref = None
    worktree: Here = None
    timeout: Patience = 30
    repo: RepoFolder = None


class ReadConsole(
    Operation[list[ConsoleEntry]], operation="console", access="execute", sandbox=True
):
    """Show the latest messages and errors of the browser's pages, and what was refused."""

    limit: Annotated[int, "How many"] = 100
    clear: Annotated[bool, "Forget them afterwards"] = False
    worktree: Here = None
    repo: RepoFolder = None


class Navigate(Operation[WebPage], operation="browser.go", access="execute", sandbox=True):
    """Go back or forward in the browser, or load its page again."""

    to: Annotated[Literal["back", "forward", "reload"], "Where"]
    worktree: Here = None
    repo: RepoFolder = None
    agent: Owner = None


class Emulate(Operation[WebPage], operation="browser.emulate", access="execute", sandbox=True):
    """Have the browser show its page as a phone, a tablet or a desktop does."""

    device: Annotated[Device, "`fit` takes the size of the JupyterLab tab"]
    worktree: Here = None
    repo: RepoFolder = None
    agent: Owner = None


class AnnotateElement(Operation[Comment], operation="browser.annotate", access="execute"):
    """Comment on an element of the browser's page. `comment send` gives it to the agent."""

    text: Annotated[str, "The comment, in Markdown"]
    selector: Selector = None
    element: Ref = None
    worktree: Here = None
    repo: RepoFolder = None


class StopBrowser(Operation[Nothing], operation="browser.stop", access="execute", sandbox=True):
    """Close the browser now. Its profile is kept."""

    worktree: Here = None
    repo: RepoFolder = None


class ListScreens(
    Operation[list[Screen]], operation="viewer.screens", access="read", internal=True
):
    """List the browsers and displays that are running for a worktree."""

    worktree: Here


class NextFrame(Operation[ScreenFrame], operation="viewer.frame", access="execute", internal=True):
    """Wait a moment for a browser or display to look different."""

    worktree: Here
    kind: Annotated[ScreenKind, "Which of the two"]
    agent: Owner = None
    seen: Annotated[str, "The `seen` of the last frame"] = ""


class SendGestures(Operation[Nothing], operation="viewer.input", access="execute", internal=True):
    """Pass on a viewer's mouse and keys."""

    worktree: Here
    kind: Annotated[ScreenKind, "Which of the two"]
    gestures: Annotated[list[Gesture], "In order"]
    agent: Owner = None


class PickElement(
    Operation[PickedElement], operation="viewer.pick", access="execute", internal=True
):
    """Describe the element at a point of the browser's view, or else the one with the focus."""

    worktree: Here
    point: Annotated[list[float] | None, "x and y, as fractions of the view"] = None
    outward: Annotated[int, "Take its ancestor this many levels up"] = 0
    details: Annotated[bool, "With its HTML, CSS and picture"] = True
    agent: Owner = None
