"""Where an interpreter finds a project's code, which a worktree's own must come ahead of."""

import json
import os
import subprocess
import tomllib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jupyter_orca.worktrees.environment.venvs import probe

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
IMPORT_PLACES = """
import json, os, sys
finders = [module for name, module in sys.modules.items() if name.startswith("__editable___")]
packages = [path for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
print(json.dumps(sys.path + list(map(os.path.dirname, packages))))
"""


@lru_cache(maxsize=256)
def import_folders(python: str, checkout: str, search: str, _work: str) -> list[str]:
    """Where the user's Python finds the repository's code. Other machines may lack the install."""
    env = {"PYTHONPATH": search, "HOME": os.environ.get("HOME", "/")}
    output = subprocess.check_output([python, "-c", IMPORT_PLACES], cwd="/", env=env, timeout=60)
    known = probe(python)
    libraries = (*known.packages, os.path.dirname(os.path.dirname(known.executable)) + "/lib")
    places = (Path(path).resolve() for path in json.loads(output.splitlines()[-1]) if path)
    return [
        str(place.relative_to(checkout))
        for place in places
        if place.is_relative_to(checkout) and not any(map(place.is_relative_to, libraries))
    ]


def editable_copies(python: str, project: Path) -> list[str]:
    """The clones of this very project that are installed, as on a host or in a worker's image."""
    if not (ours := _identity(project)):
        return []
    return [
        str(folder)
        for packages in filter(os.path.isdir, probe(python).packages)
        for folder in _installed_from(packages, os.stat(packages).st_mtime_ns)
        if _identity(folder) == ours
    ]


def _identity(folder: Path) -> str | list[bytes]:
    """Its name where that can be read, since clones differ in their versions and requirements."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stated = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))
        return str((stated.get("project") or stated["tool"]["poetry"])["name"])
    return [file.read_bytes() for name in PROJECT_FILES if os.path.isfile(file := folder / name)]


@lru_cache(maxsize=32)
def _installed_from(packages: str, _changed_at: int) -> list[Path]:
    found = []
    for record in Path(packages).glob("*.dist-info/direct_url.json"):
        with suppress(OSError, ValueError, KeyError):
            origin = json.loads(record.read_bytes())
            if origin["dir_info"]["editable"]:
                found.append(Path(unquote(urlsplit(origin["url"]).path)).resolve())
    return found
