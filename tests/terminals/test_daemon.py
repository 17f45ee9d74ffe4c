import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.terminals import protocol
from jupyter_orca.terminals.client import HostClient
from tests.terminals.programs import ENV, Host, alive, wait_for


def test_questions_start_no_host(host):
    assert (host.running(), host.recall("key"), host.text("t")) == (set(), None, "")
    host.stop("t")
    host.forget("t")
    host.shutdown()
    assert host.pid() is None
    assert not host.home.exists()


def test_racing_clients_share_one_host_and_start_an_id_once(host):
    def start(_):
        client = Host(host.home, host.cwd)
        client.shell("t", "echo once >> starts")
        return client.pid()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1
    host.wait_for_exit("t")
    host.shutdown()
    start(None)
    assert host.running() == set()
    assert (host.cwd / "starts").read_text() == "once\n"


def test_the_host_is_detached_private_and_keeps_no_secrets(host, monkeypatch):
    (host.cwd / "msgspec.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(host.cwd)
    monkeypatch.setenv("API_TOKEN", "secret")
    host.remember("key", {"API_TOKEN": "secret"})
    process = psutil.Process(host.pid())
    assert "API_TOKEN" not in process.environ()
    assert process.ppid() != os.getpid()
    assert os.getsid(process.pid) != os.getsid(0)
    socket_folder = Path(protocol.host_socket(host.home)).parent
    assert stat.S_IMODE(socket_folder.stat().st_mode) == 0o700
    assert HostClient(host.home).recall("key") == {"API_TOKEN": "secret"}
    assert host.recall("other") is None
    assert not any(b"secret" in f.read_bytes() for f in host.home.rglob("*") if f.is_file())
    host.shutdown()
    assert not alive(process.pid)
    assert not socket_folder.exists()
    assert host.recall("key") is None


def test_a_socket_of_another_user_is_not_used(host, monkeypatch):
    host.remember("key", {})
    with monkeypatch.context() as patch:
        patch.setattr(os, "getuid", lambda: os.geteuid() + 1)
        assert host.pid() is None


def test_a_host_that_cannot_start_gives_the_cause(host):
    (host.cwd / "taken/host.lock").mkdir(parents=True)
    with pytest.raises(OrcaError, match=r"didn't start.*Is a directory"):
        HostClient(host.cwd / "taken").spawn("t", ["true"], host.cwd, ENV)


def test_a_host_of_another_version_can_only_be_shut_down(host, monkeypatch):
    host.shell("t", "echo $$ > pid; exec sleep 600")
    agent, pid = host.pid_in("pid"), host.pid()
    monkeypatch.setattr(protocol, "PROTOCOL", protocol.PROTOCOL + 1)
    with pytest.raises(OrcaError, match="jupyter-orca shutdown --terminals") as raised:
        host.running()
    assert raised.value.code == "version_mismatch"
    assert host.pid() == pid
    host.shutdown()
    assert not alive(agent)
    assert not alive(pid)


def test_deleting_the_home_ends_everything(host):
    host.shell("t", "trap '' HUP; echo $$ > pid; exec sleep 600")
    agent, pid = host.pid_in("pid"), host.pid()
    shutil.rmtree(host.home)
    wait_for(lambda: not alive(pid))
    assert not alive(agent)


def test_the_host_is_found_again_after_its_socket_is_cleaned_away(host):
    host.shell("t", "sleep 600")
    shutil.rmtree(Path(protocol.host_socket(host.home)).parent)
    wait_for(lambda: host.running() == {"t"})


@pytest.mark.parametrize("keeper", ["terminal", "watch"])
def test_the_host_exits_only_when_idle(host, keeper):
    source = (
        "import pathlib, sys; from jupyter_orca.terminals import daemon;"
        "daemon.IDLE_SECONDS, daemon.TICK_SECONDS = 1, 0.02; daemon.run(pathlib.Path(sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", source, host.home]) as process:
        wait_for(host.pid)
        if keeper == "terminal":
            host.shell("t", "sleep 600")
        else:
            host.watch(lambda _: None)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.5)
        host.stop("t")
        host.close()
        assert process.wait(30) == 0


def test_an_idle_host_stays_longer_for_a_lasting_value(host):
    source = (
        "import pathlib, sys; from jupyter_orca.terminals import daemon as d;"
        "d.IDLE_SECONDS, d.LASTING_SECONDS, d.TICK_SECONDS = 1, 4, 0.02;"
        "d.run(pathlib.Path(sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", source, host.home]) as process:
        wait_for(host.pid)
        host.remember("race", {"KEY": "value"}, lasting=True)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.3)
        assert host.recall("race") == {"KEY": "value"}
        assert process.wait(30) == 0
