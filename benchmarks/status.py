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
)
from benchmarks.trees import generated_repository
from jupyter_orca.api.operations.repos import WatchWorktrees
from jupyter_orca.client.connection import call, subscribe

WORKTREES, FILES, ON_SCREEN = 400, 500, 40
IDLE_SECONDS = 10
PATIENCE_SECONDS = 60
BASELINE = "git status in each"


def measure() -> list[Row]:
    with scratch_home() as scratch:
        repo = generated_repository(scratch / "repo", FILES, FILES * 2000)
        with jupyter_server(repo) as server:
            worktrees = [orca.worktrees.create(f"w{n}", repo=repo) for n in range(WORKTREES)]
            paths = [Path(worktree.path) for worktree in worktrees]
            # Once beforehand: git reads files that are as young as the index until then.
            _git_status(paths)
            settle(server)
            cold = elapsed_ms(orca.worktrees.ps, repo=repo)
            settle(server)
            baseline = median_ms(lambda: _git_status(paths), repeats=3)
            # That touched each index, which is cause to count again.
            orca.worktrees.ps(repo=repo)
            settle(server)
            warm = median_ms(lambda: orca.worktrees.ps(repo=repo), repeats=9)
            _edit(paths[0])
            after_edit = elapsed_ms(orca.worktrees.ps, repo=repo)
            run("git", "commit", "--quiet", "--allow-empty", "--message", "Move on", cwd=repo)
            after_commit = elapsed_ms(orca.worktrees.ps, repo=repo)
            first_find = elapsed_ms(orca.worktrees.find, "f", repo=repo)
            find = median_ms(lambda: orca.worktrees.find("module3 file4", repo=repo))
            orca.terminals.create(worktrees[-1], "cat", repo=repo)
            call(WatchWorktrees([worktree.id for worktree in worktrees[:ON_SCREEN]]))
            settle(server)
            idle = cpu_percent(server, IDLE_SECONDS)
            active, visible = (elapsed_ms(_edit_until_pushed, paths[n]) for n in (-1, 1))
    work = f"Status of {WORKTREES} worktrees of {FILES} files"
    return [
        Row(work, warm, "ms", baseline, BASELINE, target=50),
        Row("The same after an edit in one", after_edit, "ms", baseline, BASELINE),
        Row("The same after a commit on their target", after_commit, "ms", baseline, BASELINE),
        Row("The same with nothing counted yet", cold, "ms", baseline, BASELINE),
        Row(f"At rest, with {ON_SCREEN} on screen", idle, "% of a core", target=1, goal="under"),
        Row("Until an edit shows in an active one", active, "ms", target=2000, goal="under"),
        Row("Until an edit shows in a visible one", visible, "ms", target=2000, goal="under"),
        Row("Finding a file in all of them", find, "ms"),
        Row("The same for the first time", first_find, "ms"),
    ]


def _git_status(paths: list[Path]) -> None:
    for path in paths:
        run("git", "status", "--porcelain", cwd=path)


def _edit(worktree: Path) -> None:
    next(worktree.glob("package0/module0/*")).write_text("edited\n")


def _edit_until_pushed(worktree: Path) -> None:
    for _, event in zip(range(PATIENCE_SECONDS), subscribe(), strict=False):
        if event and event["type"] == "state":
            _edit(worktree)
        elif event and event["type"] == "changed":
            pushed = (
                each["changes"] for each in event["worktrees"] if each["path"] == str(worktree)
            )
            if any(counts and counts["modified"] for counts in pushed):
                return
    raise TimeoutError("The edit was never pushed.")
