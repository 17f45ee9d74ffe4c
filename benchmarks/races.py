"""Starting a race of three on a large repository with uncommitted changes."""

import json
from functools import partial
from pathlib import Path
from statistics import median

import jupyter_orca as orca
from benchmarks.harness import Row, jupyter_server, scratch_home, settled_ms, wait_for
from benchmarks.trees import fresh_copy, git_worktree_add, large_repository
from jupyter_orca.api.home import home_folder

ROUNDS = 3
LANES = 3
# It reports that it has started, and then stays as an agent would.
AGENT = {"name": "reporter", "command": ["sh", "-c", ': >"$STARTED/$$"; exec cat', "{prompt}"]}


def measure() -> list[Row]:
    ours, cold, baseline = [], [], []
    with scratch_home() as scratch:
        repo = large_repository(scratch / "repo")
        _edit(repo)
        Path(home_folder()).mkdir()
        # The agents of earlier rounds are still there, and would have later ones queued.
        config = {"agents": [AGENT], "fleet": {"max_agents": 2 * ROUNDS * LANES}}
        Path(home_folder(), "config.yaml").write_text(json.dumps(config))
        with jupyter_server(repo) as server:
            orca.worktrees.create("in-use", repo=repo)
            for number in range(ROUNDS):
                name = f"race-{number}"
                baseline.append(settled_ms(server, partial(_add_worktrees, repo, name)))
                ours.append(settled_ms(server, partial(_start_race, repo, name)))
                unseen = _edit(fresh_copy(repo, f"unseen-{number}"))
                cold.append(settled_ms(server, partial(_start_race, unseen, f"cold-{number}")))
    work = f"Race of {LANES} on a dirty tree, until all agents run"
    git = median(baseline), "git worktree add, 3 times"
    return [
        Row(work, median(ours), "ms", *git, target=5),
        Row("The same with nothing prepared", median(cold), "ms", *git, target=1),
    ]


def _edit(repo: Path) -> Path:
    for path in sorted(repo.glob("package0/module0/*")):
        path.write_text("edited\n")
    (repo / "untracked.txt").write_text("new\n")
    return repo


def _add_worktrees(repo: Path, name: str) -> None:
    for lane in range(LANES):
        git_worktree_add(repo, f"{name}-git-{lane}")


def _start_race(repo: Path, name: str) -> None:
    started = repo.with_name(f"{name}-started")
    started.mkdir()
    agents = [AGENT["name"]] * LANES
    orca.race("Report", agents=agents, name=name, env={"STARTED": str(started)}, repo=repo)
    wait_for(lambda: len(list(started.iterdir())) == LANES, "the agents to start")
