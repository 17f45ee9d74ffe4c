"""What one engine and its scheduler spend on a race of the greatest size, running on a cluster."""

import json
import sys
import time
from pathlib import Path

import psutil
from distributed import Client

import jupyter_orca as orca
from benchmarks.cluster import CHECK, local_cluster, repository
from benchmarks.harness import Row, elapsed_ms, median_ms, scratch_home, wait_for
from jupyter_orca.api.home import home_folder
from jupyter_orca.api.operations.agents import ListAgents
from jupyter_orca.client.connection import call
from jupyter_orca.races.launch.entries import LANE_LIMIT

WATCHED_SECONDS = 10
# It prints a line every five seconds, as a training run might.
SCRIPT = 'until [ -e "$GO" ]; do date; sleep 5; done; echo 1 > error'


def measure(lanes: int = LANE_LIMIT) -> list[Row]:
    with scratch_home() as scratch:
        repo, go = repository(scratch / "repo"), scratch / "go"
        Path(home_folder()).mkdir()
        agent = {"name": "trainer", "command": ["sh", "-c", SCRIPT, "{prompt}"]}
        Path(home_folder(), "config.yaml").write_text(json.dumps({"agents": [agent]}))
        engine = psutil.Process(orca.status().engine_pid)
        idle = _megabytes([engine])
        with local_cluster(1, lanes, scratch) as cluster, Client(cluster) as client:
            began = time.perf_counter()
            scoring = {"check": CHECK, "minimize": "error", "protect": [], "env": {"GO": str(go)}}
            race = orca.race(
                "Train", agents=["trainer"] * lanes, cluster=client, repo=repo, **scoring
            )

            def all_work() -> bool:
                time.sleep(0.5)
                return (
                    sum(agent["status"] == "working" for agent in call(ListAgents(str(repo))))
                    == lanes
                )

            wait_for(all_work, "the lanes to start", 600)
            started = time.perf_counter() - began
            host = psutil.Process(orca.status().host_pid)
            ours = [engine, host, *host.children()]
            # A LocalCluster's scheduler is in this process.
            own_cpu, scheduler_cpu = _cpu_percent(ours, [psutil.Process()])
            memory, shown = _megabytes(ours), median_ms(lambda: call(ListAgents(str(repo))))
            go.touch()
            scored = elapsed_ms(race.wait) / 1000
            assert race.results()["passed"].all()
    return [
        Row("Memory of an engine at rest, without Jupyter", idle, "MB"),
        Row(f"Race of {lanes} lanes on a cluster, until all run", started, "s"),
        Row("Memory of all our processes here, while they run", memory, "MB"),
        Row("Their load, with a line from each lane every 5 s", own_cpu, "% of a core"),
        Row("The scheduler's load", scheduler_cpu, "% of a core"),
        Row("Listing the agents meanwhile", shown, "ms"),
        Row("From their ending at once until all are scored", scored, "s"),
    ]


def _megabytes(processes: list[psutil.Process]) -> float:
    """Shared pages count once, where the system tells."""
    infos = [process.memory_full_info() for process in processes]
    return sum(getattr(info, "pss", info.uss) for info in infos) / 1e6


def _cpu_percent(*groups: list[psutil.Process]) -> list[float]:
    def used() -> list[float]:
        return [sum(sum(process.cpu_times()[:4]) for process in group) for group in groups]

    before = used()
    time.sleep(WATCHED_SECONDS)
    return [(new - old) / WATCHED_SECONDS * 100 for old, new in zip(before, used(), strict=True)]


if __name__ == "__main__":
    print(*measure(*map(int, sys.argv[1:])), sep="\n")
