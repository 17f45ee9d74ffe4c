"""Comments as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.reviews import Comment, Review, comment_place
from jupyter_orca.client.page import BOLD, DIM, Page

QUOTED_LINES = 5


def _comment(page: Page, comment: Comment) -> None:
    state = f"{comment['state']}, code {comment['code']}"
    page.table((), [[(comment_place(comment), BOLD), state, (comment["id"], DIM)]])
    quote = comment["quote"].split("\n") if comment["quote"] else []
    for line in quote[:QUOTED_LINES] + ["…"] * (len(quote) > QUOTED_LINES):
        page.add(f"  │ {line}", DIM)
    if (element := comment["element"]) and element["picture"]:
        page.add(f"  Picture: {element['picture']}", DIM)
    page.add(comment["text"])


def _comments(page: Page, comments: list[Comment]) -> None:
    for index, comment in enumerate(comments):
        if index:
            page.add()
        _comment(page, comment)


def _review(page: Page, review: Review) -> None:
    page.add(f"Viewed: {', '.join(review['viewed']) or 'no file'}")
    if review["reviewed_at"]:
        page.add("`diff --since review` shows what has changed since the last review.")
    if review["comments"]:
        page.add()
    _comments(page, review["comments"])


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    Comment: _comment,
    list[Comment]: _comments,
    Review: _review,
}
