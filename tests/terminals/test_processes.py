import os
import signal
import subprocess
import sys

import pytest

from jupyter_orca.api.home import FOLDER_VARIABLE
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.terminals.events import Exited
from tests.terminals.programs import ENV, alive, wait_for

FAMILY = """
signal.signal(signal.SIGHUP, signal.SIG_IGN)

def child(name, *, detach, orphan, keep_environment):
    if os.fork():
        return
    if detach:
        os.setsid()
    if orphan and os.fork():
        os._exit(0)
    script = f"echo $$ > {name}; exec /bin/sleep 600"
    os.execve("/bin/sh", ["sh", "-c", script], os.environ if keep_environment else {})

child("daemon", detach=True, orphan=True, keep_environment=True)
child("bare-orphan", detach=False, orphan=True, keep_environment=False)
if STAY:
    child("bare-detached", detach=True, orphan=False, keep_environment=False)
    time.sleep(600)
"""


def test_stop_ends_a_tree_that_ignores_hangups_and_spares_the_others(host):
    host.shell("t2", "echo $$ > neighbour; exec sleep 600")
    host.python("t", "STAY = True" + FAMILY)
    family = [host.pid_in(name) for name in ("daemon", "bare-orphan", "bare-detached")]
    host.stop("t")
    assert not any(map(alive, family))
    assert [event.code for event in host.all_events("t", Exited)] == [137]
    assert alive(host.pid_in("neighbour"))
    assert host.running() == {"t2"}


@pytest.mark.parametrize("end", [lambda host: host.stop("t"), lambda host: host.shutdown()])
def test_what_an_ended_leader_left_behind_is_stopped(host, end):
    host.python("t", "STAY = False" + FAMILY)
    family = [host.pid_in(name) for name in ("daemon", "bare-orphan")]
    assert host.wait_for_exit("t") == 0
    assert all(map(alive, family))
    end(host)
    assert not any(map(alive, family))


def test_a_program_gets_time_to_act_on_the_hangup(host):
    host.python(
        "t",
        """
        signal.signal(signal.SIGHUP, lambda *_: (time.sleep(0.1), say(b" saved"), os._exit(5)))
        say(b"ready")
        time.sleep(600)
        """,
    )
    host.wait_for_text("t", "ready")
    host.stop("t")
    assert (host.wait_for_exit("t"), host.text("t")) == (5, "ready saved")


def test_stop_works_after_the_host_was_killed(host):
    host.shell("t", "trap '' HUP; echo $$ > pid; exec sleep 600")
    survivor = host.pid_in("pid")
    os.kill(host.pid(), signal.SIGKILL)
    wait_for(lambda: host.pid() is None)
    assert alive(survivor)
    host.stop("t")
    host.stop("unknown")
    assert not alive(survivor)
    assert host.pid() is None
    host.shell("next", "true")
    assert host.wait_for_exit("next") == 0


def test_a_host_that_a_terminal_started_is_spared(host):
    inner = HostClient(host.cwd / "inner")
    host.shell("t", f"{sys.executable} -m jupyter_orca.terminals $PWD/inner; sleep 600")
    try:
        pid = wait_for(inner.pid)
        inner.spawn("agent", ["sleep", "600"], host.cwd, ENV)
        host.stop("t")
        assert (inner.pid(), inner.running()) == (pid, {"agent"})
    finally:
        inner.shutdown()


def test_a_child_of_the_engine_is_spared_even_with_a_terminals_environment(host):
    host.shell("t", "sleep 600")
    env = {**ENV, FOLDER_VARIABLE: str(host.home / "terminals/t")}
    with subprocess.Popen(["sleep", "600"], env=env) as check:
        host.stop("t")
        spared = check.poll() is None
        check.kill()
    assert spared
