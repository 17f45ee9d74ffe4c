"""Commit exact versions of files with `git commit`, so that the user's hooks and signing apply."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, with_settings
from jupyter_orca.git.index import allow_own_settings

# Settings that name a program which git starts in the worktree, where it finds that one's files.
PROGRAMS = r"^(filter\..*\.(clean|smudge|process|required)|diff\..*\.(textconv|command))$"
COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push")
DISARMED = {"core.hooksPath": os.devnull, "core.fsmonitor": "false"}


def store_blob(git: GitFolder, content: bytes) -> str:
    return git.line("hash-object", "-w", "--no-filters", "--stdin", stdin=content)


def staged_tree(checkout: Checkout) -> str:
    with checkout.scratch_index(copy=True) as git:
        return git.line("write-tree")


def _commit(git: GitFolder, message: str, env: Mapping[str, str]) -> None:
    outcome = git.with_env({**env, **git.env}).attempt(
        "commit", "--quiet", "--file=-", stdin=message.encode(errors="replace")
    )
    if outcome.code:
        raise OrcaError(
            "git_failed",
            "Git or one of your hooks refused the commit, so nothing was committed or pushed. "
            f"Correct the cause and try again. It said:\n{outcome.message}",
        )


def commit_tree(checkout: Checkout, tree: str, message: str, env: Mapping[str, str]) -> str:
    """On top of HEAD. The real index is left for the caller to align."""
    with checkout.scratch_index(copy=True) as git:
        git.run("read-tree", "--reset", tree)
        _commit(git, message, env)
    return checkout.head()


def commit_aside(
    repo: Checkout, folder: Path, parent: str, tree: str, message: str, env: Mapping[str, str]
) -> str:
    """In a passing checkout at `folder`, where hooks see the files. No branch moves."""
    try:
        aside = linked.register_worktree(repo, folder, parent, None)
        linked.check_out(aside.with_env(env), tree, None)
        # Hooks in a folder that git ignores, such as husky's, are only in the user's checkout.
        hooks = hooks_folder(repo)
        _commit(aside, message, with_settings(env, {"core.hooksPath": str(hooks)}))
        return aside.head()
    finally:
        linked.drop_passing(folder)


def advance_by_merge(
    checkout: Checkout, tree: str, parents: tuple[str, str], message: str, env: Mapping[str, str]
) -> str:
    """Make a merge commit of this tree, and bring the branch and the files to it."""
    git = checkout.with_env({**env, **checkout.env})
    signed = git.line_or_none("config", "--type=bool", "commit.gpgSign") == "true"
    options = ["--gpg-sign"] * signed + [word for parent in parents for word in ("-p", parent)]
    commit = git.line("commit-tree", *options, "-m", message, tree)
    cautious = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash")
    git.run("merge", "--quiet", *cautious, commit)
    return commit


def move_branch(git: GitFolder, branch: str, new: str, old: str | None) -> None:
    """Only if it is still at `old`, or with None doesn't exist."""
    git.run("update-ref", "-m", "jupyter-orca: ship", f"refs/heads/{branch}", new, old or "")


def hooks_folder(repo: Checkout) -> Path:
    return Path(repo.line("rev-parse", "--path-format=absolute", "--git-path", "hooks"))


def _program_settings(repo: Checkout) -> list[str]:
    keys = repo.line_or_none("config", "--name-only", "--get-regexp", PROGRAMS) or ""
    return sorted({key for key in keys.splitlines() if not key.startswith("filter.lfs.")})


def disarm(repo: Checkout, worktree: Checkout) -> None:
    """Have git start no hook or filter in one worktree. LFS stays: it runs none of its files."""
    allow_own_settings(worktree)
    programs = {key: "false" * key.endswith(".required") for key in _program_settings(repo)}
    for key, value in (DISARMED | programs).items():
        worktree.run("config", "--worktree", key, value)


def rearm(repo: Checkout, worktree: Checkout) -> None:
    for key in (*DISARMED, *_program_settings(repo)):
        worktree.attempt("config", "--worktree", "--unset", key)


def commit_programs(repo: Checkout) -> list[str]:
    """The hooks and filters that a commit or a push in a disarmed worktree would go without."""
    folder = hooks_folder(repo)
    hooks = [f"the {name} hook" for name in COMMIT_HOOKS if os.access(folder / name, os.X_OK)]
    drivers = (re.fullmatch(r"filter\.(.*)\.\w+", key) for key in _program_settings(repo))
    return hooks + sorted({f"the {driver[1]} filter" for driver in drivers if driver})
