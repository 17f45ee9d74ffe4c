"""Titles are any text. Folders and branches get safe, unique names made from them."""

import re
from collections.abc import Callable
from itertools import count

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import parents

NAME_LIMIT = 200


def checked_name(name: str, what: str) -> str:
    name = name.strip()
    if not name or len(name) > NAME_LIMIT or re.search(r"[\x00-\x1f\x7f]", name):
        raise OrcaError(
            "invalid_argument", f"{what} needs a name of 1 to {NAME_LIMIT} characters, on one line."
        )
    return name


def slug(title: str, fallback: str) -> str:
    words = re.sub(r"\W+", "-", title.lower()).strip("-")
    if len(words) > 40:
        words = words[:41].rpartition("-")[0] or words[:40]
    return words or fallback


def unique(name: str, is_taken: Callable[[str], bool]) -> str:
    """The name, or else the first free one of name-2, name-3 and so on."""
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in names if not is_taken(candidate))


def free_branch(repo: Checkout, title: str) -> str:
    # Lower case, because macOS would take `Fix` and `fix` for one ref.
    existing = {branch.lower() for branch in repo.branches()}
    taken = existing | {folder for branch in existing for folder in parents(branch)} | {"head"}
    usable = repo.is_valid_branch(title) and not existing.intersection(parents(title.lower()))
    name = title if usable and len(title.encode()) < 200 else slug(title, "worktree")
    return unique(name, lambda candidate: candidate.lower() in taken)
