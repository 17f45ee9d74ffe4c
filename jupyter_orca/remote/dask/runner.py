"""On a worker: run one job. Its seat writes JSON lines to our input, and reads our reports."""

import ctypes
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import FOLDER_VARIABLE
from jupyter_orca.git.command import GIT_LOCATION
from jupyter_orca.git.files import delete_tree
from jupyter_orca.remote.dask.messages import PLACE, Order, Program, Transcript
from jupyter_orca.remote.dask.sandbox import confine
from jupyter_orca.remote.dask.workplace import Workplace
from jupyter_orca.worktrees.environment.venvs import inherited_scripts

# Options of prctl(2).
DEATH_SIGNAL, SUBREAPER = 1, 36
LINUX = ctypes.CDLL(None) if sys.platform == "linux" else None
TICK_SECONDS = 0.2
SESSION = re.compile(rb'"(?:session|thread)_id": ?"([\w-]+)"')


def report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def _ask_linux(option: int, value: int) -> bool:
    return LINUX is not None and not LINUX.prctl(option, value, 0, 0, 0)


class Runner:
    def __init__(self, code: Path, folder: Path) -> None:
        self._code = code
        self._folder = folder
        # Whatever the program leaves behind becomes our child.
        self._adopts = _ask_linux(SUBREAPER, 1)
        self._inbox: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        # Held while the program is started or ended.
        self._lock = threading.Lock()
        self._program: subprocess.Popen[bytes] | None = None
        # Deleted when the job ends.
        self._made = [folder]

    def listen(self) -> NoReturn:
        """The input closes when the job is given up, or the worker has died."""
        for line in sys.stdin.buffer:
            with suppress(ValueError):  # torn by that death
                self._inbox.put(json.loads(line))
        with self._lock:
            try:
                self._end_program()
                for folder in reversed(self._made):
                    delete_tree(folder)
            finally:
                os._exit(0)

    def work(self) -> None:
        order: Order = self._inbox.get()["order"]
        program = order["program"]
        if not shutil.which(os.environ.get("GIT_PYTHON_GIT_EXECUTABLE") or "git"):
            raise OrcaError("unavailable", "The worker has no git on its PATH. Install it there.")
        place = Workplace(self._folder, order)
        place.fill(self._fetch)
        given = {name: value and self._placed(value) for name, value in program["env"].items()}
        env = {name: value for name, value in (os.environ | given).items() if value is not None}
        env = place.activate(env, self._code) | {FOLDER_VARIABLE: str(self._folder)}
        argv = list(map(self._placed, program["argv" if os.geteuid() else "argv_as_root"]))
        if program["sandboxed"]:
            # Not in the job's folder, whose path leaves no room for a socket's name.
            temporary = tempfile.mkdtemp(prefix="orca-", dir=env.get("TMPDIR") or None)
            self._made.append(Path(temporary))
            argv, env = confine(argv, env, self._folder, place.venv, temporary)
        place.mark()
        report(ready=True)
        self._await("begin")
        process = self._start(program, argv, place.root / program["folder"], env)
        overdue = self._wait(process, program, env)
        with self._lock:
            self._end_program()
            self._program = None
        code = process.wait()
        changes = place.pack_changes(bundle := self._folder / "result")
        report(
            code=128 - code if code < 0 else code,
            overdue=overdue,
            changes=changes,
            size=bundle.stat().st_size if bundle.exists() else 0,
            venv=str(place.venv),
            root=str(place.root),
        )

    def _fetch(self, wanted: dict[str, list[str]]) -> Path:
        report(wants=wanted)
        self._await("arrived")
        return self._folder / "bundle"

    def _await(self, word: str) -> None:
        while word not in self._inbox.get():
            pass

    def _placed(self, text: str) -> str:
        return text.replace(PLACE, str(self._folder))

    def _start(
        self, program: Program, argv: list[str], cwd: Path, env: dict[str, str]
    ) -> subprocess.Popen[bytes]:
        prompt = self._folder / "prompt"
        prompt.write_text(program["prompt"], encoding="utf-8")
        cwd.mkdir(parents=True, exist_ok=True)
        with (
            self._lock,
            open(prompt if program["reads_prompt"] else os.devnull, "rb") as stdin,
            open(self._folder / "stdout", "ab") as stdout,
            open(self._folder / "stderr", "ab") as stderr,
        ):
            try:
                self._program = subprocess.Popen(
                    argv,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=cwd,
                    env=env | {"PWD": str(cwd)},
                    start_new_session=True,
                    # If we are killed its turn is run again, so it must not go on.
                    preexec_fn=lambda: _ask_linux(DEATH_SIGNAL, signal.SIGTERM),
                )
            except FileNotFoundError:
                advice = "Install it on the workers, and log in to it there."
                raise OrcaError("not_found", f"There is no `{argv[0]}`. {advice}") from None
            return self._program

    def _wait(
        self, process: subprocess.Popen[bytes], program: Program, env: dict[str, str]
    ) -> bool:
        """Until it exits or is to stop. Returns whether it ran past its limit."""

        def watch() -> None:
            process.wait()
            self._inbox.put({"stop": True})

        threading.Thread(target=watch, daemon=True).start()
        if limit := program["limit"]:
            timer = threading.Timer(limit, self._inbox.put, [{"stop": True, "overdue": True}])
            timer.daemon = True
            timer.start()
        sought = program["transcript"]
        while True:
            message = {}
            with suppress(queue.Empty):
                message = self._inbox.get(timeout=TICK_SECONDS if sought else None)
            if sought and self._show_transcript(sought, env):
                sought = None
            if "stop" in message:
                return "overdue" in message

    def _show_transcript(self, transcript: Transcript, env: dict[str, str]) -> bool:
        """Link to it, once the CLI has named its session and begun to write it."""
        with open(self._folder / "stdout", "rb") as output:
            if not (named := SESSION.search(output.read(1 << 16))):
                return False
        usual = Path(env.get("HOME", "/"), transcript["usual_folder"])
        folder = Path(env.get(transcript["variable"]) or usual)
        if found := next(folder.glob(transcript["pattern"].format(named[1].decode())), None):
            (self._folder / "transcript").symlink_to(found)
        return bool(found)

    def _end_program(self) -> None:
        if self._program and (self._program.returncode is None or self._may_have_orphans()):
            from jupyter_orca.terminals.processes import end_processes  # slow, as is its search

            # Once it has been reaped, its number may be another's.
            sessions = [self._program.pid] if self._program.returncode is None else []
            end_processes([self._folder], sessions, os.getpid())

    def _may_have_orphans(self) -> bool:
        if self._adopts:
            try:
                os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return False
        return True


def main(code: str) -> None:
    for name in GIT_LOCATION:
        os.environ.pop(name, None)
    inherited_scripts(sys.executable)  # remembered, while a spare waits for its job
    if not (line := sys.stdin.buffer.readline()):
        return
    os.chdir(folder := json.loads(line)["folder"])
    runner = Runner(Path(code), Path(folder))
    listener = threading.Thread(target=runner.listen, daemon=True)
    listener.start()
    try:
        runner.work()
    except (OrcaError, OSError) as error:
        with suppress(BrokenPipeError):
            report(error=str(error))
    listener.join()
