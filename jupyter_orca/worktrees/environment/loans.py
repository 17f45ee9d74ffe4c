"""Let one worktree's environment use the packages that were installed in others.

They are linked, not copied. A lender's own code is left out: the borrower has a newer version.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.installs import added_packages, installs_of
from jupyter_orca.worktrees.environment.venv_files import write_file, write_link, write_missing
from jupyter_orca.worktrees.environment.venvs import conda_prefix, is_python_script, probe

# It comes before the caller's packages, as the lender's installs did for the lender.
PATH_FILE = "zy_orca_lent.pth"
SCRIPT = "#!{python}\nimport runpy\nrunpy.run_path({script!a}, run_name='__main__')\n"


def lend_installs(
    environments: Environments, lenders: Iterable[WorktreeRecord], borrower: WorktreeRecord
) -> list[str]:
    """In place of earlier loans. Returns the commands that would install the same elsewhere.

    Where several have a package, the last one's counts.
    """
    if not (python := borrower.python):
        return []
    venv, own = environments.venv(borrower), probe(python).own_packages
    folders: list[Path] = []
    commands: list[str] = []
    for lender in lenders:
        if lender.python != python or lender.id == borrower.id:
            continue
        source, links = environments.venv(lender), venv / "lent" / lender.id
        # An agent wrote the packages' records. Where they are unreadable, the import fails later.
        with suppress(OSError, ValueError, TypeError):
            if more := installs_of(source, python, lender.path).commands:
                packages = added_packages(source, python, lender.path)
                files = [file for package, _ in packages for file in package.files or []]
                for name in {file.parts[0] for file in files if file.parts} - {"..", os.sep}:
                    write_link(venv, links / name, str(source / own / name))
                for name in {f.name for f in files if f.parent.parts[-2:] == ("..", "bin")}:
                    # None takes the place of one of the user's, such as git or an agent.
                    if not shutil.which(name, path=borrower.kept_variables.get("PATH")):
                        _lend_program(source / "bin" / name, venv)
                folders += filter(os.path.isdir, (conda_prefix(source) / own, links))
                commands += more
    if folders or (venv / own / PATH_FILE).exists():
        write_file(venv, venv / own / PATH_FILE, "".join(f"{each}\n" for each in folders[::-1]))
    return list(dict.fromkeys(commands))


def _lend_program(program: Path, venv: Path) -> None:
    """With the lender's Python, a script would import the lender's sources."""
    if is_python_script(program):
        text = SCRIPT.format(python=venv / "bin/python", script=str(program))
        write_missing(venv, venv / "bin", {program.name: text}, 0o755)
    elif not os.path.lexists(venv / "bin" / program.name):
        write_link(venv, venv / "bin" / program.name, str(program))
