"""Add, change and send comments."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.reviews import Comment, Element, Side
from jupyter_orca.api.wording import listed
from jupyter_orca.review.changes import Changes
from jupyter_orca.review.comments.delivery import Delivery, announce, digest
from jupyter_orca.review.comments.places import Sheet, checked_place, find_quote, text_at
from jupyter_orca.review.comments.prompt import review_prompt
from jupyter_orca.review.comments.sheets import Sheets
from jupyter_orca.review.comments.tracking import PlaceTracker
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.store.records import Record, WorktreeRecord, new_id
from jupyter_orca.store.reviews import CommentRecord, Place
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.environment.attachments import FILE_LIMIT, Attachments

TEXT_LIMIT = 100_000
QUOTE_LIMIT = 20_000
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def _checked_text(text: str) -> str:
    if not text.strip():
        raise OrcaError("invalid_argument", "The comment is empty. Say what should change.")
    if len(text) > TEXT_LIMIT:
        raise OrcaError("too_large", f"A comment may have {TEXT_LIMIT:,} characters at most.")
    return text


def _located(path: str, sheet: Sheet | None, place: Place, quote: str | None) -> Place:
    if place.line is None and place.end_line is not None:
        raise OrcaError("invalid_argument", "`end_line` needs `line`.")
    if place == Place():
        return place
    if quote is not None:
        # If the agent has just rewritten that code, the comment stays on the file.
        return (sheet and find_quote(sheet, place, quote)) or Place()
    if sheet is None:
        raise OrcaError(
            "invalid_argument", f"{path} is binary or too large. Comment on the whole file."
        )
    return checked_place(path, sheet, place)


class Comments:
    def __init__(self, home: Path, store: Store, diffs: Diffs) -> None:
        self._store = store
        self._diffs = diffs
        self._sheets = Sheets(home / "commented")
        self._delivery = Delivery(store)
        self._sending = Locks()
        # A text that was just kept must not be swept before its comment is stored.
        self._keeping = threading.Lock()
        self._tidying = Workers(lambda _: self._tidy())

    def start(self) -> None:
        self._delivery.start()
        self._store.listeners.append(self._on_change)
        self._tidy()

    def add(
        self,
        worktree: str,
        changes: Changes,
        path: str,
        side: Side,
        place: Place,
        text: str,
        quote: str | None,
    ) -> CommentRecord:
        text, tracker = _checked_text(text), self._tracker(changes)
        if not (quote or tracker.has(side, path) or (place == Place() and changes.find(path))):
            raise OrcaError(
                "not_found",
                f"There is no file {path!r} on the {side} side. Paths start at the top of the "
                f"repository. Changed are: {listed(changes.files, 5) or 'none'}.",
            )
        sheet = tracker.sheet(side, path)
        if (place := _located(path, sheet, place, quote)) == Place():
            sheet = None
        counterpart = (
            digest(quote) if quote and not sheet else tracker.counterpart(path, sheet, place)
        )
        with self._keeping:
            comment = CommentRecord(
                id=new_id("comment"),
                worktree=worktree,
                # A file that is renamed again is still known by its name in the base.
                path=tracker.path_on("old", path),
                side=side,
                place=place,
                seen=sheet and self._sheets.keep(sheet),
                quote=(text_at(sheet, place) if sheet else quote or "")[:QUOTE_LIMIT],
                counterpart=counterpart,
                text=text,
                created_at=time.time(),
            )
            return self._put(comment)

    def annotate(
        self,
        worktree: str,
        path: str,
        place: Place,
        text: str,
        quote: str,
        element: Element,
        picture: bytes | None,
    ) -> CommentRecord:
        text = _checked_text(text)
        if picture is not None and (len(picture) > FILE_LIMIT or picture[:8] != PNG_SIGNATURE):
            raise OrcaError(
                "invalid_argument",
                f"The picture must be a PNG of {FILE_LIMIT // 10**6} MB at most.",
            )
        with self._keeping:
            kept = Element(
                selector=element["selector"][:QUOTE_LIMIT],
                html=element["html"][:QUOTE_LIMIT],
                css=element["css"][:QUOTE_LIMIT],
                view=element["view"][:QUOTE_LIMIT],
                picture=self._sheets.keep_file(picture, ".png") if picture else None,
            )
            comment = CommentRecord(
                id=new_id("comment"),
                worktree=worktree,
                path=path[:QUOTE_LIMIT],
                side="new",
                place=place,
                seen=None,
                quote=quote[:QUOTE_LIMIT],
                counterpart="",
                text=text,
                created_at=time.time(),
                element=kept,
            )
            return self._put(comment)

    def picture(self, id: str) -> bytes:
        element = self._store.comments[id].element
        if not (element and element["picture"]):
            raise OrcaError("not_found", f"The comment {id} has no picture.")
        return self._sheets.path(element["picture"]).read_bytes()

    def of(self, worktree: str) -> list[CommentRecord]:
        return [comment for comment in self._store.comments.all() if comment.worktree == worktree]

    def note_step(self, comments: list[CommentRecord], key: str | None) -> None:
        with self._store.transaction():
            for comment in comments if key else ():
                self._store.comments.update(comment.id, steps=[*comment.steps, key])

    def of_step(self, worktree: str, key: str | None) -> list[CommentRecord]:
        """What an earlier run of the same cell added or sent."""
        return [comment for comment in self.of(worktree) if key in comment.steps]

    def views(self, comments: list[CommentRecord], changes: Changes) -> list[Comment]:
        """In the order of their places."""
        return sorted(
            map(self._tracker(changes).view, comments),
            key=lambda c: (c["path"], c["cell"] or 0, c["line"] or 0),
        )

    def edit(self, id: str, text: str) -> CommentRecord:
        return self._change(id, text=_checked_text(text), state="draft", sent_at=None)

    def resolve(self, id: str, reopen: bool) -> CommentRecord:
        return self._change(id, state="draft" if reopen else "resolved")

    def remove(self, id: str) -> None:
        with self._sending[self._store.comments[id].worktree], self._store.transaction():
            self._change(id)
            self._store.comments.delete(id)
        self._tidy()

    def send(
        self, worktree: str, changes: Changes, agent: str, deliver: Callable[[str], str]
    ) -> list[CommentRecord]:
        """`deliver` gives the agent a prompt, and returns it as the agent's queue would hold it."""
        with self._sending[worktree]:
            if not (drafts := [c for c in self.of(worktree) if c.state == "draft"]):
                raise OrcaError("refused", "There is no unsent comment. Add one first.")
            views = self.views(drafts, changes)
            attachments = Attachments(self._store, self._store.worktrees[worktree])
            for element in (view["element"] for view in views):
                if element and element["picture"]:
                    content = Path(element["picture"]).read_bytes()
                    element["picture"] = str(attachments.keep("element.png", content))
            prompt = deliver(review_prompt(views))
            self._delivery.handed(drafts, agent, prompt)
            return self._store.comments.select(draft.id for draft in drafts)

    def _put(self, comment: CommentRecord) -> CommentRecord:
        with self._store.transaction():
            announce(self._store, comment.worktree)
            return self._store.comments.put(comment)

    def _tracker(self, changes: Changes) -> PlaceTracker:
        return PlaceTracker(self._diffs, self._sheets, changes)

    def _change(self, id: str, **changes: Any) -> CommentRecord:
        worktree = self._store.comments[id].worktree
        with self._sending[worktree], self._store.transaction():
            if self._store.comments[id].state == "waiting":
                raise OrcaError(
                    "refused",
                    "This comment is in its agent's queue. Wait until it has been sent, or stop "
                    "the agent, which makes it a draft again.",
                )
            announce(self._store, worktree)
            return self._store.comments.update(id, **changes)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, WorktreeRecord | RaceRecord) and not self._store.holds(record.id):
            self._tidying.kick("comments")

    def _tidy(self) -> None:
        """Forget the reviews of deleted worktrees. A lane's comments stay with its race."""
        store = self._store
        with self._keeping:
            with store.transaction():
                lanes = {lane.worktree for race in store.races.all() for lane in race.lanes}
                for table in (store.comments, store.marks):
                    for entry in table.all():
                        if entry.worktree not in lanes and not store.worktrees.get(entry.worktree):
                            table.delete(entry.id)
            self._sheets.sweep(
                {c.element["picture"] if c.element else c.seen for c in store.comments.all()}
            )
