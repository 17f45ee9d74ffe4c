import fcntl
import json
import os
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import jupyter_orca as orca
import jupyter_orca.engine.exchange
from jupyter_orca.api.home import PROTOCOL, engine_socket
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.engine.dispatch import HANDLERS
from scripts.generate import generated_files
from tests.support.races import refused


def ask(home, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(engine_socket(str(home)))
        connection.sendall(line + b"\n")
        return json.loads(connection.makefile().readline())["error"]


def request(**fields):
    usual = {"protocol": PROTOCOL, "operation": "status", "args": {}, "caller": {"cwd": "/"}}
    return json.dumps(usual | fields).encode()


def test_every_operation_has_a_handler():
    assert set(HANDLERS) == set(OPERATIONS.values())


def test_the_generated_files_are_current():
    for path, text in generated_files().items():
        assert path.read_text() == text, "run scripts/generate.py"


def test_clients_that_start_together_share_one_engine_on_a_private_socket(home):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: orca.status().engine_pid, range(4)))) == 1
    assert stat.S_IMODE(os.stat(os.path.dirname(engine_socket(str(home)))).st_mode) == 0o700


def test_wrong_requests_get_the_cause(home):
    orca.status()
    assert "jupyter-orca shutdown" in ask(home, request(protocol=PROTOCOL + 1))["message"]
    assert ask(home, b"{")["code"] == ask(home, b"[]")["code"] == "invalid_argument"
    assert ask(home, request(operation="nope"))["code"] == "not_found"
    assert (
        "`race`: Expected `str`"
        in ask(home, request(operation="race.show", args={"race": 1}))["message"]
    )


def test_an_engine_on_another_host_of_a_shared_home_is_named(home):
    (home / "engine.json").write_text(json.dumps({"socket": str(home / "none"), "host": "node7"}))
    with (home / "engine.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with refused("unavailable", "runs on node7"):
            orca.status()
    assert orca.status().headless
