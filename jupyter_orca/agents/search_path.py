"""The PATH of a CLI that asks before its agent's commands, but runs others such as git unasked."""

import os
import shlex
from pathlib import Path

from jupyter_orca.agents.adapters import Place
from jupyter_orca.worktrees.environment.venv_files import write_missing

RUN_UNASKED = {"git", "node", "sh", "bash", "rg"}


def guarded_path(place: Place, worktree: Path) -> str:
    """A folder in the worktree gives only the programs that the user's own has by those names."""
    entries = []
    for number, entry in enumerate(place.env.get("PATH", os.defpath).split(os.pathsep)):
        folder = Path(os.path.normpath(worktree / entry))
        if not folder.is_relative_to(worktree):
            entries.append(str(folder))
            continue
        users = place.repo / folder.relative_to(worktree)
        programs = {
            file.name: f'#!/bin/sh\nexec {shlex.quote(str(folder / file.name))} "$@"\n'
            for file in users.glob("*")
            if file.name not in RUN_UNASKED
            and _is_program(file)
            and _is_program(folder / file.name)
        }
        stand_in = place.venv / "path" / f"{number}-{folder.name}"
        write_missing(place.venv, stand_in, programs, 0o755)
        entries += [str(stand_in), str(users)]
    return os.pathsep.join(entries)


def _is_program(file: Path) -> bool:
    return os.path.isfile(file) and os.access(file, os.X_OK)
