"""The status of many worktrees: its speed, its cost at rest, and how soon an edit shows."""

from pathlib import Path

import jupyter_orca as orca
from benchmarks.harness import (
    Row,
    cpu_percent,
    elapsed_ms,
    jupyter_server,
    median_ms,
    run,
    scratch_home,
    settle,
    wait_for,
)
from benchmarks.trees import generated_repository

WORKTREES, FILES = 400, 500
IDLE_SECONDS = 10


def measure() -> list[Row]:
    with scratch_home() as scratch:
        repo = generated_repository(scratch / "repo", FILES, FILES * 2000)
        with jupyter_server(repo) as server:
            paths = [Path(orca.worktrees.create(f"w{n}", repo=repo).path) for n in range(WORKTREES)]
            # Once each beforehand: git reads files that are as young as the index until then.
            _git_status(paths)
            orca.worktrees.ps(repo=repo)
            settle(server)
            baseline = median_ms(lambda: _git_status(paths), repeats=3)
            ours = median_ms(lambda: orca.worktrees.ps(repo=repo), repeats=3)
            settle(server)
            idle = cpu_percent(server, IDLE_SECONDS)
            orca.terminals.create(paths[-1].as_posix(), "cat", repo=repo)
            lag = elapsed_ms(_edit_and_watch, repo, paths[-1])
    work = f"Status of {WORKTREES} worktrees of {FILES} files"
    return [
        Row(work, ours, "ms", baseline, "git status in each", target=50),
        Row("The server at rest with them", idle, "% of a core", target=1, goal="under"),
        Row("Until an edit shows in an active one", lag, "ms", target=2000, goal="under"),
    ]


def _git_status(paths: list[Path]) -> None:
    for path in paths:
        run("git", "status", "--porcelain", cwd=path)


def _edit_and_watch(repo: Path, worktree: Path) -> None:
    next(worktree.glob("package0/module0/*")).write_text("edited\n")
    wait_for(lambda: any(each.modified for each in orca.worktrees.ps(repo=repo)), "the edit")
