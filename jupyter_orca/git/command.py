"""Run git in a folder."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from jupyter_orca.api.errors import OrcaError

# Our reads must never make an agent's `git commit` fail on a lock, and nothing may prompt.
QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
# These would point git at another repository or index, wherever it runs.
GIT_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")

Cancelled = Callable[[], bool] | None


class Outcome(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def message(self) -> str:
        return (self.stderr + self.stdout).decode(errors="replace").strip()


def git_program() -> str:
    try:
        from git.cmd import Git  # slow, and absent from a cluster's workers
    except ImportError as error:
        raise OrcaError("unavailable", f"Is git installed and on PATH? {error}") from error
    return Git.GIT_PYTHON_GIT_EXECUTABLE or "git"


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


def _nameless_file() -> IO[bytes]:
    """In memory where that is possible: on a disk, three of them cost a tenth of a git command."""
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        return open(os.memfd_create("git"), "r+b")
    return TemporaryFile()


def line_joined(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def with_settings(env: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
    """The variables, with these of git's settings after any that they give already."""
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    env = {**env, "GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings.items(), first):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env


def _wait(process: subprocess.Popen[bytes], cancelled: Cancelled) -> None:
    if cancelled is None:
        process.wait()
        return
    # A thread, because waiting with a timeout polls, and that costs a quick command its speed.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    while waiter.is_alive():
        waiter.join(0.1)
        if waiter.is_alive() and cancelled():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)  # it lets git remove its own lock files
            waiter.join()
            raise OrcaError("cancelled", "It was cancelled.")


class GitFolder:
    """Git commands in one folder, with extra environment variables."""

    def __init__(self, path: Path, env: Mapping[str, str] | None = None) -> None:
        self.path = path
        self.env = {**QUIET, **(env or {})}

    def attempt(self, *args: str, stdin: bytes = b"", cancelled: Cancelled = None) -> Outcome:
        """`cancelled` is asked several times a second; once true, git is ended."""
        with _nameless_file() as given, _nameless_file() as stdout, _nameless_file() as stderr:
            given.write(stdin)
            given.seek(0)
            # Files, not pipes: a hook's background job would hold a pipe open.
            process = subprocess.Popen(
                [self._program(), "-C", self.path, *args],
                stdin=given,
                stdout=stdout,
                stderr=stderr,
                env=self.variables(),
                start_new_session=True,  # Ctrl-C in Jupyter's console must not cut a write short
            )
            _wait(process, cancelled)
            stdout.seek(0)
            stderr.seek(0)
            return Outcome(process.returncode, stdout.read(), stderr.read())

    def _program(self) -> str:
        return git_program()

    def variables(self) -> dict[str, str]:
        # A caller's variables, known by their PATH, replace ours: hooks are theirs.
        ours = {} if "PATH" in self.env else os.environ
        inherited = {name: ours[name] for name in ours if name not in GIT_LOCATION}
        return inherited | self.env | {"LANGUAGE": "C"}

    def run(self, *args: str, stdin: bytes = b"", cancelled: Cancelled = None) -> bytes:
        outcome = self.attempt(*args, stdin=stdin, cancelled=cancelled)
        if outcome.code:
            verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise OrcaError("git_failed", f"git {verb} failed in {self.path}: {outcome.message}")
        return outcome.stdout

    def line(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def line_or_none(self, *args: str) -> str | None:
        outcome = self.attempt(*args)
        return None if outcome.code else os.fsdecode(outcome.stdout).removesuffix("\n")

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The NUL-terminated fields that a command prints with -z."""
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\0")[:-1]

    def flat_tree(self, blobs: Iterable[str]) -> str:
        """A tree that holds these blobs, each named by its id."""
        listing = "".join(f"100644 blob {blob}\t{blob}\n" for blob in set(blobs))
        return self.line("mktree", stdin=listing.encode())

    def with_env(self, env: Mapping[str, str]) -> "GitFolder":
        return GitFolder(self.path, {**self.env, **env})
