"""Save the user's edit of a file or cell in a worktree, where an agent may be writing too."""

import io
import json
import os
import stat
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.edits import EditFile
from jupyter_orca.api.wording import format_size
from jupyter_orca.git.files import PARTIAL, file_stat, signature
from jupyter_orca.git.merge import merge_text
from jupyter_orca.notebooks.document import BrokenNotebook, parse
from jupyter_orca.notebooks.writing import serialize
from jupyter_orca.text.matching import common_items
from jupyter_orca.text.patch import split_lines

LIMIT = 100 * 10**6
MARK = "\ufeff"
AGAIN = "Nothing was saved. Copy your text, cancel, and edit the new version."


def edit_file(root: Path, edit: EditFile) -> None:
    """Turn `before` into `after`, keeping whatever else has changed in the file."""
    path = edit.path
    try:
        status = _editable(root, path)
        content = (root / path).read_bytes()
        if edit.cell is None:
            edited = _edit_text(content.decode(), edit.before, edit.after, path).encode()
        else:
            edited = _edit_cell(content, edit.cell, edit)
        if edited != content:
            _replace(root, path, status, edited)
    except UnicodeError:
        raise OrcaError("refused", f"{path} is not UTF-8. Edit it in a terminal.") from None
    except BrokenNotebook as error:
        raise OrcaError("stale", f"{path} can't be read by cell now ({error}). {AGAIN}") from error
    except OSError as error:
        raise OrcaError("refused", f"Can't save {path}: {error.strerror}.") from error


def _editable(root: Path, path: str) -> os.stat_result:
    if "\0" in path or {"", ".", "..", ".git"} & set(path.lower().split("/")):
        raise OrcaError("invalid_argument", f"{path!r} is not the path of a file in the worktree.")
    status = file_stat(root, path)
    if status is None:
        raise OrcaError("not_found", f"The worktree has no file {path} of its own.")
    if not stat.S_ISREG(status.st_mode):
        raise OrcaError("refused", f"{path} is a link. Edit the file that it leads to.")
    if not status.st_mode & stat.S_IWUSR:
        raise OrcaError("refused", f"{path} is read-only. Make it writable first.")
    if status.st_size > LIMIT:
        raise OrcaError("too_large", f"Only files up to {format_size(LIMIT)} can be edited here.")
    return status


def _edit_text(current: str, before: str, after: str, path: str) -> str:
    read, now, wanted = map(_plain, (before, current, after))
    if now == read:
        return _spelled(wanted, like=current)
    merged = merge_text(read.encode(), wanted.encode(), now.encode())
    if merged is None:
        raise OrcaError("stale", f"The same lines of {path} have changed meanwhile. {AGAIN}")
    return _spelled(merged.decode(), like=current)


def _edit_cell(content: bytes, index: int, edit: EditFile) -> bytes:
    notebook, path = parse(content), edit.path
    if json.loads(content)["nbformat"] == 3:
        raise OrcaError("refused", f"{path} has format 3. Open it in JupyterLab and save it first.")
    cells = dict(enumerate(notebook.cells))
    same_id = {at: cell for at, cell in cells.items() if cell.id and cell.id == edit.cell_id}
    read = _plain(edit.before)
    alike = [at for at, cell in (same_id or cells).items() if _plain(cell.source) == read]
    if index not in alike and len(alike) != 1:
        raise OrcaError("stale", f"That cell of {path} has changed meanwhile. {AGAIN}")
    cell = notebook.cells[index if index in alike else alike[0]]
    source = _spelled(_plain(edit.after), like=cell.source)
    if source == cell.source:
        return content
    is_list = isinstance(cell.stored["source"], list)
    cell.stored["source"] = split_lines(source) if is_list else source
    return serialize(notebook.stored, like=content)


def _plain(text: str) -> str:
    """As a browser's editor has it, for which a lone carriage return ends a line too."""
    return text.removeprefix(MARK).replace("\r\n", "\n").replace("\r", "\n")


def _spelled(text: str, like: str) -> str:
    """With the byte-order mark of `like`, and its line ends: each kept line has its own."""
    old = list(io.StringIO(like.removeprefix(MARK), newline=""))
    new = split_lines(text)
    kept = {at: old[was] for was, at in common_items([_plain(line) for line in old], new)}
    usual = "\r\n" if like.count("\r\n") * 2 > like.count("\n") else "\n"
    lines = (kept.get(at) or line.replace("\n", usual) for at, line in enumerate(new))
    return (MARK if like.startswith(MARK) else "") + "".join(lines)


def _replace(root: Path, path: str, read: os.stat_result, content: bytes) -> None:
    # Beside the worktree, so that what a killed engine leaves never counts as its work.
    partial = root.with_name(f".{root.name}{PARTIAL}")
    try:
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            os.chmod(file.fileno(), stat.S_IMODE(read.st_mode))
            file.write(content)
        if signature(file_stat(root, path)) != signature(read):
            raise OrcaError("stale", f"{path} is being written. Save again in a moment.")
        partial.replace(root / path)
    finally:
        partial.unlink(missing_ok=True)
