"""Repositories that draw on the user's objects, and can't change the user's repository."""

import os
import shutil
import tempfile
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import Cancelled, GitFolder
from jupyter_orca.git.index import staged
from jupyter_orca.git.raw import SUBMODULE


def give_history(folder: Path, repo: Checkout, commit: str) -> None:
    """Make a passing copy of files a repository at this commit, with its history and tags."""
    git, own = GitFolder(folder), folder / ".git"
    git.run("init", "--quiet", "--template=")
    (own / "objects/info/alternates").write_bytes(os.fsencode(f"{repo.common_dir}/objects\n"))
    (own / "HEAD").write_text(f"{commit}\n")
    tags = repo.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (own / "packed-refs").write_bytes(tags)
    for name in ("shallow", "info/exclude"):
        if (repo.common_dir / name).exists():
            (own / name).parent.mkdir(exist_ok=True)
            shutil.copy(repo.common_dir / name, own / name)
    git.run("read-tree", commit)


def fill_submodules(git: GitFolder, source: Path, cancelled: Cancelled) -> list[str]:
    """Clone each submodule from its checkout under `source`. Returns those left empty.

    Files that are there already, from a snapshot, stay as they are.
    """
    if not (git.path / ".gitmodules").exists():
        return []
    empty = []
    for path, version in staged(git).items():
        folder = git.path / path
        if version.mode != SUBMODULE or folder.is_symlink() or (folder / ".git").exists():
            continue
        theirs = Checkout.at(source / path) if (source / path / ".git").exists() else None
        if not theirs or not theirs.resolve(version.digest):
            empty.append(path)
            continue
        folder.mkdir(parents=True, exist_ok=True)
        bare = not any(folder.iterdir())
        with tempfile.TemporaryDirectory(dir=folder) as clone:
            # A local clone hard-links the objects, which git never rewrites.
            options = ("--quiet", "--no-checkout", "--origin=origin")
            git.run("clone", *options, "--", str(theirs.common_dir), clone, cancelled=cancelled)
            Path(clone, ".git").rename(folder / ".git")
        own = GitFolder(folder, git.env)
        own.run("config", "lfs.storage", str(theirs.common_dir / "lfs"))
        if url := theirs.line_or_none("config", "remote.origin.url"):
            own.run("config", "--", "remote.origin.url", url)
        else:  # a push must not reach the user's checkout
            own.run("remote", "remove", "origin")
        own.run("update-ref", "--no-deref", "HEAD", version.digest)
        own.run("read-tree", "--reset", *["-u"] * bare, version.digest, cancelled=cancelled)
        empty += [f"{path}/{inner}" for inner in fill_submodules(own, theirs.path, cancelled)]
    return empty


def keep_submodule_commits(repo: Checkout, files: Path, admin: Path, name: str) -> None:
    """Copy the commits that a put-away worktree's submodules are at into the checkout's own."""
    if not (repo.path / ".gitmodules").exists():
        return
    for path, version in staged(repo).items():
        if version.mode != SUBMODULE or not (repo.path / path / ".git").exists():
            continue
        own = Checkout.at(repo.path / path)
        # Our clone has its git folder among its files. Git's own is in the worktree's git folder.
        modules = repo.git_dir / "modules"
        inner = own.git_dir.relative_to(modules) if own.git_dir.is_relative_to(modules) else path
        clone = files / path / ".git"
        clone = clone if clone.is_dir() else admin / "modules" / inner
        # Its settings may name a folder of files that is gone.
        git = GitFolder(clone, {"GIT_DIR": str(clone), "GIT_WORK_TREE": str(clone)})
        commit = git.line_or_none("rev-list", "--max-count=1", "HEAD", "--not", "--remotes")
        # Where a shallow clone's history ends, the commit was fetched.
        shallow = clone / "shallow"
        is_local = commit and not (shallow.exists() and commit in shallow.read_text())
        if is_local and not own.line_or_none("for-each-ref", "--count=1", f"--contains={commit}"):
            options = ["--quiet", "--no-tags", "--no-recurse-submodules"]
            options.append("--upload-pack=git --work-tree=. upload-pack")
            fetched = own.attempt("fetch", *options, "--", str(clone), f"+HEAD:refs/orca/{name}")
            # Git only warns of a shallow clone's commit that it can't take.
            if own.resolve(f"refs/orca/{name}") != commit:
                raise OrcaError(
                    "refused",
                    f"Its submodule {path} has a commit that exists nowhere else and can't be "
                    f"copied ({fetched.message}). Restore it, and push or discard that commit.",
                )
        keep_submodule_commits(own, files / path, clone, name)
