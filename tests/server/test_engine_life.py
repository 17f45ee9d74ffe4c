import json
from contextlib import closing

import psutil
import websocket

import jupyter_orca as orca
from tests.support import git, shell_agents, wait_for, write
from tests.support.jupyter import Jupyter
from tests.support.races import SCORED, gate, set_error


def events(server):
    header = {"Authorization": f"token {server.token}"}
    return closing(websocket.create_connection(f"{server.ws_url}orca/events", 60, header=header))


def next_event(socket, kind):
    while (event := json.loads(socket.recv()))["type"] != kind:
        pass
    return event


def test_a_race_survives_sigkill_of_the_server(jupyter, repo, home, tmp_path):
    def script(name, error):
        return f"echo $$ > {tmp_path}/{name}.pid; {gate(tmp_path / name)}; {set_error(error)}"

    shell_agents(home, early=script("early", 5), late=script("late", 3))
    check = {"check": '[ "$KEY" = given ] && python evaluate.py', "env": {"KEY": "given"}}
    race = jupyter.call("race.start", prompt="Go", agents=["early", "late"], **SCORED | check)
    pids = [tmp_path / "early.pid", tmp_path / "late.pid"]
    wait_for(lambda: all(pid.exists() and pid.read_text() for pid in pids))
    early, late = (psutil.Process(int(pid.read_text())) for pid in pids)
    before = jupyter.call("agent.list")
    assert jupyter.call("status")["engine_pid"] == jupyter.process.pid

    jupyter.kill()
    (tmp_path / "early").touch()
    wait_for(lambda: not early.is_running())
    jupyter.start()
    after = jupyter.call("agent.list")
    assert [(a["id"], a["terminal"]) for a in after] == [(a["id"], a["terminal"]) for a in before]
    assert [agent["status"] for agent in after] == ["done", "working"]
    assert late.is_running()

    (tmp_path / "late").touch()
    finished = jupyter.call("race.wait", race=race["id"], timeout=60)
    assert [lane["score"] for lane in finished["lanes"]] == [5, 3]
    jupyter.call("race.pick", race=race["id"], lane=finished["best"])
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 3"


def test_the_engine_passes_from_headless_to_one_server_to_the_next(repo, home, tmp_path):
    shell_agents(home, a=f"{gate(tmp_path / 'go')}; {set_error(3)}")
    race = orca.race("Go", agents=["a"], **SCORED)
    assert orca.status().headless
    with Jupyter(repo, tmp_path / "first.log") as first:
        wait_for(lambda: orca.status().engine_pid == first.process.pid)
        with Jupyter(repo, tmp_path / "second.log") as second, events(second) as socket:
            assert second.call("status")["engine_pid"] == first.process.pid
            assert next_event(socket, "state")["races"][0]["id"] == race.id
            first.stop()
            assert next_event(socket, "state")["races"][0]["state"] == "running"
            assert second.call("status")["engine_pid"] == second.process.pid
            (tmp_path / "go").touch()
            while [r["best"] for r in next_event(socket, "changed")["races"]] != ["a"]:
                pass
    assert race.best.name == "a"
    assert orca.status().headless


def test_jupyter_starts_even_if_our_state_is_unreadable(repo, home, tmp_path):
    write(home, {"state.sqlite": b"not a database" * 100})
    with Jupyter(repo, tmp_path / "log") as server, events(server) as socket:
        assert "state.sqlite" in next_event(socket, "unavailable")["message"]
        assert server.request("POST", "orca/api/status", {})[0] == 503
        assert server.request("GET", "api/contents")[0] == 200
    assert (home / "state.sqlite").read_bytes() == b"not a database" * 100
