import os
import sys
import time
from pathlib import Path

import psutil
import yaml

import jupyter_orca as orca
from tests.support import shell_agents, wait_for
from tests.support.races import gate, refused
from tests.support.runs import install_worker


def current(agent):
    return next(one for one in orca.agents.list() if one.id == agent.id)


def test_the_status_of_a_cli_that_reports_nothing_is_a_guess(repo, home, monkeypatch):
    command = [sys.executable, str(Path(__file__).with_name("silent_tui.py"))]
    entry = {"name": "a", "preset": "goose", "command": command}
    (home / "config.yaml").write_text(yaml.safe_dump({"agents": [entry]}))
    agents, folders = [], []
    for greeting in ("Pick a colour scheme", "Do you trust this folder? [y/N]"):
        monkeypatch.setenv("GREETING", greeting)
        folders.append(Path((worktree := orca.worktrees.create(greeting[:2])).path))
        agents.append(orca.agents.run(worktree, "a", "Tune it"))
    (unknown, agent), folder = agents, folders[1]

    asking = orca.agents.wait(agent)
    assert (asking.status, asking.guess, asking.question.answerable) == ("needs_you", True, False)
    assert "Do you trust" in asking.question.text
    orca.terminals.send(agent.terminal, "y", enter=True)
    wait_for(lambda: "Thinking" in orca.terminals.read(agent.terminal).text)
    assert (folder / "typed").read_text() == "y\nTune it\n"
    assert current(agent).status == "working"
    (folder / "finish").touch()
    done = orca.agents.wait(agent)
    assert (done.status, done.guess) == ("done", True)
    assert "All tuned" in done.detail

    # A dialog in words that we don't know swallowed the paste, and got no Enter.
    assert orca.agents.wait(unknown).status == "needs_you"
    assert not (folders[0] / "typed").exists()

    first = (folder / "arguments").read_text()
    assert orca.agents.stop(agent).can_resume
    orca.agents.resume(agent)
    resumed = first.replace("--name", "--resume --name")
    wait_for(lambda: (folder / "arguments").read_text() == resumed)


def test_a_stalled_agent_is_noticed_and_can_be_started_again(repo, home):
    shell_agents(home, a='echo "$1" >> got; echo Began; [ "$1" = Again ] || sleep 600')
    worktree = orca.worktrees.create("task")
    agent = orca.agents.run(worktree, "a", "Go")
    wait_for(lambda: current(agent).detail == "Began")
    with refused("refused", "is running"):
        orca.agents.resume(agent, "Again")
    for log in (home / "terminals" / agent.terminal).glob("output.*"):
        os.utime(log, (0, time.time() - 600))
    stalled = wait_for(lambda: current(agent).stalled and current(agent))
    assert (stalled.status, stalled.unread, stalled.can_resume) == ("working", True, False)
    with refused("refused", "no conversation"):
        orca.agents.resume(agent)
    orca.agents.resume(agent, "Again")
    done = orca.agents.wait(agent)
    assert (done.status, done.stalled) == ("done", False)
    assert Path(worktree.path, "got").read_text() == "Go\nAgain\n"


def test_a_worker_that_awaits_an_answer_has_not_stalled(repo, home):
    install_worker(home)
    o = orca.orchestration
    o.run_create("Choose")
    workers = [
        o.worker_start(o.task_create(spec), "worker")
        for spec in ("orca orchestration ask --question Which", "echo Waiting; sleep 600")
    ]
    asking, silent = orca.agents.list()
    for worker in workers:
        orca.terminals.wait(worker.terminal, text="Waiting")
    wait_for(lambda: "Waiting" in current(asking).detail)
    for worker in workers:
        for log in (home / "terminals" / worker.terminal).glob("output.*"):
            os.utime(log, (0, time.time() - 600))
    wait_for(lambda: current(silent).stalled)
    assert not current(asking).stalled
    o.reply(o.run_show().questions[0], "That")
    assert orca.agents.wait(asking).status == "done"


def test_300_agents_leave_no_descriptors_threads_or_zombies(repo, home):
    shell_agents(home, a="echo Over")
    worktree = orca.worktrees.create("task")
    orca.agents.wait(orca.agents.run(worktree, "a", "Warm up"))
    processes = [psutil.Process(orca.status()[name]) for name in ("engine_pid", "host_pid")]

    def held():
        counts = [n for process in processes for n in (process.num_fds(), len(process.children()))]
        return [*counts, processes[0].num_threads()]

    before = held()
    for agent in [orca.agents.run(worktree, "a", "Go") for _ in range(300)]:
        assert orca.agents.wait(agent).status == "done"
    wait_for(lambda: all(now <= then for now, then in zip(held(), before, strict=True)))
    # The host keeps a pool of up to four threads more than there are cores.
    assert processes[1].num_threads() <= os.cpu_count() + 5


def test_a_prompt_that_waited_behind_a_limit_gets_a_new_process(repo, home, tmp_path):
    script = rf"""say() {{ printf '\033]7501;state=%s\007' "$1"; }}
    say working; echo ╹; echo "$*" >> got; {gate(tmp_path / "go")}
    case "$*" in *Next*) say done;; *) say error:kind=rate_limit:msg=TGltaXQ=;; esac; sleep 600"""
    entry = {"name": "a", "preset": "opencode", "command": ["sh", "-c", script, "sh"]}
    (home / "config.yaml").write_text(yaml.safe_dump({"agents": [entry]}))
    agent = orca.agents.run(worktree := orca.worktrees.create("task"), "a", "Go")
    orca.agents.send(agent, "Next")
    (tmp_path / "go").touch()
    assert orca.agents.wait(agent).status == "done"
    assert Path(worktree.path, "got").read_text() == "--prompt= Go \n--prompt= Next \n"
