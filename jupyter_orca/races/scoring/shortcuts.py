"""Signs that a lane made the check's own notebook pass, or run faster, by having it do less."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.api.wording import listed
from jupyter_orca.config.commands import path_candidates, split_command
from jupyter_orca.git.files import is_notebook, is_within
from jupyter_orca.notebooks.document import BrokenNotebook, skim
from jupyter_orca.notebooks.meaning import ONE_OFF
from jupyter_orca.notebooks.run import TIMED
from jupyter_orca.store.races import Rules, Verdict
from jupyter_orca.worktrees.environment.venvs import NOTEBOOK_PROGRAM
from jupyter_orca.worktrees.sides import Side

CODE_LINE = re.compile(r"(?m)^[ \t]*(?!pass\b|\.\.\.)[^#\s]")
# What `%time` and `%timeit` print, and the metric itself.
TIMING = re.compile(r'(?m)^(?:CPU times|Wall time): .*\n|^.* per loop \(.*\n|"seconds": [\d.e-]+')


def _words(rules: Rules) -> list[str]:
    """Of a check that runs a notebook."""
    command = rules.check_command or ""
    return split_command(command, operators=True) if NOTEBOOK_PROGRAM in command else []


def _working_cells(content: bytes | None) -> int:
    cells = skim(content).cells if content else []
    return sum(cell.type == "code" and bool(CODE_LINE.search(cell.source)) for cell in cells)


def cell_flags(rules: Rules, base: Side, lane: Side, changed: Iterable[str]) -> list[str]:
    run = {os.path.normpath(os.path.join(rules.folder, w)) for w in path_candidates(_words(rules))}
    shortened = []
    for path in sorted(filter(is_notebook, run.intersection(changed))):
        with suppress(BrokenNotebook):
            fewer = _working_cells(lane.read(path)) < _working_cells(base.read(path))
            shortened += [path] * (fewer and not is_within(path, rules.protected))
    flag = f"Removed or emptied cells that the check runs: {listed(shortened)}."
    return [flag] if shortened else []


def printed_digest(rules: Rules, stdout: Path) -> str:
    """Of the text that a timed notebook has shown, without what differs from run to run."""
    if TIMED not in _words(rules):
        return ""
    digest = hashlib.sha1()
    with stdout.open(errors="replace") as lines:
        for line in lines:
            digest.update(TIMING.sub("", ONE_OFF.sub("", line)).encode())
    return digest.hexdigest()


def result_flags(baseline: Verdict | None, lane: Verdict | None) -> list[str]:
    """Nothing can be said if the baseline's own runs disagree."""
    if not (baseline and lane and baseline.passed and lane.passed and baseline.printed):
        return []
    flag = "Its cells show other results than the baseline's. Compare the two logs."
    return [flag] if lane.printed != baseline.printed else []
