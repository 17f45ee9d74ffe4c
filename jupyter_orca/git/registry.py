"""Git's own files about worktrees. They are read directly, since there may be hundreds."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.configuration import configuration
from jupyter_orca.git.files import Region
from jupyter_orca.git.index import check_ignore
from jupyter_orca.git.snapshot import UNTRACKED

# Where refs are kept in a table, every HEAD file names this branch.
IN_A_TABLE = ".invalid"
TABLE_LIST = "reftable/tables.list"


class Registration(NamedTuple):
    """A linked worktree. `identity` outlasts a move; `path` is empty while git is writing it."""

    admin: str
    identity: str
    path: str
    branch: str | None


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read()).removesuffix("\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""


def current_branch(admin: str) -> str | None:
    head = _read(f"{admin}/HEAD")
    branch = head.removeprefix("ref: refs/heads/")
    if branch == IN_A_TABLE:
        git = GitFolder(Path(admin), {"GIT_DIR": admin})
        return git.line("branch", "--show-current") or None
    return None if branch == head else branch


def admin_folders(common_dir: Path) -> list[str]:
    try:
        with os.scandir(common_dir / "worktrees") as entries:
            return sorted(entry.path for entry in entries if entry.is_dir())
    except FileNotFoundError:
        return []


def registration(admin: str) -> Registration:
    try:
        # Git writes this file once, and gives the folder's name to a later worktree.
        born = os.stat(f"{admin}/commondir").st_mtime_ns
    except FileNotFoundError:
        born = 0
    pointer = _read(f"{admin}/gitdir")
    path = pointer and os.path.dirname(os.path.normpath(os.path.join(admin, pointer)))
    return Registration(admin, f"{os.path.basename(admin)}/{born}", path, current_branch(admin))


def registration_files(admin: str) -> list[str]:
    return [f"{admin}/{name}" for name in ("HEAD", "gitdir", "commondir", TABLE_LIST)]


def is_being_added(admin: str) -> bool:
    """`git worktree add` holds a lock until it has checked the files out."""
    return os.path.exists(f"{admin}/locked") and not os.path.exists(f"{admin}/index")


def branch_files(checkout: Checkout, branch: str | None) -> list[str]:
    """One of these is written whenever the branch moves."""
    names = (f"refs/heads/{branch}", "packed-refs", TABLE_LIST) if branch else ()
    return [f"{checkout.common_dir}/{name}" for name in names]


def state_files(checkout: Checkout) -> list[str]:
    """The files that hold a checkout's HEAD and index."""
    names = ("HEAD", "index", "index.lock", "config.worktree", TABLE_LIST)
    own = [f"{checkout.git_dir}/{name}" for name in names]
    return own + branch_files(checkout, current_branch(str(checkout.git_dir)))


def settings_files(checkout: Checkout) -> list[str]:
    """The files outside a checkout that decide what git ignores and converts in it."""
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    paths = {xdg / "config", xdg / "ignore", xdg / "attributes", Path.home() / ".gitconfig"}
    paths |= {checkout.common_dir / "info" / name for name in ("exclude", "attributes")}
    for key, value, file in configuration(checkout):
        if file:
            paths.add(Path(file))
        if key in ("core.excludesfile", "core.attributesfile") and value:
            paths.add(checkout.path / os.path.expanduser(value))
    return sorted(map(str, paths))


def ignored_paths(checkout: Checkout) -> set[str]:
    """Ignored files, and the folders in which any file would be ignored."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    paths = checkout.fields("ls-files", "-z", *options)
    # A folder is also listed when all that it holds so far is ignored.
    folders = check_ignore(checkout, (p[:-1] for p in paths if p.endswith("/")), "--no-index")
    return folders | {path for path in paths if not path.endswith("/")}


def recent_branches(repo: Checkout, most: int) -> list[str]:
    """Local branches and then remote ones, up to `most` of each, the latest commit first."""
    form = "--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2)%(end)"
    options = (f"--count={most}", "--sort=-committerdate", form)
    listings = (repo.line("for-each-ref", *options, f"refs/{k}") for k in ("heads", "remotes"))
    return [name for listing in listings for name in listing.split("\n") if name]


def visible_files(checkout: Checkout, left_out: Iterable[str]) -> frozenset[str]:
    """The files on disk that git tracks or doesn't ignore."""
    entries = checkout.fields("ls-files", "-z", "-t", "--cached", "--deleted", *UNTRACKED)
    gone, skipped = {entry[2:] for entry in entries if entry[0] == "R"}, Region(left_out)
    paths = (entry[2:] for entry in entries if not entry.endswith("/"))
    return frozenset(path for path in paths if path not in gone and path not in skipped)
