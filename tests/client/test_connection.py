import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.merges import MergeWorktree
from jupyter_orca.api.operations.races import ShowRace, StartRace, WaitForRace
from jupyter_orca.api.operations.repos import ListWorktrees
from jupyter_orca.api.operations.system import ShowStatus, Shutdown
from jupyter_orca.api.operations.terminals import ReadTerminal
from jupyter_orca.api.operations.worktrees import CreateWorktree
from jupyter_orca.client import connection
from jupyter_orca.client.connection import call, subscribe
from tests.client.scripted import RULES, add_agents
from tests.support import wait_for, write
from tests.support.jupyter import Jupyter


def engine_pid():
    return call(ShowStatus())["engine_pid"]


def open_sockets():
    return len(psutil.Process().net_connections("unix"))


def begin(pool, operation):
    """Returns once the call is connected."""
    before = open_sockets()
    future = pool.submit(call, operation)
    wait_for(lambda: open_sockets() > before)
    return future


@pytest.mark.unforked
def test_callers_at_once_share_one_engine(repo):
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(lambda _: engine_pid(), range(4)))) == 1


def test_shutdown_starts_no_engine(home):
    assert call(Shutdown()) == {}
    assert list(home.iterdir()) == []


@pytest.mark.unforked
def test_an_engine_that_cannot_start_gives_its_reason(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(home))
        with pytest.raises(OrcaError, match="Is git installed") as raised:
            engine_pid()
    assert raised.value.code == "unavailable"


def test_a_wait_goes_on_when_jupyter_takes_over_and_is_killed(home, repo, tmp_path):
    release = add_agents(home)
    race = call(StartRace("Lower it", "held", **RULES))
    with ThreadPoolExecutor() as pool:
        waiting = begin(pool, WaitForRace(race["id"], timeout=120))
        with Jupyter(repo, tmp_path / "jupyter.log") as jupyter:
            wait_for(lambda: engine_pid() == jupyter.process.pid)
            jupyter.kill()
        assert not waiting.done()
        release.touch()
        assert waiting.result()["best"] == "held"


def test_a_wait_keeps_its_remaining_time_through_a_crash(home, repo, monkeypatch):
    add_agents(home)
    race, pid = call(StartRace("Lower it", "held")), engine_pid()
    terminal = wait_for(lambda: call(ShowRace(race["id"]))["lanes"][0]["terminal"])
    wait_for(lambda: "thinking" in call(ReadTerminal(terminal))["text"])
    sent, build = [], connection._request

    def record(operation, args, caller):
        sent.append((args.get("timeout"), time.monotonic()))
        return build(operation, args, caller)

    monkeypatch.setattr(connection, "_request", record)
    with ThreadPoolExecutor() as pool:
        waiting = begin(pool, WaitForRace(race["id"], timeout=3))
        os.kill(pid, signal.SIGKILL)
        assert waiting.exception().code == "timeout"
    (first, began), *_, (last, resumed) = sent
    assert last < first
    assert last == pytest.approx(max(first - (resumed - began), 0), abs=0.2)
    assert call(ShowRace(race["id"]))["state"] == "running"


def test_a_change_that_was_cut_off_is_not_repeated(repo, tmp_path):
    calls, hold = tmp_path / "calls", tmp_path / "hold"
    hold.touch()
    hook = f"#!/bin/sh\necho >> '{calls}'\nwhile [ -e '{hold}' ]; do sleep 0.05; done\nexit 1\n"
    worktree, pid = call(CreateWorktree("fix")), engine_pid()
    write(repo, {".git/hooks/pre-commit": hook, f"{worktree['path']}/new.py": "new\n"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    with ThreadPoolExecutor() as pool:
        merging = pool.submit(call, MergeWorktree("fix"))
        try:
            wait_for(calls.exists)
            os.kill(pid, signal.SIGKILL)
            assert "outcome is unknown" in merging.exception().message
        finally:
            hold.unlink()
    assert calls.read_text() == "\n"


def test_a_change_that_a_dying_engine_never_read_goes_to_the_next(repo):
    engine = psutil.Process(engine_pid())
    engine.suspend()
    with ThreadPoolExecutor() as pool:
        try:
            wait_for(lambda: engine.status() == psutil.STATUS_STOPPED)
            creating = begin(pool, CreateWorktree("fix"))
        finally:
            engine.kill()
        assert creating.result()["name"] == "fix"
    assert len(call(ListWorktrees())) == 1


def test_a_request_that_is_too_large_hears_why(repo):
    with pytest.raises(OrcaError) as raised:
        call(CreateWorktree("x" * 40 * 10**6))
    assert raised.value.code == "too_large"


def test_a_subscription_starts_over_with_the_next_engine(repo):
    events = filter(None, subscribe())
    assert next(events)["worktrees"] == []
    call(CreateWorktree("fix"))
    assert next(e for e in events if e["worktrees"])["type"] == "changed"
    os.kill(engine_pid(), signal.SIGKILL)
    state = next(event for event in events if event["type"] == "state")
    assert [worktree["name"] for worktree in state["worktrees"]] == ["fix"]


def test_a_subscription_that_needs_no_engine_starts_none_but_finds_one(home):
    events = subscribe(needs_engine=lambda: False)
    assert next(events) is None
    assert list(home.iterdir()) == []
    engine_pid()
    assert next(events)["type"] == "state"
    events.close()
