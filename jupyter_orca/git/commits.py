"""Commit chosen paths in the user's checkout, leaving their other edits and staging alone."""

import time
from collections.abc import Collection, Mapping

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import nul_joined
from jupyter_orca.git.files import is_within
from jupyter_orca.git.snapshot import index_entries, tree_files, update_index

LOCK_PATIENCE = 10


def uncommittable(checkout: Checkout, paths: Collection[str]) -> list[str]:
    """The paths whose commit would carry something of the user's, or that aren't git's to hold."""
    status = checkout.fields("status", "-z", "--porcelain", "--no-renames", "--untracked-files=all")
    _, unwatched, submodules = index_entries(checkout)
    taken = {entry[3:].rstrip("/") for entry in status} | {*unwatched, *submodules}
    return [path for path in paths if is_within(path, taken)]


def staged(checkout: Checkout) -> set[str]:
    return set(checkout.fields("diff-index", "-z", "--cached", "--name-only", "HEAD"))


def differing(checkout: Checkout, tree: str, other: str) -> set[str]:
    return set(checkout.fields("diff-tree", "-r", "-z", "--name-only", tree, other))


def commit_paths(
    checkout: Checkout,
    paths: Collection[str],
    message: str,
    env: Mapping[str, str],
    merged: str | None,
) -> None:
    """Run `git commit`, with hooks and signing, on just these paths; `merged` is a second parent.

    If git sees no change, as when a filter strips it, nothing is committed.
    """
    with checkout.scratch_index(copy=True) as git:
        git.run("read-tree", "--reset", "HEAD")
        update_index(git, paths)
        if merged:
            (checkout.git_dir / "MERGE_MODE").write_text("no-ff")
            (checkout.git_dir / "MERGE_HEAD").write_text(f"{merged}\n")
        elif git.line("write-tree") == checkout.tree("HEAD"):
            return
        outcome = git.with_env({**env, **git.env}).attempt(
            "commit", "--quiet", "--file=-", stdin=message.encode(errors="replace")
        )
    if outcome.code:
        raise OrcaError(
            "git_failed",
            f"git refused the commit, so nothing was changed. Fix the cause, or land without "
            f"committing (commit=False, --no-commit). It said:\n{outcome.message}",
        )


def abandon_merge(checkout: Checkout, merged: str) -> None:
    """Remove the marks of a merge that `commit_paths` began, and of no other."""
    merge_head = checkout.git_dir / "MERGE_HEAD"
    if merge_head.exists() and merge_head.read_text().strip() == merged:
        merge_head.unlink()
        (checkout.git_dir / "MERGE_MODE").unlink(missing_ok=True)


def rewind(checkout: Checkout, commit: str) -> None:
    """Move the branch back to before its newest commit, unless it has moved meanwhile."""
    checkout.run("update-ref", "-m", "jupyter-orca: undo", "HEAD", f"{commit}^", commit)


def align_index(checkout: Checkout, paths: Collection[str]) -> None:
    """Make the real index agree with HEAD at these paths."""
    head = checkout.head()
    files = tree_files(checkout, head)
    entries = [f"0 {'0' * len(head)}\t{path}" for path in paths if path not in files]
    entries += [f"{files[p].mode} {files[p].digest}\t{p}" for p in paths if p in files]
    # Editors poll `git status`, which holds the lock for a moment.
    deadline = time.monotonic() + LOCK_PATIENCE
    while True:
        try:
            checkout.run("update-index", "-z", "--index-info", stdin=nul_joined(entries))
            return
        except OrcaError as error:
            if "index.lock" not in error.message or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
