"""The terminals on this host. The other engine reads their logs, and interprets them."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from jupyter_orca.agents.launcher import agent_command
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.remote.blobs import BATCH_BYTES
from jupyter_orca.remote.outpost.login import Login
from jupyter_orca.remote.outpost.post import Post
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import TerminalRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.events import TerminalEvent, read_lines
from jupyter_orca.terminals.output import segment, segment_numbers
from jupyter_orca.terminals.protocol import Inspection
from jupyter_orca.worktrees.environment.environments import Environments, Overrides
from jupyter_orca.worktrees.environment.programs import open_program
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.sites import Program

POLL_SECONDS = 0.05
NEWS_SECONDS = 1.0
SEAM_BYTES = 4096


class Cursor(Struct, array_like=True):
    """How much of a terminal's logs the other engine has."""

    events: int
    segment: int
    offset: int


class News(Struct):
    """`output` has the rest of each log file, by number. A `lost` terminal ended unseen."""

    events: bytes
    output: dict[int, bytes]
    lost: bool
    # The offset of `events`, which is past the cursor if some were dropped.
    start: int


class Bulletin(Struct):
    """`letters` are all the requests that agents wait on."""

    terminals: dict[str, News]
    letters: list[str]


def rest_of(file: Path, offset: int, most: int = -1) -> bytes:
    with suppress(FileNotFoundError), file.open("rb") as log:
        log.seek(offset)
        return log.read(most)
    return b""


def seam(file: Path, size: int) -> str:
    """Tells whether two copies of a file agree up to this size, as far as its end shows."""
    return hashlib.sha256(
        rest_of(file, max(0, size - SEAM_BYTES), min(size, SEAM_BYTES))
    ).hexdigest()


class Consoles:
    def __init__(
        self, store: Store, shells: Shells, environments: Environments, login: Login, post: Post
    ) -> None:
        self._store = store
        self._shells = shells
        self._environments = environments
        self._login = login
        self._post = post
        shells.listeners.append(self._on_events)

    def has_program(self, name: str) -> bool:
        call = self._login.call
        return bool(call.which(name) or call.which(str(Path(call.python).parent / name)))

    def open(self, terminal: TerminalRecord, program: Program, variables: Overrides) -> None:
        """Does nothing for a terminal that was opened before."""
        if self._store.terminals.get(terminal.id):
            return
        worktree = self._store.worktrees[terminal.worktree or ""]
        self._environments.adopt(worktree, self._login.call, variables, worktree.name)
        worktree = self._store.worktrees[worktree.id]
        if not program.agent:
            open_program(self._shells, self._environments, worktree, terminal, program)
            return
        env = self._environments.variables(worktree.id) | {AGENT_VARIABLE: program.agent.id}
        argv = agent_command(self._environments, worktree, program.agent, env)
        guest = AgentRecord(
            id=program.agent.id,
            worktree=worktree.id,
            launch=replace(program.agent.launch, preset=None),
            started_at=time.time(),
            process="live",
            terminal=terminal.id,
            signal="idle",
            guest=True,
        )
        self._shells.open(
            terminal, argv, Path(worktree.path), env, lambda: self._store.agents.put(guest)
        )

    def write(self, terminal: str, name: str, data: bytes, receipt: str) -> None:
        """Input of one `name` is typed once, however often it is sent."""
        typed = self._shells.host.folder(terminal) / f"typed.{name}"
        if not typed.exists():
            self._shells.host.write(terminal, data, receipt)
            typed.touch()

    def stop(self, terminal: str) -> None:
        self._shells.stop(terminal)

    def inspect(self, terminal: str) -> Inspection | None:
        return self._shells.host.inspect(terminal)

    def news(self, cursors: dict[str, Cursor], letters: list[str]) -> Bulletin:
        """Waits a moment for some."""
        deadline = time.monotonic() + NEWS_SECONDS
        while True:
            time.sleep(POLL_SECONDS)
            found, room = {}, BATCH_BYTES
            for terminal, cursor in cursors.items():
                news = self._news(terminal, cursor)
                if news.events or news.output or news.lost:
                    found[terminal] = news
                if (room := room - sum(map(len, news.output.values()))) < 0:
                    break
            if found or self._post.waiting() != letters or time.monotonic() > deadline:
                return Bulletin(found, self._post.waiting())

    def transcript(self, path: str, size: int, known: str) -> tuple[int, bytes]:
        """An offset and what follows it: `size`, unless the file was rewritten."""
        if not os.path.isfile(path):
            return size, b""
        start = size if seam(Path(path), size) == known else 0
        return start, rest_of(Path(path), start, BATCH_BYTES)

    def _on_events(self, terminal: TerminalRecord, _: list[TerminalEvent]) -> None:
        for agent in [] if terminal.running else self._store.agents.all():
            if agent.guest and agent.terminal == terminal.id:
                self._store.agents.update(agent.id, process="exited")

    def _news(self, terminal: str, cursor: Cursor) -> News:
        # In this order, so that no end is told ahead of the events and output before it.
        record, folder = self._store.terminals.get(terminal), self._shells.host.folder(terminal)
        start, events = read_lines(folder, cursor.events)
        output = {
            number: rest_of(segment(folder, number), cursor.offset * (number == cursor.segment))
            for number in segment_numbers(folder)
            if number >= cursor.segment
        }
        return News(
            events,
            {number: data for number, data in output.items() if data},
            lost=not record or not (record.running or record.exit_code is not None),
            start=start,
        )
