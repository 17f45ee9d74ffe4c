"""Clusters that grow, shrink, lose workers and vanish."""

import os
import signal

from distributed import Client, LocalCluster

import jupyter_orca as orca
from tests.support import shell_agents, wait_for
from tests.support.clusters import Cluster, is_running, lines_of
from tests.support.races import SCORED, files_of, gate, refused, set_error


def hang_up_on_us(dask_scheduler):
    [ours] = [id for id in dask_scheduler.client_comms if "orca" in id]
    dask_scheduler.client_comms[ours].abort()
    return ours


def test_losses_are_shown_and_bounded_and_nothing_runs_here(
    home, repo, tmp_path, system_path, capsys
):
    runs = tmp_path / "runs"
    wait = f"echo $WORKER $$ >> {runs}; echo fitting; sleep 600"
    shell_agents(home, a=f'case "$1" in Again) {set_error(3)};; *) {wait};; esac')

    def start(address):
        return orca.race("Lower the error", agents=["a"], cluster=address, **SCORED)

    def lose_run(number):
        worker, agent = wait_for(lambda: lines_of(runs)[number:])[0].split()
        cluster.kill(worker)
        wait_for(lambda: not is_running(agent))

    with Cluster(tmp_path / "cluster", system_path) as cluster:
        cluster.add_workers(first="--nthreads=2")
        lane = (race := start(cluster.address))["a"]
        wait_for(lambda: race.baseline.score)
        lose_run(0)
        wait_for(lambda: lane.status == "lost")
        assert "retry 1 of 1" in lane.detail
        # With one to spare, on which Dask would run the task once more.
        cluster.add_workers(second="--nthreads=1", third="--nthreads=1")
        wait_for(lambda: (lane.status, lane.detail) == ("working", "fitting"))

        cluster.client.run_on_scheduler(hang_up_on_us)
        os.kill(cluster.scheduler.pid, signal.SIGSTOP)
        wait_for(lambda: lane.status == "unreachable")
        with refused("unreachable", "exists only on a cluster"):
            orca.worktrees.remove(lane)
        race.discard()
        assert "The lane a was not removed" in capsys.readouterr().out
        race.undo()
        os.kill(cluster.scheduler.pid, signal.SIGCONT)
        wait_for(lambda: lane.status == "working")

        lose_run(1)
        race.wait(60)
        assert lane.status == "failed"
        assert "It has lost 2, and is not started again by itself." in lane.detail
        assert len(lines_of(runs)) == 2
    wait_for(lambda: orca.clusters.list()[0].status == "unreachable")
    with refused("unreachable", "can't be reached"):
        lane.send("Again")

    # The cell is run again, and has made another cluster.
    with Cluster(tmp_path / "next", system_path) as cluster:
        cluster.add_workers(fourth="--nthreads=1")
        assert start(cluster.address) == race
        lane.send("Again")
        assert race.wait(60).best.score == 3
        assert len(lines_of(runs)) == 2

        lane.send("Fit")
        wait_for(lambda: lane.detail == "fitting")
        start(cluster.address.replace("127.0.0.1", "localhost"))
        assert f"Still on {cluster.address}: a." in capsys.readouterr().out


def test_an_adaptive_cluster_with_tls_follows_the_queue(home, repo, tmp_path):
    runs, go = tmp_path / "runs", tmp_path / "go"
    shell_agents(home, a=f"echo $$ >> {runs}; {gate(go)}; {set_error(3)}")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "security": True}
    options |= {"n_workers": 0, "threads_per_worker": 1, "local_directory": tmp_path / "workers"}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=5, interval="200ms", target_duration="1s")
        race = orca.race("Lower the error", agents=["a"] * 3, cluster=client)
        wait_for(lambda: len(lines_of(runs)) == 3, 120)
        assert len(cluster.scheduler.workers) == 3
        # Dask drops the tasks of a client that it loses, and their workers would look idle.
        gone = client.run_on_scheduler(hang_up_on_us)
        wait_for(lambda: gone not in cluster.scheduler.clients)
        assert sum(len(worker.processing) for worker in cluster.scheduler.workers.values()) == 3
        go.touch()
        assert {lane.status for lane in race.wait(60)} == {"done"}
        wait_for(lambda: not cluster.scheduler.workers)
        assert len(lines_of(runs)) == 3
        assert cluster.scheduler_address.startswith("tls://")
        key = cluster.security.tls_client_key.splitlines()[1].encode()
    assert not any(key in file[0] for file in files_of(home).values() if isinstance(file, tuple))
