"""What a checkout tracks and ignores, and how to make it overlook files of ours."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, nul_joined
from jupyter_orca.git.files import Region, blocking_parent
from jupyter_orca.git.raw import LINK, Version


def staged(git: GitFolder) -> dict[str, Version]:
    entries = (entry.split("\t", 1) for entry in git.fields("ls-files", "-z", "--stage"))
    return {path: Version(*header.split()[:2]) for header, path in entries}


def admin_of(root: Path | str) -> str:
    """Git's own folder for a linked worktree, as the worktree names it."""
    with open(f"{root}/.git", "rb", buffering=0) as pointer:
        text = os.fsdecode(pointer.read())
    return os.path.join(root, text.removeprefix("gitdir: ").removesuffix("\n"))


def tracked_links(root: Path) -> list[str]:
    """A linked worktree's. Most have none, which the index's bytes tell without a process."""
    admin = Path(admin_of(root))
    parts = [*admin.glob("index"), *admin.glob("sharedindex.*")]
    if not any(int(LINK, 8).to_bytes(4) in part.read_bytes() for part in parts):
        return []
    return [path for path, version in staged(GitFolder(root)).items() if version.mode == LINK]


def check_ignore(git: GitFolder, paths: Iterable[str], *options: str) -> set[str]:
    # `./` keeps a leading colon from being read as a pattern.
    if not (asked := nul_joined(f"./{path}" for path in paths)):
        return set()
    answer = git.attempt("check-ignore", *options, "-z", "--stdin", stdin=asked).stdout
    return {path.removeprefix("./") for path in os.fsdecode(answer).split("\0")[:-1]}


def ignored_among(git: GitFolder, paths: Iterable[str]) -> set[str]:
    # Git won't look behind a link.
    return check_ignore(git, (path for path in paths if not blocking_parent(git.path, path)))


def ignored_entries(git: GitFolder) -> list[str]:
    """The ignored files, and in place of their files the folders that hold nothing else."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    return [entry.rstrip("/") for entry in git.fields("ls-files", "-z", *options)]


def overlook(checkout: Checkout, paths: Collection[str], excludes: Path) -> None:
    """Keep these paths out of one worktree's `git add -A`, if need be by writing `excludes`."""
    tracked = staged(checkout)
    region = Region(paths)
    if hidden := [path for path in tracked if path in region]:
        checkout.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=nul_joined(hidden))
    untracked = {
        path for path in paths if path not in tracked or not (checkout.path / path).is_symlink()
    }
    if exposed := untracked - ignored_among(checkout, untracked):
        _exclude(checkout, sorted(exposed), excludes)


def _exclude(checkout: Checkout, paths: list[str], own: Path) -> None:
    """`info/exclude` would hide them in the user's checkout too."""
    settings = checkout.env.get("XDG_CONFIG_HOME") or os.environ.get("XDG_CONFIG_HOME")
    usual = checkout.path / (
        checkout.line_or_none("config", "--path", "core.excludesFile")
        or Path(settings or Path.home() / ".config", "git/ignore")
    )
    patterns = "".join(
        "\n/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?") for path in paths
    )
    own.parent.mkdir(parents=True, exist_ok=True)
    own.write_bytes((usual.read_bytes() if usual.is_file() else b"") + os.fsencode(patterns))
    allow_own_settings(checkout)
    checkout.run("config", "--worktree", "core.excludesFile", str(own))


def allow_own_settings(checkout: Checkout) -> None:
    shared = ("config", "--local")
    if checkout.line_or_none(*shared, "--bool", "extensions.worktreeConfig") == "true":
        return
    # As git-worktree(1) requires: these two would otherwise apply to every worktree.
    values = {key: checkout.line_or_none(*shared, key) for key in ("core.bare", "core.worktree")}
    moved = {key: value for key, value in values.items() if value and value != "false"}
    for key, value in moved.items():
        checkout.run("config", "--file", str(checkout.common_dir / "config.worktree"), key, value)
    checkout.run(*shared, "extensions.worktreeConfig", "true")
    for key in moved:
        checkout.run(*shared, "--unset", key)
