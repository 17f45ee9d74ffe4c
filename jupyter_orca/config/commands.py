"""Which of a repository's files a command names."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from jupyter_orca.api.errors import OrcaError

# Python's own -m, also after `uv run` or `coverage run`, and not a script's option of that name.
RUN_MODULE = re.compile(r"\b(?:python[\d.]*|(?:uv|coverage) run)(?: -\w+)*? -m ([\w.]+)")


def split_command(command: str, *, operators: bool = False) -> list[str]:
    """A command's words; with `operators`, `a;b` and `a>b` are split too."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=operators)
    lexer.whitespace_split = True
    lexer.commenters = "#" if operators else ""
    try:
        return list(lexer)
    except ValueError as error:
        raise OrcaError(
            "invalid_argument", f"Can't read the command {command!r}: {error}."
        ) from error


def _module_files(module: str) -> tuple[str, str]:
    return f"{module}.py", f"{module}/__main__.py"


def path_candidates(words: list[str]) -> Iterator[str]:
    folder = ""
    for previous, word in pairwise(["", *words]):
        if previous == "cd":
            folder = os.path.join(folder, word)
        elif previous == "-m":
            module = os.path.join(folder, word.replace(".", "/"))
            yield from _module_files(module)
        elif word == "make":
            yield os.path.join(folder, "Makefile")
        elif ">" not in previous:
            # The whole word, and what `sh -c "..."`, `--file=x` or `test.py::name` hold.
            parts = {word, word.partition("=")[2], *re.split(r"""[\s=;:&|'"()]+""", word)}
            yield from (os.path.join(folder, part) for part in parts if part)


def _installed_modules(words: list[str], root: Path, folder: str) -> Iterator[str]:
    """Where `-m` finds a module through an editable install, as in `src/pkg/evaluate.py`."""
    for module in (name.replace(".", "/") for name in RUN_MODULE.findall(" ".join(words))):
        if any(os.path.exists(root / folder / file) for file in _module_files(module)):
            continue
        for place in ("", *glob.glob("*/", root_dir=root), *glob.glob("*/src/", root_dir=root)):
            if not os.path.exists(root / place / "__init__.py"):
                yield from (str(root / place / file) for file in _module_files(module))


def named_paths(
    words: list[str], root: Path, folder: str = "", *, globs: bool = False
) -> list[str]:
    """The existing paths under `root` that a command names when it is run in `root/folder`."""
    names = list(path_candidates(words))
    if globs:
        names += [found for name in names for found in glob.glob(name, root_dir=root / folder)]
    names += _installed_modules(words, root, folder)
    paths = (os.path.relpath(root / folder / name, root) for name in names)
    inside = {path for path in paths if path.split("/")[0] not in (".", "..")}
    return sorted(path for path in inside if os.path.exists(root / path))
