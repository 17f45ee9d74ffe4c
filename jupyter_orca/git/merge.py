"""Three-way merge of text, and the trees that merging needs."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, Outcome
from jupyter_orca.git.commits import set_entries
from jupyter_orca.git.snapshot import Snapshot, tree_files

OUR_LABEL, THEIR_LABEL = "target branch", "this worktree"
OPENING, DIVIDER, CLOSING = f"{'<' * 7} {OUR_LABEL}", "=" * 7, f"{'>' * 7} {THEIR_LABEL}"
# `git merge-file` exits with the number of conflicts, and above this on an error.
MOST_CONFLICTS = 127


def _merge_file(base: bytes, ours: bytes, theirs: bytes, *options: str) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="orca-merge-") as folder:
        sides = {OUR_LABEL: ours, "base": base, THEIR_LABEL: theirs}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        return GitFolder(Path(folder)).attempt("merge-file", "--stdout", *options, *sides)


def merge_text(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits together, as git merges them; None on a conflict or for binary files."""
    outcome = _merge_file(base, ours, theirs)
    return None if outcome.code else outcome.stdout


def mark_text(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits, with markers around conflicts; None if that gives no markers."""
    outcome = _merge_file(base, ours, theirs)
    return outcome.stdout if 0 < outcome.code <= MOST_CONFLICTS else None


def adds_text(base: bytes, ours: bytes, theirs: bytes) -> bool:
    """Whether they have edits that we lack, outside the conflicts."""
    outcome = _merge_file(base, ours, theirs, "--ours")
    return not outcome.code and outcome.stdout != ours


def has_markers(content: bytes) -> bool:
    return OPENING.encode() in content or CLOSING.encode() in content


def renames(git: GitFolder, tree: str, other: str) -> dict[str, str]:
    """The new path of each file that git takes to have been renamed."""
    options = ["-r", "-z", "--find-renames", "--name-status", "--diff-filter=R"]
    fields = git.fields("diff-tree", *options, tree, other)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def graft(checkout: Checkout, base: Snapshot, donor: Snapshot, paths: Collection[str]) -> Snapshot:
    """The base, but as the donor has it at these paths."""
    if not (paths := set(paths)):
        return base
    versions = tree_files(checkout, donor.tree)
    with checkout.scratch_index(copy=False) as git:
        git.run("read-tree", base.tree)
        set_entries(git, {path: versions.get(path) for path in paths})
        tree = git.line("write-tree")
    raw = {path: version for path, version in base.raw.items() if path not in paths}
    return Snapshot(tree, raw | {path: donor.raw[path] for path in paths & donor.raw.keys()})
