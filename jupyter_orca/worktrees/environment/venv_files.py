"""Writing in a worktree's environment, where a sandboxed agent may have left links to anywhere."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import drafting, write_whole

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


def write_file(venv: Path, path: Path, text: str, mode: int = 0o644) -> None:
    with _opened(venv, path.parent) as folder:
        write_whole(path.name, text.encode(errors="surrogateescape"), mode, folder)


def write_missing(venv: Path, path: Path, texts: dict[str, str], mode: int) -> None:
    """Those of these files that the folder at `path` lacks."""
    with _opened(venv, path) as folder:
        for name in texts.keys() - set(os.listdir(folder)):
            write_whole(name, texts[name].encode(errors="surrogateescape"), mode, folder)


def write_link(venv: Path, path: Path, target: str) -> None:
    with _opened(venv, path.parent) as folder, drafting(path.name, folder) as name:
        os.symlink(target, name, dir_fd=folder)
