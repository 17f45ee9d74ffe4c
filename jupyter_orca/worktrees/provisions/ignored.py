"""The user's ignored files: those to include, those to share, and those that lanes lack."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import Region, is_within, outermost, parents
from jupyter_orca.git.index import ignored_among, ignored_entries
from jupyter_orca.git.snapshot import LITTER, ignored_paths

INCLUDE_FILE = ".worktreeinclude"
INCLUDE_LIMIT = 50_000
DATA_FOLDERS = ("data", "dataset", "datasets", "input", "inputs")
DATA_SUFFIXES = (".csv", ".tsv", ".parquet", ".feather", ".duckdb", ".sqlite", ".xlsx", ".npz")
SECRET_FILE = re.compile(
    r"(?i)(^|/)(\.env(\.(?!example|sample|template|dist)[\w.-]+)?|id_(rsa|dsa|ecdsa|ed25519)"
    r"|\.(netrc|pgpass|git-credentials)|kaggle\.json|secrets\.toml|[^/]*\.(p12|pfx|keytab))$"
)
SECRET_IF_IGNORED = re.compile(
    r"(?i)(\.(pem|key|p8|env|envrc|pypirc|npmrc)|(credentials|secrets?)(\.(json|ya?ml|ini))?)$"
)
CACHES = (
    *LITTER,
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".DS_Store",
    ".dvc",
    ".orca-attachments",
)


def is_cache(path: str) -> bool:
    return any(part in CACHES for part in path.split("/"))


def is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def ignored_secrets(checkout: Checkout, provided: list[str]) -> list[str]:
    """By their names. Those among `provided`, or in an installed package, don't count."""
    return [
        path
        for path in ignored_paths(checkout)
        if (SECRET_FILE.search(path) or SECRET_IF_IGNORED.search(path))
        and not is_within(path, provided)
        and "node_modules" not in path.split("/")
        and not any(is_environment(checkout.path / folder) for folder in parents(path))
    ]


def included_files(source: Checkout, taken: Iterable[str], home: Path) -> list[str]:
    """What .worktreeinclude matches and git ignores, apart from what is provided otherwise."""
    if not (source.path / INCLUDE_FILE).is_file():
        return []
    region, ours = Region(taken), [os.path.relpath(home, source.path)]
    listing = source.fields("ls-files", "-z", "-o", "-i", f"--exclude-from={INCLUDE_FILE}")
    matched = [
        path
        for path in (entry.rstrip("/") for entry in listing)
        if path not in region and not is_within(path, ours)
    ]
    if len(matched) > INCLUDE_LIMIT:
        raise OrcaError(
            "too_large",
            f"{INCLUDE_FILE} matches more than {INCLUDE_LIMIT:,} files. Give large folders as "
            "`data`, or share them with `worktree.sharedDirectories`.",
        )
    return sorted(ignored_among(source, matched))


def shared_directories(
    source: Checkout, configured: list[str], data: Iterable[str]
) -> tuple[list[str], list[str]]:
    """The folders to link to, and notes on those that can't be."""
    paths = {os.path.normpath(path) for path in configured}
    inside = [
        path
        for path in paths
        if not {"", ".", "..", ".git"} & set(path.split("/")) and (source.path / path).is_dir()
    ]
    ignored, region = ignored_among(source, inside), Region(data)
    usable = {path for path in ignored if path not in region}
    note = (
        f"Not shared: {listed(sorted(paths - usable))}. A shared directory must exist in the "
        "repository, be ignored by git, and not overlap `data`."
    )
    return outermost(usable), [note] if paths - usable else []


def absent_entries(source: Checkout, provided: Iterable[str]) -> list[str]:
    """Ignored files and folders that lanes don't get. Caches and environments don't count."""
    given = set(provided)
    above = {parent for path in given for parent in parents(path)}
    pending, absent = ignored_entries(source), set()
    while pending:
        path = pending.pop()
        if is_within(path, given) or is_cache(path):
            continue
        if path in above:
            pending += [f"{path}/{name}" for name in os.listdir(source.path / path)]
        elif not is_environment(source.path / path):
            absent.add(path)
    return outermost(absent)


def absent_data_notes(source: Checkout, provided: Iterable[str]) -> list[str]:
    absent = [
        path
        for path in absent_entries(source, provided)
        if path.endswith(DATA_SUFFIXES) or any(part in DATA_FOLDERS for part in path.split("/"))
    ]
    note = f"Git ignores {listed(absent)}, so lanes don't have it. To give it to them, use `data`."
    return [note] if absent else []
