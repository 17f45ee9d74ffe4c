"""A race of lanes that only wait, on Dask clusters of 1 to 8 single-threaded workers."""

import json
import logging
import os
import time
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster

import jupyter_orca as orca
from benchmarks.harness import Row, jupyter_server, run, scratch_home, settle
from jupyter_orca.api.home import home_folder

SIZES = (1, 2, 4, 8)
LANES = 8
LANE_SECONDS = 20
FILES, FILE_BYTES = 200, 10_000
EFFICIENCY = 85
AGENT = {
    "name": "waiter",
    "command": ["sh", "-c", f'sleep {LANE_SECONDS}; echo "${{#ORCA_LANE}}" > error', "{prompt}"],
}
CHECK = 'echo "{\\"error\\": $(cat error)}"'


def measure() -> list[Row]:
    seconds, rows = {}, []
    with scratch_home() as scratch:
        repo = repository(scratch / "repo")
        Path(home_folder()).mkdir()
        Path(home_folder(), "config.yaml").write_text(json.dumps({"agents": [AGENT]}))
        with jupyter_server(repo) as server:
            for size in SIZES:
                with local_cluster(size, 1, scratch) as cluster, Client(cluster) as client:
                    orca.clusters.connect(client)
                    settle(server)
                    began = time.perf_counter()
                    race = _race(repo, client, size)
                    seconds[size] = time.perf_counter() - began
                    assert race.results()["passed"].all()
                    workers = orca.clusters.connect(client).workers
    for size in SIZES:
        work = f"{LANES} lanes of {LANE_SECONDS} s with their checks, on {size} Dask worker"
        if size == 1:
            rows.append(Row(work, seconds[1], "s", LANES * LANE_SECONDS, "waiting", goal="within"))
        else:
            target = size * EFFICIENCY / 100
            rows.append(Row(f"The same on {size}", seconds[size], "s", seconds[1], "on 1", target))
    efficiency = 100 * seconds[1] / seconds[SIZES[-1]] / SIZES[-1]
    bundles = sum(worker.bases_sent for worker in workers)
    megabytes, one = sum(worker.bytes_sent for worker in workers) / 1e6, FILES * FILE_BYTES / 1e6
    once = "one for each worker"
    return [
        *rows,
        Row(f"Efficiency from 1 to {SIZES[-1]} workers", efficiency, "%"),
        Row("Bundles of the repository sent", bundles, "bundles", len(workers), once, 1, "within"),
        Row("All that was sent to them", megabytes, "MB", one * len(workers), once, 1.05, "within"),
    ]


def repository(repo: Path) -> Path:
    repo.mkdir()
    for number in range(FILES):
        (repo / f"file{number}").write_bytes(os.urandom(FILE_BYTES))
    (repo / "error").write_text("100\n")
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        run("git", *command, cwd=repo)
    return repo


def local_cluster(size: int, threads: int, scratch: Path) -> LocalCluster:
    return LocalCluster(
        n_workers=size,
        threads_per_worker=threads,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=scratch / f"workers-{size}",
        silence_logs=logging.ERROR,
    )


def _race(repo: Path, client: Client, size: int) -> Any:
    agents = [AGENT["name"]] * LANES
    scoring = {"check": CHECK, "minimize": "error", "protect": []}
    return orca.race(
        "Wait", agents=agents, name=f"on-{size}", cluster=client, repo=repo, **scoring
    ).wait()
