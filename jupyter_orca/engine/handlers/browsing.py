"""A worktree's ports and browser."""

import base64
import struct
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import browsing as ops
from jupyter_orca.api.operations.reviews import Annotate
from jupyter_orca.api.results import browsing as results
from jupyter_orca.api.results.browsing import WebPage
from jupyter_orca.api.results.common import Nothing
from jupyter_orca.api.results.reviews import Comment
from jupyter_orca.browser.sites import Site
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.reviews import annotate
from jupyter_orca.worktrees.calls import Call

if TYPE_CHECKING:
    from jupyter_orca.browser.actions import Actions

T = TypeVar("T")
R = TypeVar("R")
LONGEST_WAIT = 600


def site_of(engine: Engine, call: Call, op: Operation[T]) -> Site:
    given = vars(op)
    return engine.screens.site(call, given["worktree"], given.get("repo"), given.get("agent"))


def patience_of(op: Operation[T]) -> float:
    seconds: float = vars(op).get("timeout", 30)
    if not 0 < seconds <= LONGEST_WAIT:
        raise OrcaError("invalid_argument", f"`timeout` is in seconds, up to {LONGEST_WAIT}.")
    return seconds


def saved(engine: Engine, call: Call, op: Operation[T], png: bytes) -> results.Picture:
    width, height = struct.unpack(">II", png[16:24])
    path = engine.screens.save_picture(site_of(engine, call, op), call, vars(op)["output"], png)
    inline = base64.b64encode(png).decode() if vars(op)["inline"] else None
    return results.Picture(path=str(path), width=width, height=height, png=inline)


def _run(
    engine: Engine, call: Call, op: Operation[T], work: Callable[["Actions"], Awaitable[R]]
) -> tuple[R, WebPage]:
    seconds = patience_of(op)
    browser = engine.screens.browser(site_of(engine, call, op), not isinstance(op, ops.Goto))
    # The address bar and the buttons of a viewer come this way too.
    attended = isinstance(op, ops.Goto | ops.Navigate) and call.agent is None
    attended &= browser.view.is_watched
    return browser.run(work, seconds, call.abandoned, attended), browser.view.page()


@handler
def list_ports(engine: Engine, call: Call, op: ops.ListPorts) -> list[results.ListeningPort]:
    return engine.screens.ports(site_of(engine, call, op))


@handler
def goto(engine: Engine, call: Call, op: ops.Goto) -> WebPage:
    url = engine.screens.address(site_of(engine, call, op), op.url, call.cwd)
    return _run(engine, call, op, lambda page: page.goto(url, op.timeout))[1]


@handler
def snapshot(engine: Engine, call: Call, op: ops.TakeSnapshot) -> results.PageOutline:
    text, where = _run(engine, call, op, lambda page: page.outline())
    if op.output is None:
        return results.PageOutline(**where, snapshot=text, picture=None, png=None)
    picture = saved(engine, call, op, _run(engine, call, op, lambda page: page.picture())[0])
    return results.PageOutline(**where, snapshot=text, picture=picture["path"], png=picture["png"])


@handler
def screenshot(engine: Engine, call: Call, op: ops.TakeScreenshot) -> results.Picture:
    png, _ = _run(engine, call, op, lambda page: page.screenshot(op))
    return saved(engine, call, op, png)


@handler
def click(engine: Engine, call: Call, op: ops.Click) -> WebPage:
    return _run(engine, call, op, lambda page: page.click(op))[1]


@handler
def fill(engine: Engine, call: Call, op: ops.Fill) -> WebPage:
    return _run(engine, call, op, lambda page: page.fill(op))[1]


@handler
def type_text(engine: Engine, call: Call, op: ops.TypeText) -> WebPage:
    return _run(engine, call, op, lambda page: page.type_text(op))[1]


@handler
def press(engine: Engine, call: Call, op: ops.PressKey) -> WebPage:
    return _run(engine, call, op, lambda page: page.press(op))[1]


@handler
def scroll(engine: Engine, call: Call, op: ops.Scroll) -> WebPage:
    return _run(engine, call, op, lambda page: page.scroll(op))[1]


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForPage) -> WebPage:
    return _run(engine, call, op, lambda page: page.wait(op))[1]


@handler
def evaluate(engine: Engine, call: Call, op: ops.Evaluate) -> results.Evaluated:
    return results.Evaluated(value=_run(engine, call, op, lambda page: page.evaluate(op))[0])


@handler
def console(engine: Engine, call: Call, op: ops.ReadConsole) -> list[results.ConsoleEntry]:
    if op.limit < 1:
        raise OrcaError("invalid_argument", "`limit` is a number of messages, from 1 up.")
    if not (view := engine.screens.view(site_of(engine, call, op))):
        return []
    entries = list(view.console)[-op.limit :]
    if op.clear:
        view.console.clear()
    return entries


@handler
def navigate(engine: Engine, call: Call, op: ops.Navigate) -> WebPage:
    return _run(engine, call, op, lambda page: page.navigate(op.to))[1]


@handler
def emulate(engine: Engine, call: Call, op: ops.Emulate) -> WebPage:
    return _run(engine, call, op, lambda page: page.emulate(op.device))[1]


@handler
def annotate_element(engine: Engine, call: Call, op: ops.AnnotateElement) -> Comment:
    call.refuse_agents("comment on a page")
    site = site_of(engine, call, op)
    site.require_worktree("A comment")
    found, _ = _run(engine, call, op, lambda page: page.describe(op))
    comment = Annotate(
        site.id,
        found["page"],
        op.text,
        selector=found["selector"],
        html=found["html"],
        css=found["css"],
        view=found["view"],
        picture=found["picture"],
    )
    return annotate(engine, call, comment)


@handler
def stop(engine: Engine, call: Call, op: ops.StopBrowser) -> Nothing:
    engine.screens.stop(site_of(engine, call, op), "browser")
    return Nothing()
