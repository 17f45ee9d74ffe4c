"""A simple command of the CLI, against a Python that does nothing."""

import sys
from statistics import median

import jupyter_orca as orca
from benchmarks.harness import CLI, Row, elapsed_ms, jupyter_server, run, scratch_home, settle
from benchmarks.trees import generated_repository

ROUNDS = 30
WORKTREES = 10


def measure() -> list[Row]:
    ours, baseline = [], []
    with scratch_home() as scratch:
        repo = generated_repository(scratch / "repo", 50, 100_000)
        with jupyter_server(repo) as server:
            for number in range(WORKTREES):
                orca.worktrees.create(f"w{number}", repo=repo)
            settle(server)
            for _ in range(ROUNDS):
                baseline.append(elapsed_ms(run, sys.executable, "-c", "pass"))
                ours.append(elapsed_ms(run, CLI, "worktree", "list", cwd=repo))
    work = "jupyter-orca worktree list"
    return [Row(work, median(ours), "ms", median(baseline), "python -c pass", 4, goal="within")]
