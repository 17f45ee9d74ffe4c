import subprocess
import sys
from pathlib import Path

import psutil

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.support import shell_agents, wait_for
from tests.support.races import refused

ASKING = r"""say() { printf '\033]7501;state=%s\007' "$1"; }
ask() { say "blocked:kind=$1:msg=$(printf "$2" | base64)"; read -r a
  echo "$a" >> got; say working; }
say working; ask permission 'Delete it?'; ask permission 'Delete it?'; ask question 'Which?'
ask '' 'Log in'; say "done:msg=$(printf Finished | base64)"; read -r never"""


def test_an_answer_reaches_only_the_dialog_that_the_user_saw(repo, home, monkeypatch):
    shell_agents(home, a=ASKING)
    worktree = orca.worktrees.create("task")
    agent = orca.agents.wait(orca.agents.run(worktree, "a", "Tidy up"))
    first = agent.question
    assert (agent.task, agent.unread) == ("Tidy up", True)
    assert (first.text, first.kind, first.answerable) == ("Delete it?", "permission", True)
    seen = orca.agents.seen(agent)
    assert (seen.unread, seen.since) == (False, agent.since)
    with refused("invalid_argument", "one of approve, deny"):
        orca.agents.answer(agent, first.id, approve=True, deny=True)
    with refused("invalid_argument", "Approve or deny"):
        orca.agents.answer(agent, first.id, text="y")
    with monkeypatch.context() as inside, refused("forbidden", "Only the user"):
        inside.setenv("ORCA_AGENT_ID", agent.id)
        orca.agents.answer(agent, first.id, approve=True)

    orca.agents.answer(agent, first.id, approve=True)
    second = orca.agents.wait(agent)
    assert (second.question.text, second.unread) == (first.text, True)
    assert second.since > agent.since
    with refused("stale", "no longer shows"):
        orca.agents.answer(agent, first.id, approve=True)

    def cli(*words):
        command = [sys.executable, "-m", "jupyter_orca", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    hint = cli("agent", "wait", "--id", agent.id).partition("Answer with: jupyter-orca ")[2]
    cli(*hint.partition(" --approve")[0].split(), "--deny")
    orca.agents.answer(agent, orca.agents.wait(agent).question.id, text="The\nsecond\x03")
    with refused("refused", "terminal"):
        orca.agents.answer(agent, orca.agents.wait(agent).question.id, approve=True)
    orca.terminals.send(agent.terminal, "me", enter=True)
    done = wait_for(lambda: (now := orca.agents.wait(agent)).status == "done" and now)
    assert (done.last_message, done.question, done.guess) == ("Finished", None, False)
    assert Path(worktree.path, "got").read_text() == "y\nn\nThe second\nme\n"


def test_an_interrupt_ends_the_turn_and_drops_waiting_prompts(repo, home):
    shell_agents(home, a=r"""printf '\033]7501;state=working\007Began'; exec sleep 600""")
    agent = orca.agents.run(orca.worktrees.create("task"), "a", "Go")
    wait_for(lambda: "Began" in orca.terminals.read(agent.terminal).text)
    orca.agents.send(agent, "Next")
    ended = orca.agents.interrupt(agent)
    assert (ended.status, ended.running, ended.unread) == ("stopped", False, False)


def test_the_next_engine_submits_a_prompt_that_was_only_pasted(repo, home):
    # It kills the engine as the paste arrives, which is a moment before Enter is due.
    script = r"""say() { printf '\033]7501;state=%s\007' "$1"; }
    stty raw -echo; printf '\033[?2004h'; say done
    head -c 16 > got; sleep 0.1; kill -9 "$1"; head -c 1 >> got
    say working; say done; sleep 600"""
    shell_agents(home, a=script)
    worktree, engine = orca.worktrees.create("task"), psutil.Process(orca.status().engine_pid)
    agent = orca.agents.wait(orca.agents.run(worktree, "a", str(engine.pid)))
    orca.agents.send(agent, "Next")
    wait_for(lambda: not is_alive(engine))
    wait_for(lambda: orca.agents.list()[0].status == "done")
    assert Path(worktree.path, "got").read_bytes() == b"\x1b[200~Next\x1b[201~\r"
