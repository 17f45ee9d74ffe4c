"""Writing in a worktree's environment, where a sandboxed agent may have left links to anywhere."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@contextmanager
def _opened(venv: Path, path: Path) -> Iterator[int]:
    """The descriptor of a folder in the environment, reached through no link."""
    with ExitStack() as held:
        venv.mkdir(parents=True, exist_ok=True)
        held.callback(os.close, folder := os.open(venv, _FOLDER))
        for name in path.relative_to(venv).parts:
            with suppress(FileExistsError):
                os.mkdir(name, dir_fd=folder)
            try:
                held.callback(os.close, folder := os.open(name, _FOLDER, dir_fd=folder))
            except NotADirectoryError as error:
                message = f"{name} in {venv} was replaced by a link or a file. Delete that."
                raise OrcaError("refused", message) from error
        yield folder


@contextmanager
def _draft(folder: int, name: str) -> Iterator[str]:
    """Another name in the folder. What is made there then takes the place of `name`."""
    draft = f".{os.urandom(4).hex()}.new"  # the old one may be running
    yield draft
    os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)


def _write(folder: int, name: str, text: str, mode: int) -> None:
    with _draft(folder, name) as draft:
        made = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
        with open(made, "wb") as file:
            file.write(text.encode(errors="surrogateescape"))


def write_file(venv: Path, path: Path, text: str, mode: int = 0o644) -> None:
    with _opened(venv, path.parent) as folder:
        _write(folder, path.name, text, mode)


def write_missing(venv: Path, path: Path, texts: dict[str, str], mode: int) -> None:
    """Those of these files that the folder at `path` lacks."""
    with _opened(venv, path) as folder:
        for name in texts.keys() - set(os.listdir(folder)):
            _write(folder, name, texts[name], mode)


def write_link(venv: Path, path: Path, target: str) -> None:
    with _opened(venv, path.parent) as folder, _draft(folder, path.name) as name:
        os.symlink(target, name, dir_fd=folder)
