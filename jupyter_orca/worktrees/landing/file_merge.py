"""Three-way merge of one file, of any kind."""

import codecs
import filecmp
import stat
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.git.files import copy_file, is_notebook, read_file
from jupyter_orca.git.merge import merge_text
from jupyter_orca.notebooks.disputes import NotebookConflict
from jupyter_orca.notebooks.document import BrokenNotebook
from jupyter_orca.notebooks.merge import merge_notebooks

MERGE_LIMIT = 200 * 10**6


class Conflict(Exception):
    """The two sides disagree about a file."""


class Obstacle(Conflict):
    """Choosing between the two versions would not help."""


class Sides(NamedTuple):
    """A file's three versions; None where it is absent."""

    base: Path | None
    ours: Path | None
    theirs: Path | None


class Clash(NamedTuple):
    path: str
    cause: Conflict
    sides: Sides


class Form(NamedTuple):
    """How an editor saved a text, which is no edit of any line."""

    mark: bytes
    newline: bytes

    @classmethod
    def of(cls, text: bytes) -> "Form":
        mark = codecs.BOM_UTF8 if text.startswith(codecs.BOM_UTF8) else b""
        crlf = b"\0" not in text and 0 < text.count(b"\r\n") == text.count(b"\n")
        return cls(mark, b"\r\n" if crlf else b"\n")

    def given_to(self, text: bytes) -> bytes:
        """A text with mixed line endings keeps them."""
        own = Form.of(text)
        text = text.removeprefix(own.mark)
        if own.newline != self.newline and (own.newline == b"\r\n" or b"\r\n" not in text):
            text = text.replace(own.newline, self.newline)
        return self.mark + text


def same_content(one: Path | None, other: Path | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() == other.is_symlink() and read_file(one) == read_file(other)
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)


def is_executable(file: Path | None) -> bool:
    return file is not None and bool(file.lstat().st_mode & stat.S_IXUSR)


def contents(sides: Sides) -> tuple[bytes, bytes, bytes]:
    """The three versions, saved alike: in the form of the side that changed that, ours first."""
    if any(side and (side.is_symlink() or side.stat().st_size > MERGE_LIMIT) for side in sides):
        raise Conflict("both sides changed it, and it is a link or too large to merge")
    old, mine, new = texts = [side.read_bytes() if side else b"" for side in sides]
    if not all(texts) or any(b"\0" in text for text in texts):
        return old, mine, new
    forms = zip(*map(Form.of, texts), strict=True)
    form = Form(*(their if our == was else our for was, our, their in forms))
    return form.given_to(old), form.given_to(mine), form.given_to(new)


def _merged_content(path: str, sides: Sides) -> bytes:
    if is_notebook(path):
        try:
            return merge_notebooks(*contents(sides))
        except (NotebookConflict, BrokenNotebook) as error:
            raise Conflict(str(error)) from error
    if (merged := merge_text(*(texts := contents(sides)))) is None:
        if any(b"\0" in text for text in texts):
            raise Conflict("both sides changed it, and it has no lines to merge")
        raise Conflict("both sides changed the same lines")
    return merged


def merge_into(path: str, sides: Sides, result: Path) -> None:
    """Put the merged file at `result`, or nothing if it is to be deleted."""
    base, ours, theirs = sides
    if same_content(ours, base) or same_content(ours, theirs):
        if theirs:
            copy_file(theirs, result)
    elif base is None:
        raise Conflict("a different file of this name is in the way; move it aside")
    elif ours is None:
        raise Conflict("the change edits it, but here it was deleted")
    elif theirs is None:
        raise Conflict("the change deletes it, but here it was edited")
    elif same_content(theirs, base):
        copy_file(ours, result)
    else:
        write_merged(_merged_content(path, sides), sides, result)
        return
    _merge_mode(sides, result)


def write_merged(content: bytes, sides: Sides, result: Path) -> None:
    result.parent.mkdir(parents=True, exist_ok=True)
    result.write_bytes(content)
    _merge_mode(sides, result)


def _merge_mode(sides: Sides, result: Path) -> None:
    base, ours, theirs = sides
    if ours and theirs and not (ours.is_symlink() or theirs.is_symlink()):
        mode = stat.S_IMODE(ours.stat().st_mode)
        if is_executable(theirs) != is_executable(base):
            mode = mode | (mode & 0o444) >> 2 if is_executable(theirs) else mode & ~0o111
        result.chmod(mode)
