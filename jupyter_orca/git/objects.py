"""Questions to git about files that are not in a checkout."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, line_joined
from jupyter_orca.git.index import check_ignore

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """In order, about `limit` bytes at a time, since blobs are read through memory."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def read_blobs(git: GitFolder, digests: Sequence[str]) -> list[bytes]:
    """The stored bytes, without any filter."""
    answer, blobs = io.BytesIO(git.run("cat-file", "--batch", stdin=line_joined(digests))), []
    for digest in digests:
        size = answer.readline().split()[-1]
        if not size.isdigit():
            raise OrcaError("git_failed", f"The repository {git.path} has lost the blob {digest}.")
        blobs.append(answer.read(int(size)))
        answer.readline()
    return blobs


def blob_sizes(git: GitFolder, digests: Collection[str]) -> dict[str, int]:
    request = line_joined(digests)
    answer = git.line("cat-file", "--batch-check", "--buffer", stdin=request) if digests else ""
    entries = (line.split() for line in answer.splitlines())
    # A lost blob counts as empty here, and fails when it is read.
    return {entry[0]: int(entry[-1]) if entry[-1].isdigit() else 0 for entry in entries}


def ignored_under(checkout: Checkout, rules: Path, paths: Collection[str]) -> set[str]:
    """The untracked paths that the `.gitignore` files in the folder `rules` would hide."""
    git = GitFolder(rules, {"GIT_DIR": str(checkout.git_dir), "GIT_WORK_TREE": str(rules)})
    return check_ignore(git, paths)
