"""Which of a repository's files a command names."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from jupyter_orca.api.errors import OrcaError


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


def path_candidates(words: list[str]) -> Iterator[str]:
    folder = ""
    for previous, word in pairwise(["", *words]):
        if previous == "cd":
            folder = os.path.join(folder, word)
        elif previous == "-m":
            module = os.path.join(folder, word.replace(".", "/"))
            yield from (f"{module}.py", f"{module}/__main__.py")
        elif word == "make":
            yield os.path.join(folder, "Makefile")
        elif ">" not in previous:
            # The whole word, and what `sh -c "..."`, `--file=x` or `test.py::name` hold.
            parts = {word, word.partition("=")[2], *re.split(r"""[\s=;:&|'"()]+""", word)}
            yield from (os.path.join(folder, part) for part in parts if part)


def named_paths(
    words: list[str], root: Path, folder: str = "", *, globs: bool = False
) -> list[str]:
    """The existing paths under `root` that a command names when it is run in `root/folder`."""
    names = list(path_candidates(words))
    if globs:
        names += [found for name in names for found in glob.glob(name, root_dir=root / folder)]
    paths = (os.path.relpath(root / folder / name, root) for name in names)
    inside = {path for path in paths if path.split("/")[0] not in (".", "..")}
    return sorted(path for path in inside if os.path.exists(root / path))
