"""Creating and removing a worktree of a large repository, against plain git."""

from collections import defaultdict
from functools import partial
from statistics import median

import jupyter_orca as orca
from benchmarks.harness import CLI, Row, jupyter_server, run, scratch_home, settled_ms
from benchmarks.trees import fresh_copy, git_worktree_add, large_repository

ROUNDS = 5


def measure() -> list[Row]:
    times: defaultdict[str, list[float]] = defaultdict(list)
    with scratch_home() as scratch:
        repo = large_repository(scratch / "repo")
        with jupyter_server(repo) as server:
            orca.worktrees.create("in-use", repo=repo)
            # Taking turns spreads the disk's moods over both sides.
            for number in range(ROUNDS):
                plain, api, cli = (f"{side}-{number}" for side in ("git", "api", "cli"))
                unseen = fresh_copy(repo, f"unseen-{number}")
                steps = {
                    "git add": partial(git_worktree_add, repo, plain),
                    "api": partial(orca.worktrees.create, api, repo=repo),
                    "cli": partial(run, CLI, "worktree", "create", "--name", cli, cwd=repo),
                    "first": partial(orca.worktrees.create, "first", repo=unseen),
                    "git remove": partial(run, "git", "worktree", "remove", plain, cwd=repo),
                    "remove": partial(orca.worktrees.remove, api, repo=repo),
                }
                for step, work in steps.items():
                    times[step].append(settled_ms(server, work))
    ms = {step: median(samples) for step, samples in times.items()}
    add, remove = (ms["git add"], "git worktree add"), (ms["git remove"], "git worktree remove")
    return [
        Row("New worktree, repository in use (Python API)", ms["api"], "ms", *add, target=10),
        Row("New worktree, repository in use (CLI)", ms["cli"], "ms", *add, target=4),
        Row("First worktree of a repository", ms["first"], "ms", *add, target=1),
        Row("Remove a worktree (Python API)", ms["remove"], "ms", *remove, target=10),
    ]
