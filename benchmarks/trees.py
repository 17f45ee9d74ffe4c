"""Generated repositories."""

import random
import shutil
import string
from pathlib import Path

from benchmarks.harness import run

LARGE_FILES, LARGE_BYTES = 9_247, 149_000_000
FILES_PER_FOLDER = 12


def large_repository(folder: Path) -> Path:
    return generated_repository(folder, LARGE_FILES, LARGE_BYTES)


def generated_repository(folder: Path, files: int, total_bytes: int) -> Path:
    """Text files that compress about as well as source code: many small ones, a few large."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(400)]
    text = "".join(f"    {' '.join(chance.choices(words, k=5))}\n" for _ in range(100_000))
    weights = [chance.lognormvariate(0, 1.3) for _ in range(files)]
    scale = total_bytes / sum(weights)
    for number, weight in enumerate(weights):
        package, module = divmod(number // FILES_PER_FOLDER, 30)
        path = folder / f"package{package}" / f"module{module}" / f"file{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        size = min(round(weight * scale), len(text) - 1)
        start = chance.randrange(len(text) - size)
        path.write_text(text[start : start + size])
    commit_all(folder)
    return folder


def commit_all(folder: Path) -> None:
    """Make a repository that is packed, as a clone is."""
    run("git", "init", "--quiet", "--initial-branch=main", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run("git", "commit", "--quiet", "--message=Start", cwd=folder)
    run("git", "repack", "-adq", "--window=0", cwd=folder)


def fresh_copy(repository: Path, name: str) -> Path:
    """The same repository at a path that the engine has never seen."""
    copy = shutil.copytree(repository, repository.with_name(name))
    run("git", "update-index", "-q", "--refresh", cwd=copy)
    return copy


def git_worktree_add(repository: Path, name: str) -> Path:
    path = repository.with_name(name)
    run("git", "worktree", "add", "--quiet", "-b", name, path, cwd=repository)
    return path
