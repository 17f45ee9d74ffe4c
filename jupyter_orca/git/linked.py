"""Add linked worktrees to a repository, and take them out without deleting anything."""

import os
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import Cancelled, GitFolder
from jupyter_orca.git.files import delete_tree
from jupyter_orca.git.index import admin_of


def add_detached(repo: Checkout, path: Path, commit: str, env: Mapping[str, str]) -> None:
    """Add a worktree with its files, on no branch."""
    options = ["--quiet", "--detach", str(path), commit]
    repo.with_env(env).run("-c", "checkout.workers=0", "worktree", "add", *options)


def drop_passing(path: Path) -> None:
    """Delete a checkout that was made for one commit, or what a kill has left of it.

    Git's folder for it goes first, since only the checkout tells the next engine where that is.
    """
    if (path / ".git").is_file():
        admin = Path(admin_of(path))
        if admin.parent.name == "worktrees" and admin.name.startswith(path.name):
            delete_tree(admin)
    delete_tree(path)


def register_worktree(repo: Checkout, path: Path, commit: str, new_branch: str | None) -> Checkout:
    """Add a worktree that has no files yet. Quick, so that the repository's lock can be held."""
    options = ["-b", new_branch] if new_branch else ["--detach"]
    repo.run("worktree", "add", "--quiet", "--no-checkout", *options, str(path), commit)
    admin = admin_folder(repo, path)
    assert admin
    return Checkout(path, admin, repo.common_dir)


def check_out(git: GitFolder, commit: str, cancelled: Cancelled) -> None:
    """Make the files and the index those of the commit, writing only what differs."""
    options = ["--reset", "-u", "--no-recurse-submodules", commit]
    git.run("-c", "checkout.workers=0", "read-tree", *options, cancelled=cancelled)


def run_checkout_hook(git: GitFolder, commit: str, cancelled: Cancelled) -> None:
    """As `git worktree add` does."""
    arguments = ["0" * len(commit), commit, "1"]
    git.run(
        "hook", "run", "--ignore-missing", "post-checkout", "--", *arguments, cancelled=cancelled
    )


def switch_branch(path: Path, branch: str) -> None:
    """Point a worktree's HEAD at a branch that is at the same commit."""
    GitFolder(path).run("symbolic-ref", "HEAD", f"refs/heads/{branch}")


def leave_branch(checkout: Checkout) -> None:
    checkout.run("update-ref", "--no-deref", "HEAD", checkout.head())


def return_to_branch(checkout: Checkout, branch: str) -> None:
    """The files stay, so what was committed since `leave_branch` is uncommitted again."""
    checkout.run("read-tree", "--reset", f"refs/heads/{branch}")
    switch_branch(checkout.path, branch)


def admin_folder(repo: Checkout, path: Path) -> Path | None:
    """Git's own folder for the worktree at this path, even if the worktree is gone."""
    likely = repo.common_dir / "worktrees" / path.name / "gitdir"
    for pointers in ([likely], repo.common_dir.glob("worktrees/*/gitdir")):
        for pointer in filter(Path.exists, pointers):
            target = pointer.parent / os.fsdecode(pointer.read_bytes()).removesuffix("\n")
            if Path(os.path.normpath(target)) == path / ".git":
                return pointer.parent
    return None


def pin_worktree(repo: Checkout, admin: Path, name: str) -> tuple[str | None, str | None]:
    """Keep what only this worktree's HEAD, reflog and index hold. Gives its commit and branch."""
    git = GitFolder(admin, {"GIT_DIR": str(admin)})
    head = git.line_or_none("rev-parse", "--verify", "--quiet", "HEAD")
    ref = (admin / "HEAD").read_text(errors="surrogateescape").strip()
    reflog = admin / "logs/HEAD"
    visited = re.findall(rb"^\w+ (\w+) ", reflog.read_bytes(), re.M) if reflog.exists() else []
    commits = {commit.decode() for commit in visited if commit.strip(b"0")} | {head}
    for held in (
        "MERGE_HEAD",
        "MERGE_AUTOSTASH",
        "rebase-merge/autostash",
        "rebase-apply/autostash",
    ):
        if (admin / held).exists():
            commits |= set(map(repo.resolve, (admin / held).read_text().split()))
    # An index with conflicts has no tree.
    tree = git.line_or_none("write-tree") or git.flat_tree(_staged_blobs(git))
    repo.pin(name, tree, sorted(filter(None, commits)))
    return head, ref.removeprefix("ref: refs/heads/") if ref.startswith("ref: ") else None


def _staged_blobs(git: GitFolder) -> list[str]:
    """Those that HEAD may not have."""
    staged = git.line_or_none("diff-index", "--cached", "HEAD", "--") or ""
    return [
        *re.findall(r"^:\d+ 1[02]0\d+ \w+ (\w+)", staged, re.M),
        *re.findall(r"^1[02]0\d+ (\w+)", git.line_or_none("ls-files", "--unmerged") or "", re.M),
    ]


def reattach(repo: Checkout, saved_admin: Path, path: Path, was: tuple[Path, Path]) -> None:
    """Register a worktree again. `was` is where its admin folder and its files used to be."""
    parent = repo.common_dir / "worktrees"
    parent.mkdir(exist_ok=True)
    names = (f"{was[0].name}{number or ''}" for number in count())
    admin = next(parent / name for name in names if not (parent / name).exists())
    (saved_admin / "gitdir").write_bytes(os.fsencode(f"{path}/.git\n"))
    (path / ".git").write_bytes(os.fsencode(f"gitdir: {admin}\n"))
    if (admin, path) != was:
        _relink_submodules(repo, saved_admin, was, (admin, path))
    saved_admin.rename(admin)


def _relink_submodules(
    repo: Checkout, saved_admin: Path, was: tuple[Path, Path], now: tuple[Path, Path]
) -> None:
    """A submodule's files and its git folder name each other by relative paths."""
    for config in saved_admin.glob("modules/**/config"):
        inner = config.parent.relative_to(saved_admin)
        setting = ["config", "--file", str(config), "core.worktree"]
        if not config.is_file() or not (pointer := repo.line_or_none(*setting)):
            continue
        folder = Path(os.path.normpath(was[0] / inner / pointer))
        if folder.is_relative_to(was[1]):
            folder = now[1] / folder.relative_to(was[1])
        if (folder / ".git").is_file():
            (folder / ".git").write_bytes(os.fsencode(f"gitdir: {now[0] / inner}\n"))
            repo.run(*setting, str(folder))
