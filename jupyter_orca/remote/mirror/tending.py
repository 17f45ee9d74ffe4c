"""All that passes between one worktree here and its host: programs, input, files and events."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.delivery import STARTUP_SECONDS
from jupyter_orca.agents.prompts import PASTE_SECONDS
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.remote.mirror.folder import Mirror
from jupyter_orca.remote.mirror.terminal import CANNOT_START, HUNG_UP, Console
from jupyter_orca.remote.outpost.consoles import seam
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.environment.switchboard import transcript_copy
from jupyter_orca.worktrees.manager import is_intact

# While programs print or files here change, they are compared this often, and we rest ten times
# as long as that took. In silence the pauses double.
LOOK_SECONDS = 1.0
LONGEST_PAUSE = 60
REST = 10
# Input up to this size is a key, which needn't wait for files.
KEY_BYTES = 4


def is_passing(error: Exception) -> bool:
    """It says nothing of the work, which goes on when contact or an engine is back."""
    lost = isinstance(error, OrcaError) and error.code == "unreachable"
    return lost or isinstance(error, StoreClosed)


class Tender:
    def __init__(
        self,
        home: Path,
        far: Far,
        mirror: Mirror,
        store: Store,
        shells: Shells,
        environments: Environments,
    ) -> None:
        self.mirror = mirror
        self._looked = self._least = self._pause = 0.0
        self._edited = 0
        self._home = home
        self._far = far
        self._store = store
        self._shells = shells
        self._environments = environments
        self._leaflets: dict[Path, int] = {}

    def attend(self, consoles: list[Console]) -> None:
        """Does what is due. It may be cut short anywhere, and be called again."""
        for console in consoles:
            if console.is_stopping and not console.is_unsent:
                self._far.consoles.stop(console.id)
                console.started()
            elif console.is_stopping:
                self.end_unstarted(console, HUNG_UP, "It was stopped before it began.")
            elif console.is_started or self._start(console):
                self._type(console)
        held = {console: (console.lost, *console.held_back()) for console in consoles}
        ending = any(lost or ends for lost, _, ends in held.values())
        started = [console for console in consoles if console.is_started]
        if started and (ending or self.is_due):
            self.level(whole=ending)
            for console in started:
                self._copy_transcripts(console)
        for console, (lost, end, _) in held.items():
            if console.tell(end) or lost:
                self._shells.read(console.id, lost=lost)

    def level(self, *, whole: bool) -> None:
        began = time.monotonic()
        if is_intact(self.mirror.record):
            self.mirror.level(whole=whole)
            self._send_leaflets()
        self.rest(max(LOOK_SECONDS, min(LONGEST_PAUSE, REST * (time.monotonic() - began))))

    @property
    def is_due(self) -> bool:
        if (record := self._store.worktrees.get(self.mirror.id)) and record.edited != self._edited:
            self._edited = record.edited
            self.stir()
        return time.monotonic() >= self._looked + max(self._least, self._pause)

    def stir(self) -> None:
        self._pause = 0

    def rest(self, least: float) -> None:
        self._looked, self._least = time.monotonic(), least
        self._pause = min(LONGEST_PAUSE, 2 * self._pause or LOOK_SECONDS)

    def end_unstarted(self, console: Console, code: int, message: str) -> None:
        console.end_unstarted(code, message)
        self._shells.read(console.id)

    def translated(self, text: str) -> str:
        """With our own paths, as in a briefing or of an attachment, replaced by those there."""
        if accord := self.mirror.accord:
            text = text.replace(self.mirror.record.path, accord.path)
        for folder in ("races", "environments"):
            text = text.replace(f"{self._home}/{folder}/", f"{self._far.home}/{folder}/")
        return text

    def _start(self, console: Console) -> bool:
        try:
            self.level(whole=True)
            program, variables = (
                console.program(),
                self._environments.travelling(self.mirror.record),
            )
            if (agent := program.agent) and agent.prompt:
                program = replace(
                    program, agent=replace(agent, prompt=self.translated(agent.prompt))
                )
            if console.is_stopping:
                return False
            console.note("sent")
            terminal = replace(self._store.terminals[console.id], host=None)
            self._far.consoles.open(terminal, program, variables)
        except (OrcaError, OSError) as error:
            if is_passing(error):
                raise
            self.end_unstarted(console, CANNOT_START, str(error))
            return False
        console.started()
        time.sleep(STARTUP_SECONDS if console.inputs() else 0)
        return True

    def _type(self, console: Console) -> None:
        for number, (file, (data, receipt)) in enumerate(console.inputs()):
            time.sleep(PASTE_SECONDS if number else 0)
            if len(data) > KEY_BYTES:
                self.level(whole=False)
            try:
                keys = os.fsencode(self.translated(os.fsdecode(data)))
                self._far.consoles.write(console.id, file.suffix[1:], keys, receipt)
            except OrcaError as error:
                if is_passing(error):
                    raise
            file.unlink()

    def _send_leaflets(self) -> None:
        """The files outside the worktree that prompts refer to: the baseline, and handovers."""
        record = self.mirror.record
        files = list(self._environments.venv(record).glob("*.md"))
        files += [RaceFolder(self._home, record.race).baseline_result] if record.race else []
        for file in files:
            with suppress(FileNotFoundError):
                status = file.lstat()
                if stat.S_ISREG(status.st_mode) and self._leaflets.get(file) != status.st_mtime_ns:
                    version = self._far.digests.identify(file, status)
                    folder = str(file.parent.relative_to(self._home))
                    self._far.furnish(folder, {file.name: version}, file.parent.joinpath)
                    self._leaflets[file] = status.st_mtime_ns

    def _copy_transcripts(self, console: Console) -> None:
        for path in console.transcripts():
            copy = transcript_copy(self._home, console.worktree, path)
            while True:
                size = copy.stat().st_size if copy.exists() else 0
                start, data = self._far.consoles.transcript(path, size, seam(copy, size))
                if not data:
                    break
                copy.parent.mkdir(0o700, parents=True, exist_ok=True)
                with copy.open("ab" if start else "wb") as file:
                    file.write(data)
