"""Three-way merge of text, and the trees that merging needs."""

import os
import tempfile
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import PRIVATE_IDENTITY, Checkout
from jupyter_orca.git.command import GitFolder, Outcome
from jupyter_orca.git.differences import differing
from jupyter_orca.git.rewriting import graft
from jupyter_orca.git.snapshot import Snapshot

OUR_LABEL, THEIR_LABEL = "target branch", "this worktree"
OPENING, DIVIDER, CLOSING = f"{'<' * 7} {OUR_LABEL}", "=" * 7, f"{'>' * 7} {THEIR_LABEL}"
# `git merge-file` exits with the number of conflicts, and above this on an error.
MOST_CONFLICTS = 127
# With fixed dates, asking the same question again adds no objects to the repository.
TIMELESS = {f"GIT_{role}_DATE": "@0 +0000" for role in ("AUTHOR", "COMMITTER")}


def merge_file(base: bytes, ours: bytes, theirs: bytes, *options: str) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="orca-merge-", ignore_cleanup_errors=True) as folder:
        sides = {OUR_LABEL: ours, "base": base, THEIR_LABEL: theirs}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        return GitFolder(Path(folder)).attempt("merge-file", "--stdout", *options, *sides)


def merge_text(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits together, as git merges them; None on a conflict or for binary files."""
    outcome = merge_file(base, ours, theirs)
    return None if outcome.code else outcome.stdout


def mark_text(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits, with markers around conflicts; None if that gives no markers."""
    outcome = merge_file(base, ours, theirs)
    return outcome.stdout if 0 < outcome.code <= MOST_CONFLICTS else None


def adds_text(base: bytes, ours: bytes, theirs: bytes) -> bool:
    """Whether they have edits that we lack, outside the conflicts."""
    outcome = merge_file(base, ours, theirs, "--ours")
    return not outcome.code and outcome.stdout != ours


def union_text(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Both sides' edits, with our lines and then theirs where they conflict."""
    return merge_file(base, ours, theirs, "--union").stdout


def has_markers(content: bytes) -> bool:
    return OPENING.encode() in content or CLOSING.encode() in content


def carry(checkout: Checkout, files: Snapshot, old: str, new: str) -> tuple[Snapshot, list[str]]:
    """Files that were made on the commit `old`, as if made on `new`, and the conflicting paths.

    At those paths the result is as `new` has it.
    """
    git = checkout.with_env(PRIVATE_IDENTITY | TIMELESS)

    def commit(tree: str, *options: str) -> str:
        return git.line("commit-tree", "--no-gpg-sign", *options, "-m", "jupyter-orca", tree)

    # Before git 2.40, only a common parent can give `merge-tree` its base.
    root, onto = commit(checkout.tree(old)), checkout.tree(new)
    sides = [commit(tree, "-p", root) for tree in (files.tree, onto)]
    outcome = git.attempt(
        "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides
    )
    if not outcome.stdout:
        raise OrcaError("git_failed", f"git could not merge with {new[:8]}: {outcome.message}")
    tree, *conflicts = filter(None, os.fsdecode(outcome.stdout).split("\0"))
    outdated = differing(checkout, files.tree, tree)
    raw = {path: version for path, version in files.raw.items() if path not in outdated}
    return graft(checkout, Snapshot(tree, raw), Snapshot(onto), conflicts), conflicts
