"""Results about the review of a worktree."""

from typing import Literal, TypedDict

Side = Literal["new", "old"]


class Element(TypedDict):
    """The part of a page, or the notebook's output, that a comment is about.

    `view` says how the page was shown, and `picture` is the path of a PNG file.
    """

    selector: str
    html: str
    css: str
    view: str
    picture: str | None


class Comment(TypedDict):
    """A remark in Markdown, at the place where its code is now.

    Cells and lines count from 1, and lines within the cell if there is one. Without a line it is
    on the whole cell or file. `quote` is the code that it was written on, and `code` says what
    has become of that. A `waiting` comment is queued until its agent can take a prompt.
    With an `element`, `path` is a page's address or a notebook, and the comment stays in place.
    """

    id: str
    worktree: str
    path: str
    side: Side
    cell: int | None
    line: int | None
    end_line: int | None
    text: str
    quote: str
    state: Literal["draft", "waiting", "sent", "resolved"]
    code: Literal["unchanged", "changed", "removed"]
    created_at: float
    sent_at: float | None
    element: Element | None


class Review(TypedDict):
    """`viewed` files haven't changed since they were marked. `reviewed_at` is the last review."""

    worktree: str
    viewed: list[str]
    reviewed_at: float | None
    comments: list[Comment]


def comment_place(comment: Comment) -> str:
    line, end = comment["line"], comment["end_line"]
    words = [comment["path"]]
    if comment["cell"] is not None:
        words.append(f"cell {comment['cell']}")
    if element := comment["element"]:
        words.append(element["selector"] or "its output")
    if line is not None:
        words.append(f"line {line}" if end == line else f"lines {line}-{end}")
    if comment["side"] == "old":
        words.append("before the change")
    return ", ".join(words)
