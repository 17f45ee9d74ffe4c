"""A worktree's virtual display."""

import time

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import computers as ops
from jupyter_orca.api.results.browsing import DesktopProgram, Picture, VirtualDisplay
from jupyter_orca.api.results.common import Nothing
from jupyter_orca.api.wording import listed
from jupyter_orca.browser import xinput
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.browsing import patience_of, saved, site_of
from jupyter_orca.store.records import TerminalRecord, new_id
from jupyter_orca.terminals.folder import terminal_folder
from jupyter_orca.terminals.reading import read_text
from jupyter_orca.worktrees.calls import Call

POLL_SECONDS = 0.1
TYPING_LIMIT = 10_000
MOST_NOTCHES = 100


def _command(engine: Engine, call: Call, op: ops.LaunchProgram) -> str:
    programs = engine.screens.config().programs
    named = f"`browser.programs` in the user's config.yaml has: {listed(programs) or 'none'}."
    if op.command and call.sandboxed:
        raise OrcaError(
            "forbidden",
            f"A sandboxed agent can't supply a command. Give a `program`; {named} Or run it "
            "yourself, with the variables from `computer start`.",
        )
    if bool(op.command) == bool(op.program):
        raise OrcaError("invalid_argument", "Give either a `command` or a `program`.")
    if not (command := op.command or programs.get(op.program or "")):
        raise OrcaError("not_found", f"There is no program {op.program!r}. {named}")
    return command


@handler
def start(engine: Engine, call: Call, op: ops.StartDisplay) -> VirtualDisplay:
    return engine.screens.display(site_of(engine, call, op)).describe()


@handler
def launch(engine: Engine, call: Call, op: ops.LaunchProgram) -> DesktopProgram:
    site, command = site_of(engine, call, op), _command(engine, call, op)
    deadline = call.deadline(patience_of(op))
    site.require_worktree("A desktop program")
    worktree = engine.store.worktrees[site.id]
    if worktree.host:
        raise OrcaError(
            "refused", f"The display is here, and {worktree.name} runs on {worktree.host}."
        )
    folder, display = engine.worktrees.checkout(worktree).path, engine.screens.display(site)
    if call.agent is None:
        engine.environments.refresh(worktree, call)
    env, before = display.variables(engine.environments.variables(site.id)), display.windows()
    record = TerminalRecord(id=new_id("term"), worktree=site.id, title=command[:200])
    argv = engine.environments.command(worktree, ["/bin/sh", "-c", command])
    engine.shells.open(record, argv, folder, env)
    call.progress("Waiting for its window…")
    with display.in_use():
        while not (new := set(display.windows()) - set(before)):
            if code := engine.store.terminals[record.id].exit_code:
                output = read_text(terminal_folder(engine.home, record.id), 0, 10, screen=False)[0]
                raise OrcaError("refused", f"The program exited with {code}: {output[-1000:]}")
            if time.monotonic() > deadline or call.abandoned():
                raise OrcaError(
                    "timeout", f"It has shown no window yet. Its output is in terminal {record.id}."
                )
            time.sleep(POLL_SECONDS)
    display.point_at(max(new, key=int))
    return DesktopProgram(**display.describe(), terminal=record.id)


@handler
def screenshot(engine: Engine, call: Call, op: ops.CaptureDisplay) -> Picture:
    site = site_of(engine, call, op)
    return saved(engine, call, op, engine.screens.display(site).screenshot())


@handler
def click(engine: Engine, call: Call, op: ops.ClickDisplay) -> Nothing:
    words = xinput.click(op.x, op.y, xinput.BUTTONS[op.button], 1 + op.double)
    engine.screens.display(site_of(engine, call, op)).send(words)
    return Nothing()


@handler
def scroll(engine: Engine, call: Call, op: ops.ScrollDisplay) -> Nothing:
    if not 1 <= op.amount <= MOST_NOTCHES:
        raise OrcaError("invalid_argument", f"`amount` is from 1 to {MOST_NOTCHES} notches.")
    words = xinput.click(op.x, op.y, xinput.WHEEL[op.direction], op.amount)
    engine.screens.display(site_of(engine, call, op)).send(words)
    return Nothing()


@handler
def type_text(engine: Engine, call: Call, op: ops.TypeOnDisplay) -> Nothing:
    if len(op.text) > TYPING_LIMIT:
        raise OrcaError("too_large", f"Type at most {TYPING_LIMIT:,} characters at a time.")
    engine.screens.display(site_of(engine, call, op)).send(*xinput.typing(op.text))
    return Nothing()


@handler
def press(engine: Engine, call: Call, op: ops.PressOnDisplay) -> Nothing:
    engine.screens.display(site_of(engine, call, op)).send(xinput.press(op.key))
    return Nothing()


@handler
def stop(engine: Engine, call: Call, op: ops.StopDisplay) -> Nothing:
    engine.screens.stop(site_of(engine, call, op), "display")
    return Nothing()
