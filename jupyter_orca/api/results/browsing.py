"""Results about a worktree's ports, browser and display."""

from typing import Any, Literal, NotRequired, TypedDict

Device = Literal["fit", "desktop", "tablet", "phone"]
ScreenKind = Literal["browser", "display"]


class ListeningPort(TypedDict):
    """A TCP port of one of a worktree's processes. `address` is where it answers.

    On an SSH host the process listens on `own_port`, and `port` is forwarded to that.
    """

    port: int
    own_port: int
    address: str
    url: str
    pid: int
    program: str


class WebPage(TypedDict):
    """Where a browser is now."""

    url: str
    title: str
    device: Device


class PageOutline(WebPage):
    """The page's accessibility tree. Each `[ref=…]` in it can be given as `element`."""

    snapshot: str
    picture: str | None
    png: str | None


class Picture(TypedDict):
    """A PNG file. `png` has it in base64, if that was asked for."""

    path: str
    width: int
    height: int
    png: str | None


class Evaluated(TypedDict):
    """What an expression gave, as JSON."""

    value: Any


class ConsoleEntry(TypedDict):
    """A page's message or error, or something that the browser refused."""

    level: str
    text: str


class VirtualDisplay(TypedDict):
    """Set DISPLAY and XAUTHORITY to these to show a program on it."""

    display: str
    xauthority: str
    width: int
    height: int
    windows: list[str]


class DesktopProgram(VirtualDisplay):
    """`terminal` has the program's output."""

    terminal: str


class Screen(TypedDict):
    """A browser or display. With `agent`, it is that sandboxed agent's own."""

    kind: ScreenKind
    agent: str | None


class PageDialog(TypedDict):
    """An alert or a question that a page has opened."""

    kind: str
    message: str
    default: str


class ScreenState(TypedDict):
    """`notice` is the latest thing that the user should know, such as a restart.

    `copied` is the `text` of the latest `copy` gesture, followed by what was selected then.
    """

    url: str
    title: str
    device: Device
    width: int
    height: int
    loading: bool
    notice: str
    dialog: PageDialog | None
    copied: str


class ScreenFrame(TypedDict):
    """`picture` is a JPEG in base64, unless it is the one that was `seen`."""

    state: ScreenState
    picture: str | None
    seen: str


class Gesture(TypedDict):
    """What a viewer did. `x` and `y` are fractions of the picture.

    A `size` has them in CSS pixels, and is `dense` on a screen with more pixels than that.
    """

    type: Literal["move", "down", "up", "wheel", "key", "text", "copy", "size", "accept", "dismiss"]
    x: NotRequired[float]
    y: NotRequired[float]
    dx: NotRequired[float]
    dy: NotRequired[float]
    button: NotRequired[Literal["left", "middle", "right"]]
    clicks: NotRequired[int]
    modifiers: NotRequired[list[Literal["Alt", "Control", "Meta", "Shift"]]]
    text: NotRequired[str]
    dense: NotRequired[bool]


class PickedElement(TypedDict):
    """`box` is left, top, width and height as fractions of the view. `picture` is base64."""

    page: str
    label: str
    box: list[float]
    selector: str
    html: str
    css: str
    view: str
    picture: str | None
