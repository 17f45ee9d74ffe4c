"""Terminals."""

import os
import shlex
import time
from collections.abc import Callable
from pathlib import Path

from jupyter_orca.agents.prompts import PASTE_SECONDS
from jupyter_orca.agents.status import agent_view
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import terminals
from jupyter_orca.api.results.terminals import (
    Attached,
    FileLinks,
    ListedTerminal,
    Terminal,
    TerminalAt,
    TerminalText,
)
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.store.records import TerminalRecord, new_id
from jupyter_orca.terminals import protocol
from jupyter_orca.terminals.folder import terminal_folder
from jupyter_orca.terminals.output import end_position
from jupyter_orca.terminals.reading import QuietWatch, TextWatch, read_text
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.attachments import Attachments, decoded
from jupyter_orca.worktrees.environment.programs import open_program, users_tokens
from jupyter_orca.worktrees.environment.shells import terminal_view
from jupyter_orca.worktrees.sites import Program

QUIET_SECONDS = 2.0
POLL_SECONDS = 0.03
# Longer cells go into a file, which an agent can read in parts.
PASTE_CHARACTERS = 20_000
LINK_WORDS = 200


def _find(engine: Engine, id: str) -> TerminalRecord:
    agent = engine.store.agents.get(id)
    if agent and not agent.terminal:
        raise OrcaError("not_found", f"Agent {id} has no terminal: it hasn't been started.")
    return engine.store.terminals[agent.terminal if agent and agent.terminal else id]


def _folder(engine: Engine, record: TerminalRecord) -> Path:
    return terminal_folder(engine.home, record.id)


def _checked_cursor(folder: Path, cursor: int) -> int:
    if not 0 <= cursor <= end_position(folder):
        raise OrcaError(
            "invalid_argument", f"{cursor} is no cursor of this terminal. Take one from its `read`."
        )
    return cursor


@handler
def list_terminals(engine: Engine, call: Call, op: terminals.ListTerminals) -> list[ListedTerminal]:
    states = ("ready", "archived", "removed")
    if op.worktree:
        worktrees = [engine.worktrees.find(call, op.worktree, op.repo, *states)]
    else:
        worktrees = engine.worktrees.select(engine.worktrees.scope(call, op.repo), *states)
    names = {worktree.id: worktree.name for worktree in worktrees}
    agents = {agent.terminal: agent.id for agent in engine.store.agents.all()}
    return [
        ListedTerminal(**view, worktree_name=names[view["worktree"]], agent=agents.get(view["id"]))
        for view in map(terminal_view, engine.store.terminals.all())
        if view["worktree"] in names and (view["running"] or not op.running)
    ]


@handler
def create_terminal(engine: Engine, call: Call, op: terminals.CreateTerminal) -> Terminal:
    worktree = engine.worktrees.find(call, op.worktree, op.repo)
    engine.worktrees.checkout(worktree)
    engine.environments.refresh(worktree, call)
    shell = engine.environments.variables(worktree.id).get("SHELL", "/bin/sh")
    title = op.title or op.command or ("shell" if worktree.host else Path(shell).name)
    record = TerminalRecord(id=new_id("term"), worktree=worktree.id, title=title[:200])
    program, tokens = Program(command=op.command), users_tokens(call, worktree)
    return terminal_view(
        open_program(engine.shells, engine.environments, worktree, record, program, tokens)
    )


@handler
def read_terminal(engine: Engine, call: Call, op: terminals.ReadTerminal) -> TerminalText:
    record = _find(engine, op.terminal)
    if op.limit is not None and op.limit < 1:
        raise OrcaError("invalid_argument", "`limit` is a number of lines, from 1 up.")
    if op.screen and op.cursor:
        raise OrcaError("invalid_argument", "Give `screen` or `cursor`: a screen is read whole.")
    folder = _folder(engine, record)
    text, cursor, truncated = read_text(
        folder, _checked_cursor(folder, op.cursor), op.limit, screen=op.screen
    )
    return TerminalText(**terminal_view(record), cursor=cursor, text=text, truncated=truncated)


@handler
def send_keys(engine: Engine, call: Call, op: terminals.SendToTerminal) -> TerminalAt:
    record = _find(engine, op.terminal)
    if engine.store.agent_at(record.id):
        call.refuse_agents("type into an agent's terminal")
    cursor = end_position(_folder(engine, record))
    presses = [b"\x03" * op.interrupt, op.text.encode(errors="replace"), b"\r" * op.enter]
    for index, keys in enumerate(list(filter(None, presses)) or [b""]):
        time.sleep(PASTE_SECONDS if index else 0)
        engine.host.write(record.id, keys)
    return TerminalAt(**terminal_view(engine.store.terminals[record.id]), cursor=cursor)


