"""Files and cells that the user drops on a terminal, kept where its program can read them.

That is inside the worktree: the one place that no agent's sandbox or permission rules keep it from.
"""

import base64
import filecmp
import hashlib
import re
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import format_size
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.terminals.output import SEQUENCES
from jupyter_orca.text.markdown import fenced
from jupyter_orca.worktrees.inside import write_inside

FOLDER = ".orca-attachments"
FILE_LIMIT = 20 * 10**6
WORKTREE_LIMIT = 200 * 10**6
OUTPUT_CHARACTERS = 4000
IMAGES = {"image/png": "png", "image/jpeg": "jpg"}

_locks = Locks()


def decoded(content: str, name: str) -> bytes:
    try:
        return base64.b64decode(content)
    except ValueError as error:
        raise OrcaError("invalid_argument", f"The content of {name} isn't base64.") from error


def _require_small(name: str, size: int) -> None:
    if size > FILE_LIMIT:
        raise OrcaError(
            "too_large",
            f"{name} is {format_size(size)}, and an attachment is at most "
            f"{format_size(FILE_LIMIT)}. Put it in the worktree, or give it as `data`.",
        )


class Attachments:
    def __init__(self, store: Store, worktree: WorktreeRecord) -> None:
        self._store = store
        self._worktree = worktree
        self._root = Path(worktree.path)

    def within_reach(self, path: Path) -> Path:
        """The same file in the worktree, so that an agent is never sent to the user's own."""
        if path.is_relative_to(self._root):
            return path
        if path.is_relative_to(self._worktree.repo):
            twin = self._root / path.relative_to(self._worktree.repo)
            if twin.is_dir() if path.is_dir() else twin.exists() and filecmp.cmp(path, twin):
                return twin
        if not path.is_file():
            raise OrcaError(
                "refused", f"{path} is outside the worktree and no file. Attach the files in it."
            )
        _require_small(path.name, path.stat().st_size)
        return self.keep(path.name, path.read_bytes())

    def keep(self, name: str, content: bytes) -> Path:
        """The same name and content are stored once."""
        _require_small(name, len(content))
        # A name that needs no quoting is one that every CLI takes for a path.
        plain = re.sub(r"[^\w.-]+", "_", name)[-60:]
        with _locks[self._worktree.id]:
            folder = self._folder()
            path = folder / f"{hashlib.sha256(content).hexdigest()[:8]}-{plain}"
            others = (entry for entry in folder.iterdir() if entry != path)
            if sum(entry.lstat().st_size for entry in others) + len(content) > WORKTREE_LIMIT:
                raise OrcaError(
                    "too_large",
                    f"A worktree holds {format_size(WORKTREE_LIMIT)} of attachments. "
                    f"Delete some from {folder}.",
                )
            write_inside(self._root, path, content)
        return path

    def _folder(self) -> Path:
        folder = self._root / FOLDER
        if folder.is_symlink() or folder.is_file():
            raise OrcaError("refused", f"{folder} is in the way of attachments. Remove it.")
        # Our snapshots leave it out by the record, and the agent's own git by the rule.
        self._store.worktrees.amend(self._worktree.id, "provisions", attachments=[FOLDER])
        folder.mkdir(exist_ok=True)
        write_inside(self._root, folder / ".gitignore", b"*\n")
        return folder

    def describe(self, cells: list[dict[str, Any]]) -> tuple[str, list[Path]]:
        """Cells and their outputs as Markdown, and their images as files."""
        try:
            parts = [_cell_parts(cell) for cell in cells]
        except (AttributeError, KeyError, TypeError) as error:
            raise OrcaError(
                "invalid_argument", "`cells` takes cells as they are in an .ipynb file."
            ) from error
        images = [
            self.keep(f"output.{suffix}", decoded(content, "an image"))
            for _, pictures in parts
            for suffix, content in pictures
        ]
        return "\n\n".join(text for text, _ in parts), images


def _cell_parts(cell: dict[str, Any]) -> tuple[str, list[tuple[str, str]]]:
    blocks = [fenced(_text(cell["source"]), _text(cell["cell_type"].replace("code", "")))]
    bundles = list(cell.get("attachments", {}).values())
    printed = []
    for output in cell.get("outputs", ()):
        bundles.append(data := output.get("data", {}))
        printed.append(_text(output.get("text") or data.get("text/plain", "")))
        printed += map(_text, output.get("traceback", ()))
    if text := "\n".join(filter(None, printed)):
        half = OUTPUT_CHARACTERS // 2
        short = text if len(text) <= OUTPUT_CHARACTERS else f"{text[:half]}\n[…]\n{text[-half:]}"
        blocks += ["Its output:", fenced(short)]
    pictures = [
        (IMAGES[kind], "".join(content))
        for bundle in bundles
        for kind, content in bundle.items()
        if kind in IMAGES
    ]
    return "\n".join(blocks), pictures


def _text(source: str | list[str]) -> str:
    """Without what a terminal would take for keys, or for the end of a paste."""
    text = re.sub(r"\r\n?", "\n", "".join(source).encode(errors="replace").decode())
    return SEQUENCES.sub("", text).rstrip("\n")
