"""What workers start from, and what becomes of those that don't simply report."""

import json
import os
from pathlib import Path

import nbformat
import pytest

import jupyter_orca as orca
from jupyter_orca import OrcaError
from jupyter_orca.engine.handlers.messages import FOREGROUND_SECONDS
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.runs import do, install_worker, reaches

o = orca.orchestration
# It stays between turns, and logs each prompt's first line.
CHATTY = r"""say() { printf '\033]7501;state=%s\007' "$1"; }
say working; say done
while read -r line; do say working; echo "$line" >> "$HOME/heard"; say done; done"""


@pytest.fixture
def run(repo, home):
    install_worker(home)
    return o.run_create("Improve the model")


def folder_of(task):
    return Path(o.dispatch_show(task)["path"])


def notebook(*sources):
    cells = [nbformat.v4.new_code_cell(text, id=f"c{n}") for n, text in enumerate(sources)]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


def test_a_task_starts_from_the_merged_results_of_its_dependencies(repo, run):
    lines = "".join(f"{number}\n" for number in range(1, 10))
    commit(repo, {"lines.txt": lines, "n.ipynb": notebook("one", "two"), "old.txt": "old\n"})
    a = do("sed -i s/1/first/ lines.txt; sed -i s/one/uno/ n.ipynb; rm old.txt; report 'Did A'")
    large = "head -c 11000000 /dev/zero > big.bin"
    b = do(f"sed -i s/9/last/ lines.txt; git commit -qam B; sed -i s/two/dos/ n.ipynb; {large}")
    assert b["files_modified"] == ["big.bin", "lines.txt", "n.ipynb"]
    assert [each["path"] for each in o.inbox()[-1]["overlaps"]] == ["lines.txt", "n.ipynb"]
    (folder_of(a) / "late.txt").write_text("not part of the result")
    orca.worktrees.remove(b["worktree"])
    commit(repo, {"since.txt": "new\n"})

    c = o.task_create('echo "$PROMPT" > told; echo ten >> lines.txt; report', deps=[a, b])
    o.gate_resolve(o.gate_create(c, "Which store?", "postgres,sqlite"), "sqlite")
    o.worker_start(c, "worker")
    assert reaches(c, "completed")["files_modified"] == ["lines.txt", "told"]
    there = folder_of(c)
    assert (there / "lines.txt").read_text().split() == ["first", *"2345678", "last", "ten"]
    assert [cell.source for cell in nbformat.read(there / "n.ipynb", 4).cells] == ["uno", "dos"]
    names = {path.name for path in there.iterdir()}
    assert {"big.bin", "since.txt"} <= names
    assert not {"old.txt", "late.txt"} & names
    told = (there / "told").read_text()
    assert all(text in told for text in ("Did A", "Answer: sqlite", "Improve the model", c["id"]))
    assert [file["path"] for file in orca.diff(str(there))["files"]] == ["lines.txt", "told"]
    assert {id for each in o.run_show()["overlaps"] for id in each["task_ids"]} == {a.id, b.id}
    assert git(repo, "status", "--porcelain") == ""

    # In a worktree that was there before, it gets what that lacks.
    d = o.task_create("cp lines.txt seen", deps=[c])
    o.worker_start(d, "worker", a["worktree"])
    assert reaches(d, "completed")["files_modified"] == ["seen"]
    assert (folder_of(a) / "seen").read_text() == (there / "lines.txt").read_text()


def test_dependencies_that_disagree_are_the_workers_to_settle(run):
    a, b = (do(f"echo 'ERROR = {error}' > model.py") for error in (1, 2))
    settle = "cp model.py both; report > refusal; echo 'ERROR = 3' > model.py; report"
    c = do(settle, deps=[a, b])
    assert o.dispatch_show(c)["conflicts"] == ["model.py"]
    assert {"ERROR = 1", "ERROR = 2"} < set((folder_of(c) / "both").read_text().splitlines())
    assert json.loads((folder_of(c) / "refusal").read_text())["error"]["code"] == "conflict"
    d = do("true", deps=[a, b, c])
    assert (folder_of(d) / "model.py").read_text() == "ERROR = 3\n"

    file, folder = do("echo > x"), do("mkdir x; echo > x/y")
    task = o.task_create("true", deps=[file, folder])
    with pytest.raises(OrcaError, match="a file and another a folder at x"):
        o.worker_start(task, "worker")
    assert o.task_show(task)["status"] == "ready"


def test_crashes_stops_and_retries(repo, run, home):
    task = o.task_create('echo x >> tries; [ -e "$HOME/mended" ] && exec sleep 600; exit 3')
    first = o.worker_start(task, "worker")
    assert "exit code 3" in reaches(task, "failed")["detail"]
    assert o.worker_show(first)["status"] == "circuit_broken"
    assert Path(first["path"], "tries").read_text() == "x\n" * 3
    assert [message["type"] for message in o.inbox()] == ["escalation"]
    with pytest.raises(OrcaError, match=f"--retry-of {first['id']}"):
        o.worker_start(task, "worker")

    (Path.home() / "mended").touch()
    second = o.worker_start(task, "worker", retry_of=first)
    assert second["path"] != first["path"]
    o.send("For whoever has the task", to=second["handle"])
    assert o.worker_abandon(second)["agent_status"] == "working"
    assert o.task_show(task)["status"] == "blocked"
    with pytest.raises(OrcaError, match="not the last attempt"):
        o.worker_start(task, "worker", retry_of=first)
    third = o.worker_start(task, "worker", first["worktree"], retry_of=second)
    assert "exit code 3" in o.dispatch_show(task, preamble=True)["preamble"]
    with pytest.raises(OrcaError, match=f"{third['id']} has taken its place"):
        o.send("Late", type="worker_done", outcome="succeeded", dispatch_id=second)
    assert o.check(sender=second["agent_id"])["count"] == 0
    assert o.check(sender=third["agent_id"])["count"] == 1

    orca.agents.stop(third["agent_id"])
    reaches(task, "blocked")
    assert o.task_update(task, "completed", "By hand")["files_modified"] == ["tries"]
    assert o.worker_stop(second)["agent_status"] == "stopped"

    write(home, {"config.yaml": (home / "config.yaml").read_text() + "scripts: {setup: exit 4}"})
    with pytest.raises(OrcaError, match=r"could not start.* 4"):
        o.worker_start(o.task_create("true"), "worker")