def _watch(folder: Path, op: terminals.WaitForTerminal) -> TextWatch | QuietWatch | None:
    """None is for the exit."""
    given: list[str] = [name for name in ("text", "quiet") if getattr(op, name) is not None]
    until: str = op.until or (given[0] if given else "exit")
    if surplus := [name for name in given if name != until]:
        raise OrcaError("invalid_argument", f"`{surplus[0]}` is no part of waiting for {until}.")
    if until == "text":
        if not (op.text and op.text.strip()):
            raise OrcaError("invalid_argument", "Give the `text` to wait for.")
        return TextWatch(folder, op.text, _checked_cursor(folder, op.cursor))
    if op.quiet is not None and not op.quiet > 0:
        raise OrcaError("invalid_argument", "`quiet` is a number of seconds above 0.")
    return QuietWatch(folder, op.quiet or QUIET_SECONDS) if until == "quiet" else None


@handler
def wait_for_terminal(engine: Engine, call: Call, op: terminals.WaitForTerminal) -> TerminalAt:
    record = _find(engine, op.terminal)
    folder = _folder(engine, record)
    watch = _watch(folder, op)

    def ended() -> bool:
        return not engine.store.terminals[record.id].running

    def met() -> bool:
        final = ended()
        seen = watch.seen(final=final) if watch else final
        if final and not seen:
            raise OrcaError(
                "refused", f"Terminal {record.id} ended without printing that. Read it to see why."
            )
        return seen

    def poll(condition: Callable[[], object], seconds: float) -> bool:
        # Reading the log must not happen under the store's lock.
        engine.store.wait_for(ended, min(seconds, POLL_SECONDS) if watch else seconds)
        return bool(condition())

    unmet = {TextWatch: "hasn't printed that", QuietWatch: "is still printing"}
    state = unmet[type(watch)] if watch else "is still running"
    call.wait(poll, met, call.deadline(op.timeout), f"The terminal {state}.")
    record = engine.store.terminals[record.id]
    return TerminalAt(**terminal_view(record), cursor=end_position(folder))


def _typable(call: Call, given: str) -> Path:
    path = Path(os.path.abspath(call.path(given)))
    if not os.path.exists(path):
        raise OrcaError("not_found", f"There is no file {str(path)!r}.")
    path = path.parent.resolve() / path.name
    if any(character < " " or "\x7f" <= character <= "\x9f" for character in str(path)):
        raise OrcaError("refused", f"A terminal would take {str(path)!r} for keys. Rename it.")
    return path


@handler
def attach(engine: Engine, call: Call, op: terminals.AttachToTerminal) -> Attached:
    record = _find(engine, op.terminal)
    call.refuse_agents("attach files")
    if not (op.paths or op.cells or op.upload):
        raise OrcaError("invalid_argument", "Give the `paths` or `cells` to attach.")
    if not (record.worktree and (state := engine.host.inspect(record.id))):
        raise protocol.ended(record.id)
    agent = engine.store.agent_at(record.id)
    if agent and (question := agent_view(agent)["question"]) and question["kind"] != "question":
        raise OrcaError("refused", "The agent's dialog would take that for keys. Answer it first.")
    worktree = engine.store.worktrees[record.worktree]
    engine.worktrees.checkout(worktree)
    attachments = Attachments(engine.store, worktree)
    try:
        paths = [_typable(call, path) for path in op.paths]
        paths = list(map(attachments.within_reach, paths)) if agent else paths
        if upload := op.upload:
            content = decoded(upload["content"], upload["name"])
            paths.append(attachments.keep(upload["name"], content))
        text, images = attachments.describe(op.cells)
        # Where a paste isn't marked as one, its first line break would submit it.
        if text and not (agent and state.takes_paste and len(text) <= PASTE_CHARACTERS):
            paths.append(attachments.keep("cells.md", f"{text}\n".encode()))
            text = ""
    except OSError as error:
        raise OrcaError("unavailable", f"Nothing was attached: {error}.") from error
    paths += images
    # The CLIs take a paste of one path for an image. The space keeps it from being a `/command`.
    pastes = [f"\n{text}\n"] * bool(text) + [f" {shlex.quote(str(path))} " for path in paths]
    marks = "\x1b[200~{}\x1b[201~" if state.takes_paste else "{}"
    engine.host.write(record.id, os.fsencode("".join(map(marks.format, pastes))))
    return Attached(text="".join(pastes), paths=list(map(str, paths)))


@handler
def find_file_links(engine: Engine, call: Call, op: terminals.FindFileLinks) -> FileLinks:
    record = _find(engine, op.terminal)
    root = engine.store.worktrees[record.worktree or ""].path
    state = engine.host.inspect(record.id)

    def named(word: str) -> str | None:
        # git's patches put a/ and b/ before each path.
        unprefixed = word[2:] if word.startswith(("a/", "b/")) else word
        for base, name in ((state.cwd if state else root, word), (root, word), (root, unprefixed)):
            path = Path(os.path.normpath(os.path.join(base, os.path.expanduser(name))))
            if path.is_relative_to(root) and os.path.isfile(path):
                return str(path.relative_to(root))
        return None

    return FileLinks(files={word: path for word in op.words[:LINK_WORDS] if (path := named(word))})


@handler
def close_terminal(engine: Engine, call: Call, op: terminals.CloseTerminal) -> Terminal:
    record = _find(engine, op.terminal)
    engine.agents.stop_where(lambda agent: agent.terminal == record.id)
    engine.shells.stop(record.id)
    return terminal_view(engine.store.terminals[record.id])
