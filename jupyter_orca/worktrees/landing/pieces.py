"""The hunks or cells of one changed file, and that file with only some of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import cut
from jupyter_orca.git.files import is_notebook, read_file
from jupyter_orca.notebooks.diff import diff_cells
from jupyter_orca.notebooks.document import BrokenNotebook, Cell, parse
from jupyter_orca.notebooks.partial import Indexes, added_in_both, partly_changed
from jupyter_orca.text.matching import common_items, gaps
from jupyter_orca.worktrees.landing.file_merge import Conflict, Form

TEXT_LIMIT, NOTEBOOK_LIMIT = 10 * 10**6, 200 * 10**6
SUMMARY_WIDTH = 60


class Lines(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


Piece = Lines | Indexes


def size_limit(path: str) -> int:
    return NOTEBOOK_LIMIT if is_notebook(path) else TEXT_LIMIT


class Pieces:
    """A link, a binary or very large file and a broken notebook have none."""

    def __init__(self, path: str, before: Path | None, after: Path | None) -> None:
        self._path = path
        self._is_notebook = is_notebook(path)
        sides = [side for side in (before, after) if side]
        whole = any(side.is_symlink() or side.stat().st_size > size_limit(path) for side in sides)
        self._before, self._after = (
            side.read_bytes() if side and not whole else b"" for side in (before, after)
        )
        self.summaries: dict[Piece, str] = self._cells() if self._is_notebook else self._hunks()

    def applied(self, pieces: Sequence[Piece], *, take: bool) -> bytes | None:
        """The file with just these changes, or with all the others. None if that leaves none."""
        chosen = set(pieces)
        hunks = sorted(piece for piece in chosen if isinstance(piece, Lines))
        if self._is_notebook and not hunks and chosen <= self.summaries.keys():
            if chosen == self.summaries.keys():
                return self._after if take else None
            return self._with_cells(chosen, take, {})
        if self._is_notebook or not self.summaries or len(hunks) < len(chosen):
            raise self._unknown()
        old, new = self._lines()
        if take:
            text = self._replaced(old, new, hunks)
        else:
            text = self._replaced(new, old, [Lines(*hunk[2:], *hunk[:2]) for hunk in hunks])
        if text == b"".join(new):
            return self._after
        return None if text == b"".join(old) else self._form.mark + text

    def among_landed(self, pieces: Sequence[Piece], landed: Path, *, take: bool) -> bytes | None:
        """The same with the new cells that have landed, which tell where other new ones go."""
        chosen = set(pieces)
        taken = chosen if take else self.summaries.keys() - chosen
        if not self._is_notebook or all(piece[0] is not None for piece in taken):
            return None
        with suppress(BrokenNotebook):
            if (found := added_in_both(self._before, self._after, read_file(landed))) is not None:
                return self._with_cells(chosen, take, found)
        raise Conflict("a new cell may be another version of one that has landed")

    def _with_cells(self, chosen: set[Piece], take: bool, instead: Mapping[int, Cell]) -> bytes:
        sides = self._before, self._after
        return partly_changed(
            *sides, lambda cell: (cell in chosen) == take, with_metadata=not take, instead=instead
        )

    @property
    def _form(self) -> Form:
        return Form.of(self._before or self._after)

    def _lines(self) -> list[list[bytes]]:
        sides = [text.removeprefix(Form.of(text).mark) for text in (self._before, self._after)]
        # A file with mixed line endings has no one kind to give to the other version.
        if self._form.newline == b"\r\n" or b"\r\n" not in self._before:
            sides = [self._form._replace(mark=b"").given_to(text) for text in sides]
        texts = (text.split(b"\n") for text in sides)
        return [[line + b"\n" for line in ended] + [last] * bool(last) for *ended, last in texts]

    def _replaced(self, kept: list[bytes], other: list[bytes], hunks: list[Lines]) -> bytes:
        lines, done = [], 0
        for start, end, other_start, other_end in hunks:
            # An editor counts an empty line after the last newline.
            fits = done <= start <= end <= len(kept) + 1
            if not (fits and 0 <= other_start <= other_end <= len(other) + 1):
                raise self._unknown()
            lines += kept[done:start] + other[other_start:other_end]
            done = end
        lines += kept[done:]
        ended = (line if line.endswith(b"\n") else line + self._form.newline for line in lines[:-1])
        return b"".join([*ended, *lines[-1:]])

    def _hunks(self) -> dict[Piece, str]:
        if b"\0" in self._before or b"\0" in self._after:
            return {}
        old, new = self._lines()
        found: dict[Piece, str] = {}
        for gone, come in gaps(common_items(old, new), len(old), len(new)):
            text = b"".join(new[come.start : come.stop] + old[gone.start : gone.stop])
            found[Lines(gone.start, gone.stop, come.start, come.stop)] = (
                f"line {come.start + 1}, +{len(come)} -{len(gone)}: "
                f"{_gist(text.decode(errors='replace'))}"
            )
        return found

    def _cells(self) -> dict[Piece, str]:
        try:
            old, new = (parse(side) if side else None for side in (self._before, self._after))
        except BrokenNotebook:
            return {}
        found: dict[Piece, str] = {}
        for cell in diff_cells(old, new):
            index = cell["old_index"] if cell["new_index"] is None else cell["new_index"]
            gist = _gist(cell["after"] or cell["before"])
            found[cell["old_index"], cell["new_index"]] = (
                f"cell {(index or 0) + 1}, {cell['status']}: {gist}"
            )
        return found

    def _unknown(self) -> OrcaError:
        return OrcaError(
            "invalid_argument",
            f"Nothing was changed: {self._path} has no such hunks or cells. "
            "`worktree parts` lists what can be taken or dropped.",
        )


def _gist(text: str) -> str:
    return cut(text.strip().partition("\n")[0].strip(), SUMMARY_WIDTH)
