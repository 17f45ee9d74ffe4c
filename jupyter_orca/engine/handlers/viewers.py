"""What JupyterLab's view of a browser or display asks for."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import browsing as ops
from jupyter_orca.api.results.browsing import PickedElement, Screen, ScreenFrame
from jupyter_orca.api.results.common import Nothing
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.browsing import site_of
from jupyter_orca.worktrees.calls import Call

PICK_SECONDS = 20


@handler
def list_screens(engine: Engine, call: Call, op: ops.ListScreens) -> list[Screen]:
    return engine.screens.running(site_of(engine, call, op))


@handler
def next_frame(engine: Engine, call: Call, op: ops.NextFrame) -> ScreenFrame:
    call.refuse_agents("use the viewer")
    return engine.screens.screen(site_of(engine, call, op), op.kind).frame(op.seen)


@handler
def send_gestures(engine: Engine, call: Call, op: ops.SendGestures) -> Nothing:
    call.refuse_agents("use the viewer")
    engine.screens.screen(site_of(engine, call, op), op.kind).perform(op.gestures)
    return Nothing()


@handler
def pick(engine: Engine, call: Call, op: ops.PickElement) -> PickedElement:
    call.refuse_agents("use the viewer")
    if op.point is not None and len(op.point) != 2:
        raise OrcaError("invalid_argument", "`point` is two numbers.")
    browser = engine.screens.browser(site_of(engine, call, op))
    return browser.run(lambda page: page.pick(op), PICK_SECONDS, call.abandoned, attended=None)
