"""Find our comments' places in a pull request's own diff, which is all that a service accepts."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_orca.api.results.reviews import Comment, comment_place
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.outgoing import patch, renames
from jupyter_orca.integrations.services.forge import LineComment
from jupyter_orca.integrations.shipping.wording import code_span
from jupyter_orca.text.markdown import fenced

HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
QUOTED_LINES = 12


class Row(NamedTuple):
    """A line of a diff, with its number on each side that has it."""

    old: int | None
    new: int | None
    text: str


def _rows(text: str) -> Iterator[Row]:
    old = new = -1
    for line in text.split("\n"):
        if found := HUNK.match(line):
            old, new = int(found[1]), int(found[2])
        elif line.startswith("diff --git"):
            old = -1
        elif old >= 0 and (mark := line[:1]) in (" ", "+", "-"):
            yield Row(None if mark == "+" else old, None if mark == "-" else new, line[1:])
            old, new = old + (mark != "+"), new + (mark != "-")


def _plain(line: str) -> str:
    return line.removeprefix("\ufeff").rstrip()


def _source_line(line: str) -> str | None:
    """A cell's line, from the line of JSON that holds it."""
    try:
        value = json.loads(line.strip().removeprefix('"source": ').removesuffix(","))
    except ValueError:
        return None
    return _plain(value) if isinstance(value, str) else None


class Placer:
    """For the change from `fork` to `head`."""

    def __init__(self, git: Checkout, fork: str, head: str) -> None:
        self._git, self._fork, self._head = git, fork, head
        self._former = renames(git, fork, head)

    def inline(self, comment: Comment) -> LineComment | None:
        """At the last of its lines that the diff shows, if that has the code it was written on."""
        path, side, first = comment["path"], comment["side"], comment["line"]
        if not comment["quote"] or (first is None and comment["cell"] is None):
            return None
        former = self._former.get(path, path)
        rows = [
            (number, row)
            for row in _rows(patch(self._git, self._fork, self._head, path, former))
            if (number := row.new if side == "new" else row.old)
        ]
        for offset, line in reversed(list(enumerate(map(_plain, comment["quote"].split("\n"))))):
            if comment["cell"] is None:
                same = [(number, row) for number, row in rows if _plain(row.text) == line]
                same = [each for each in same if each[0] == (first or 0) + offset] or same
            else:
                same = [(number, row) for number, row in rows if _source_line(row.text) == line]
            if line.strip() and len(same) == 1:
                return self._on(comment, same[0][1], former)
        return None

    def _on(self, comment: Comment, row: Row, former: str) -> LineComment:
        is_exact = comment["cell"] is None and comment["end_line"] == comment["line"]
        heading = "" if is_exact else f"{code_span(comment_place(comment))}\n\n"
        return LineComment(
            path=comment["path"],
            body=heading + comment["text"],
            line=row.new or row.old or 1,
            side="new" if row.new else "old",
            old_line=row.old if row.new else None,
            old_path=former,
        )

    def section(self, comment: Comment) -> str:
        """For the review's summary. Code is quoted only if the pull request has it already."""
        parts = [f"**{code_span(comment_place(comment))}**"]
        lines = comment["quote"].split("\n")[:QUOTED_LINES] if comment["quote"] else []
        commit = self._head if comment["side"] == "new" else self._fork
        stored = self._git.attempt("cat-file", "blob", f"{commit}:{comment['path']}").stdout
        read = _plain if comment["cell"] is None else _source_line
        public = set(map(read, stored.decode(errors="replace").split("\n"))) | {""}
        if lines and public.issuperset(map(_plain, lines)):
            parts.append(fenced("\n".join(lines)))
        return "\n\n".join([*parts, comment["text"]])
