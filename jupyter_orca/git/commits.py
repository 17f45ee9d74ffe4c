"""Commit chosen paths in the user's checkout, leaving their other edits and staging alone."""

import stat
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, nul_joined
from jupyter_orca.git.files import file_stat, is_within, read_file, write_whole
from jupyter_orca.git.marks import KEEP_REFLOG, mark_of, marked
from jupyter_orca.git.raw import EXECUTABLE, LINK, REGULAR, Version
from jupyter_orca.git.snapshot import index_entries, tree_files, update_index

LOCK_PATIENCE = 10


def uncommittable(checkout: Checkout, paths: Collection[str]) -> list[str]:
    """The paths whose commit would carry something of the user's, or that aren't git's to hold."""
    status = checkout.fields("status", "-z", "--porcelain", "--no-renames", "--untracked-files=all")
    tracked, unwatched, submodules, _ = index_entries(checkout)
    taken = {entry[3:].rstrip("/") for entry in status} | {*unwatched, *submodules}
    # Ignored files are the user's too, and the status leaves them out.
    taken |= {path for path in set(paths).difference(tracked) if file_stat(checkout.path, path)}
    return [path for path in paths if is_within(path, taken)]


def edited_submodules(checkout: Checkout) -> list[str]:
    """The submodules that hold changed or untracked files."""
    if not (checkout.path / ".gitmodules").exists():
        return []
    options = ("--porcelain=2", "--no-renames", "--ignore-submodules=none")
    entries = (entry.split(" ", 8) for entry in checkout.fields("status", "-z", *options))
    # The third field reads S<commit><modified><untracked>, with a dot for each that isn't so.
    return [entry[8] for entry in entries if entry[0] == "1" and entry[2][2:] != ".."]


def staged_paths(checkout: Checkout, since: str = "HEAD") -> set[str]:
    return set(checkout.fields("diff-index", "-z", "--cached", "--name-only", since, "--"))


def has_deletions(checkout: Checkout) -> bool:
    return bool(checkout.fields("diff-index", "-z", "--name-only", "--diff-filter=D", "HEAD", "--"))


def commit_paths(
    checkout: Checkout,
    paths: Collection[str],
    message: str,
    env: Mapping[str, str],
    merged: str | None,
    landing: str,
) -> None:
    """Run `git commit`, with hooks and signing, on just these paths; `merged` is a second parent.

    If git sees no change, as when a filter strips it, nothing is committed.
    """
    with checkout.scratch_index(copy=True) as git:
        git.run("read-tree", "--reset", "HEAD")
        update_index(git, paths)
        if merged:
            # Whole and first, since `abandon_merge` knows by it that the marks are ours.
            write_whole(checkout.git_dir / "MERGE_HEAD", f"{merged}\n".encode())
            (checkout.git_dir / "MERGE_MODE").write_text("no-ff")
        elif git.line("write-tree") == checkout.tree("HEAD"):
            return
        outcome = git.with_env({**env, **git.env, **marked(landing)}).attempt(
            *KEEP_REFLOG, "commit", "--quiet", "--file=-", stdin=message.encode(errors="replace")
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


def rewind(checkout: Checkout, commit: str, landing: str) -> None:
    """Move the branch back to before its newest commit, unless it has moved meanwhile."""
    reason = f"{mark_of(landing)}: undo"
    checkout.run(*KEEP_REFLOG, "update-ref", "-m", reason, "HEAD", f"{commit}^", commit)


def export_staged(checkout: Checkout, paths: Collection[str], folder: Path) -> None:
    command = ["checkout-index", "--force", f"--prefix={folder}/", "-z", "--stdin"]
    checkout.run(*command, stdin=nul_joined(paths))


def stage(checkout: Checkout, roots: Mapping[str, Path]) -> None:
    """Stage each path as it is under its root, in one write to the index."""
    on_disk = [path for path, root in roots.items() if root == checkout.path]
    with checkout.scratch_index(copy=True) as git:
        update_index(git, on_disk)
        versions = tree_files(git, git.line("write-tree"))
    entries = {path: versions.get(path) for path in on_disk}
    for path in roots.keys() - entries.keys():
        entries[path] = stored_version(checkout, roots[path], path)
    set_entries(checkout, entries)


def stored_version(checkout: Checkout, root: Path, path: str) -> Version | None:
    """Add a file from outside the checkout to git's objects, as if it lay at `path` there."""
    if not (status := file_stat(root, path)):
        return None
    content = read_file(root / path)
    digest = checkout.line("hash-object", "-w", f"--path={path}", "--stdin", stdin=content)
    mode = EXECUTABLE if status.st_mode & stat.S_IXUSR else REGULAR
    return Version(LINK if stat.S_ISLNK(status.st_mode) else mode, digest)


def align_index(checkout: Checkout, paths: Collection[str]) -> None:
    """Make the real index agree with HEAD at these paths."""
    files = tree_files(checkout, "HEAD")
    set_entries(checkout, {path: files.get(path) for path in paths})


def set_entries(git: GitFolder, versions: Mapping[str, Version | None]) -> None:
    """Put these versions into the index; None takes a path out."""
    nothing = "0" * len(git.line("hash-object", "--stdin"))
    entries = [f"0 {nothing}\t{path}" for path, version in versions.items() if not version]
    entries += [f"{new.mode} {new.digest}\t{path}" for path, new in versions.items() if new]
    # Editors poll `git status`, which holds the lock for a moment.
    deadline = time.monotonic() + LOCK_PATIENCE
    while True:
        try:
            git.run("update-index", "-z", "--index-info", stdin=nul_joined(entries))
            return
        except OrcaError as error:
            if "index.lock" not in error.message or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def newest_taken_in(checkout: Checkout, tip: str) -> str | None:
    """The newest commit of a branch's own line that HEAD has: never one merged into the branch."""
    lacking = checkout.line("rev-list", "--first-parent", "--parents", tip, "^HEAD", "--")
    if not lacking:
        return tip
    return next(iter(lacking.rpartition("\n")[2].split()[1:]), None)


def stashed(checkout: Checkout) -> set[str]:
    """The paths in the stashes that were made on this checkout's branch."""
    branch, paths = checkout.branch() or "(no branch)", set[str]()
    for entry in checkout.fields("stash", "list", "-z", "--format=%H %s"):
        stash, _, subject = entry.partition(" ")
        if subject.startswith((f"WIP on {branch}:", f"On {branch}:")):
            options = ("--include-untracked", "--name-only", "--no-renames", "-z")
            paths.update(checkout.fields("stash", "show", *options, stash))
    return paths
