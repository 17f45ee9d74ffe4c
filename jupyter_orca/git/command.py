"""Run git in a folder."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from git.cmd import Git

from jupyter_orca.api.errors import OrcaError

# Our reads must never make an agent's `git commit` fail on a lock, and nothing may prompt.
QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


class Outcome(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def message(self) -> str:
        return (self.stderr + self.stdout).decode(errors="replace").strip()


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


class GitFolder:
    """Git commands in one folder, with extra environment variables."""

    def __init__(self, path: Path, env: Mapping[str, str] | None = None) -> None:
        self.path = path
        self.env = {**QUIET, **(env or {})}

    def attempt(self, *args: str, stdin: bytes = b"") -> Outcome:
        # With -C a vanished folder is an error; GitPython would fall back to our own folder.
        running = Git().execute(
            ["git", "-C", str(self.path), *args],
            as_process=True,
            istream=subprocess.PIPE,
            env=self.env,
            start_new_session=True,  # Ctrl-C in Jupyter's console must not cut a write short
        )
        assert running.proc is not None
        stdout, stderr = running.proc.communicate(stdin)
        return Outcome(running.proc.returncode, stdout, stderr)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        outcome = self.attempt(*args, stdin=stdin)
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

    def with_env(self, env: Mapping[str, str]) -> "GitFolder":
        return GitFolder(self.path, {**self.env, **env})
