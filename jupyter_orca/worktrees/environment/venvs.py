"""A thin virtual environment: the caller's packages, a worktree's code, and its own installs."""

import json
import os
import shlex
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.worktrees.environment.venv_files import write_file, write_link, write_missing

PROBE = """
import os, site, sys, sysconfig
user = site.ENABLE_USER_SITE
known = site.getsitepackages() + [site.getusersitepackages()] * bool(user)
found = [
    os.path.realpath(sys.executable),
    "%d.%d.%d" % sys.version_info[:3],
    sysconfig.get_path("purelib", "posix_prefix", {"base": "."}),
    [path for path in sys.path if path in known],
    [sysconfig.get_path("scripts")] + [os.path.join(site.getuserbase(), "bin")] * bool(user),
]
"""
NOTEBOOK_PROGRAM = "orca-notebook"
HOOK_SOURCE = Path(__file__).with_name("lane_site.py")


class Interpreter(NamedTuple):
    executable: str
    version: str
    own_packages: str
    packages: list[str]
    scripts: list[str]


def probe(python: str) -> Interpreter:
    try:
        return _probe(python, os.lstat(python).st_mtime_ns)
    except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
        raise OrcaError(
            "invalid_argument", f"Can't use the Python at {python}: {error}. Check your PATH."
        ) from error


@lru_cache(maxsize=32)
def _probe(python: str, _installed_at: int) -> Interpreter:
    if python == sys.executable and not (sys.flags.no_site or sys.flags.no_user_site):
        exec(PROBE, names := dict[str, Any]())
        return Interpreter(*names["found"])
    script = f"{PROBE}import json; print(json.dumps(found))"
    output = subprocess.check_output([python, "-E", "-c", script], cwd="/", timeout=60)
    return Interpreter(*json.loads(output.splitlines()[-1]))


def hook_folder(venv: Path) -> Path:
    """On PYTHONPATH, it redirects interpreters that are started by their own path too."""
    return venv / "hook"


def conda_prefix(venv: Path) -> Path:
    """Where conda installs for this environment."""
    return venv / "conda"


def create_venv(venv: Path, python: str, moves: dict[str, str], beneath: Path | None) -> None:
    """Create or refresh the environment. It also sees the installs of the one `beneath`."""
    parent = probe(python)
    packages, scripts = venv / parent.own_packages, venv / "bin"
    layers = [conda_prefix(venv), *([beneath, conda_prefix(beneath)] if beneath else [])]
    inherited = [str(layer / parent.own_packages) for layer in layers] + parent.packages
    write_file(
        venv,
        venv / "pyvenv.cfg",
        f"home = {os.path.dirname(parent.executable)}\n"
        f"include-system-site-packages = false\nversion = {parent.version}\n",
    )
    for name in ("python", "python3", f"python{parent.version.rpartition('.')[0]}"):
        write_link(venv, scripts / name, parent.executable)

    hook = f"{HOOK_SOURCE.read_text()}\n\nredirect({moves!a})\n"
    write_file(venv, packages / f"_orca_{venv.name}.py", hook)
    write_file(venv, hook_folder(venv) / "sitecustomize.py", f"{hook}run_hidden_sitecustomize()\n")
    # Named to come last, after the worktree's own editable installs.
    write_file(
        venv,
        packages / "zz_orca.pth",
        "".join(f"import site; site.addsitedir({folder!a})\n" for folder in inherited)
        + f"import _orca_{venv.name}\n",
    )

    commands = {
        "orca": [sys.executable, "-P", "-m", "jupyter_orca"],
        NOTEBOOK_PROGRAM: [sys.executable, "-P", "-m", "jupyter_orca.notebooks.run"],
    }
    own_python = str(scripts / "python")
    for source, name in inherited_scripts(python, beneath):
        commands.setdefault(name, [own_python, f"{source}/{name}"])
    texts = {
        name: f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n' for name, words in commands.items()
    }
    write_missing(venv, scripts, texts, 0o755)


def inherited_scripts(python: str, beneath: Path | None = None) -> list[tuple[str, str]]:
    """The folder and name of each, in the order in which they are looked for."""
    folders = ([str(beneath / "bin")] if beneath else []) + probe(python).scripts
    return [
        (folder, name)
        for folder in filter(os.path.isdir, folders)
        for name in _python_scripts(folder, os.stat(folder).st_mtime_ns)
    ]


@lru_cache(maxsize=32)
def _python_scripts(folder: str, _changed_at: int) -> list[str]:
    found = filter(is_python_script, Path(folder).glob("*"))
    return [script.name for script in found if not _has_own_environment(script)]


def _has_own_environment(script: Path) -> bool:
    """A tool that was linked here, as by pipx or `uv tool`, needs the Python that it names."""
    if not script.is_symlink():
        return False
    folder = script.resolve().parent
    return folder != script.parent.resolve() and (folder.parent / "pyvenv.cfg").is_file()


def is_python_script(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK | os.X_OK)):
        return False
    with path.open("rb") as file:
        first, second = file.readline(500), file.readline(500)
    # Installers use the second form where the interpreter's path is long or has spaces.
    return first.startswith(b"#!") and (b"python" in first or second.startswith(b"'''exec'"))


def write_program(path: Path, shell_text: str) -> None:
    """`path` is in an environment's `bin`."""
    write_file(path.parents[1], path, f"#!/bin/sh\n{shell_text}", 0o755)
