"""Writing in a worktree's environment, where a sandboxed agent may have left links to anywhere."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@contextmanager
def _draft(venv: Path, path: Path) -> Iterator[tuple[int, str]]:
    """A folder's descriptor and a name in it. What is made there then takes the place of `path`."""
    with ExitStack() as held:
        venv.mkdir(parents=True, exist_ok=True)
        held.callback(os.close, folder := os.open(venv, _FOLDER))
        for name in path.parent.relative_to(venv).parts:
            with suppress(FileExistsError):
                os.mkdir(name, dir_fd=folder)
            try:
                held.callback(os.close, folder := os.open(name, _FOLDER, dir_fd=folder))
            except NotADirectoryError as error:
                message = f"{name} in {venv} was replaced by a link or a file. Delete that."
                raise OrcaError("refused", message) from error
        draft = f".{secrets.token_hex(4)}.new"  # the old one may be running
        yield folder, draft
        os.replace(draft, path.name, src_dir_fd=folder, dst_dir_fd=folder)


def write_file(venv: Path, path: Path, text: str, mode: int = 0o644) -> None:
    with _draft(venv, path) as (folder, name):
        made = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
        with open(made, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(text)


def write_link(venv: Path, path: Path, target: str) -> None:
    with _draft(venv, path) as (folder, name):
        os.symlink(target, name, dir_fd=folder)
