"""Where each comment's code is now, and whether it has changed."""

from contextlib import suppress
from functools import cache
from typing import Literal

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.reviews import Comment, Side
from jupyter_orca.review.changes import Changes
from jupyter_orca.review.comments.delivery import digest
from jupyter_orca.review.comments.places import Sheet, follow, read_sheet
from jupyter_orca.review.comments.sheets import Sheets
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.store.reviews import CommentRecord, Place
from jupyter_orca.worktrees.renames import find_successor

GONE = ""


class PlaceTracker:
    """Looks at one state of a worktree's changes, and reads each file once."""

    def __init__(self, diffs: Diffs, sheets: Sheets, changes: Changes) -> None:
        self._diffs = diffs
        self._changes = changes
        self._sheets = sheets
        self._load = cache(sheets.load)
        self.sheet = cache(self._read)

    def path_on(self, side: Side, path: str) -> str:
        change = self._changes.find(path)
        return path if not change else change.old_path if side == "old" else change.path

    def has(self, side: Side, path: str) -> bool:
        return self.path_on(side, path) in getattr(self._changes, side).versions

    def counterpart(self, path: str, seen: Sheet | None, place: Place) -> str:
        """A digest of what the new side has where `seen` has this place."""
        if seen is None or place == Place():
            version = self._changes.new.versions.get(self.path_on("new", path))
            return version.digest if version else GONE
        text = follow(seen, place, self.sheet("new", path)).text
        return GONE if text is None else digest(text)

    def view(self, comment: CommentRecord) -> Comment:
        seen, place = self._load(comment.seen) if comment.seen else None, comment.place
        path = comment.path
        if seen:
            path = self._moved(path, seen) if comment.side == "new" else path
            place = follow(seen, place, self.sheet(comment.side, path)).place
        if element := comment.element:
            picture = element["picture"] and str(self._sheets.path(element["picture"]))
            element = element | {"picture": picture}
        now = comment.counterpart if element else self.counterpart(path, seen, comment.place)
        code: Literal["unchanged", "changed", "removed"] = (
            "unchanged" if now == comment.counterpart else "removed" if now == GONE else "changed"
        )
        return Comment(
            id=comment.id,
            worktree=comment.worktree,
            path=self.path_on("new", path),
            side=comment.side,
            cell=None if place.cell is None else place.cell + 1,
            line=place.line,
            end_line=place.end_line,
            text=comment.text,
            quote=comment.quote,
            state=comment.state,
            code=code,
            created_at=comment.created_at,
            sent_at=comment.sent_at,
            element=element,
        )

    def _moved(self, path: str, seen: Sheet) -> str:
        """The diff knows only of renames since the base, which may never have had the file."""
        if self.has("new", path):
            return path
        added = [name for name, change in self._changes.files.items() if not change.old]
        text = "\n".join(cell.source for cell in seen.cells).encode()
        return find_successor(path, text, self._changes.new, added) or path

    def _read(self, side: Side, path: str) -> Sheet | None:
        """None for a file that is missing, binary or too large."""
        with suppress(OrcaError):
            content = self._diffs.read(getattr(self._changes, side), self.path_on(side, path))
            if content is not None:
                return read_sheet(path, content)
        return None