def test_a_silent_worker_is_reminded_nudged_and_given_another_task(run, home):
    shell_agents(home, chatty=CHATTY)
    heard = Path.home() / "heard"
    task, later = o.task_create("Think"), o.task_create("Think again")
    worker = o.worker_start(task, "chatty")
    message, *_ = o.check(wait=True)["messages"]
    assert (message["type"], message["dispatch_id"]) == ("escalation", worker["id"])
    assert heard.read_text().count("without a report") == 1
    assert o.task_show(task)["status"] == "dispatched"
    o.send("Hurry", to="@idle")
    wait_for(lambda: "You have mail" in heard.read_text())

    with pytest.raises(OrcaError, match="still working"):
        o.dispatch(later, worker["terminal"])
    o.send("Done", type="worker_done", outcome="succeeded", sender=worker["handle"])
    assert "Think again" in o.dispatch(later, worker["terminal"], dry_run=True)["preamble"]
    again = o.worker_start(later, terminal=worker["terminal"])
    wait_for(lambda: "Think again" in heard.read_text())
    o.worker_release(worker)
    assert o.worker_show(again)["terminal_state"] == "active"
    assert orca.agents.list()[0]["running"]

    assert o.run_stop()["counts"] == {"completed": 1, "blocked": 1}
    assert not orca.agents.list()[0]["running"]
    assert o.run_resume()["counts"] == {"completed": 1, "ready": 1}
    # The user may take up an agent that was released.
    orca.agents.send(worker["agent_id"], "One more thing")
    assert orca.agents.wait(worker["agent_id"])["status"] == "done"


def test_an_answer_reaches_a_worker_whose_turn_ended_while_it_asked(run, home):
    asks = 'orca orchestration ask --question Which > "$HOME/answer" & read -r go < "$HOME/go"'
    shell_agents(home, asker=CHATTY.replace("say working; say", f"say working; {asks}; say"))
    os.mkfifo(go := Path.home() / "go")
    worker = o.worker_start(o.task_create("Ask"), "asker")
    (question,) = o.check(wait=True)["messages"]
    go.write_text("\n")
    orca.agents.wait(worker["agent_id"])
    o.reply(question, "That")
    wait_for(lambda: (Path.home() / "answer").read_text() == "That\n")
    heard = Path.home() / "heard"
    wait_for(lambda: heard.exists() and heard.read_text().startswith("You have mail"))
    assert o.check(peek=True, sender=worker["handle"])["messages"][0]["body"] == "That"


def test_mail_that_a_long_wait_took_is_announced_unless_acknowledged(run, home):
    # Its CLI leaves the command running, and it ends its turn without looking at the output.
    waits = 'orca orchestration check --wait > "$HOME/unread"'
    shell_agents(home, waiter=CHATTY.replace("say working; say", f"say working; {waits}; say"))
    worker = o.worker_start(o.task_create("Wait"), "waiter")
    wait_for((Path.home() / "unread").exists)
    assert o.check(wait=True, timeout_ms=2500 * FOREGROUND_SECONDS)["timed_out"]
    o.send("News", to=worker["handle"])
    heard = Path.home() / "heard"
    assert wait_for(lambda: heard.exists() and heard.read_text()).startswith("You have mail")
    assert "News" in (Path.home() / "unread").read_text()


def test_an_automatic_run_goes_on_where_it_was_stopped(repo, home, tmp_path, monkeypatch):
    install_worker(home)
    write(repo, {"mine.txt": "uncommitted", ".claude/mine.json": "{}"})
    # It stands in for a preset that must never get as far as being started.
    write(tmp_path, {"bin/claude": "#!/bin/sh\nexit 1"})
    (tmp_path / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    o.run_create("Go on", agents="worker", current_files=True)
    spec = 'cat mine.txt >> both; [ -e "$HOME/again" ] || exec sleep 600; echo > .mcp.json'
    a, b = o.task_create(spec), o.task_create(spec)
    after = o.task_create("Review", deps=[a], agent="claude")
    wait_for(lambda: [w["files_modified"] for w in o.worker_list()] == [["both"]] * 2)
    assert o.worker_list()[0]["overlaps"] == [{"path": "both", "task_ids": [a.id, b.id]}]
    o.run_stop()
    (Path.home() / "again").touch()
    o.run_resume()
    assert o.run_wait()["counts"] == {"completed": 2, "blocked": 1}
    assert o.task_show(a)["files_modified"] == [".mcp.json", "both"]
    assert (folder_of(a) / "both").read_text() == "uncommitted" * 2
    assert "changes to .mcp.json, which" in o.task_show(after)["detail"]
