"""Agents as coordinators and workers: what they reach, and what they don't."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

import jupyter_orca as orca
from tests.support import git, shell_agents, wait_for
from tests.support.runs import install_worker, reaches

o = orca.orchestration
# It runs each command that the test leaves in its folder.
PUPPET = """box=$HOME/$ORCA_AGENT_ID; mkdir -p "$box"
while :; do
  [ -e "$box/in" ] && { sh "$box/in" > "$box/part"; rm "$box/in"; mv "$box/part" "$box/out"; }
  sleep 0.02
done"""


class Puppet:
    def __init__(self, agent):
        self.id, self.box = agent, Path.home() / agent
        wait_for(self.box.exists)

    def begin(self, line):
        (self.box / "next").write_text(f"orca orchestration {line} --json")
        (self.box / "next").rename(self.box / "in")

    def finish(self):
        wait_for((self.box / "out").exists)
        answer = json.loads((self.box / "out").read_text())
        (self.box / "out").unlink()
        return answer.get("result") or answer["error"]

    def __call__(self, line):
        self.begin(line)
        return self.finish()

    def is_refused(self, line, cause):
        error = self(line)
        assert error.get("code") == "forbidden", error
        assert cause in error["message"]


@pytest.fixture
def lead(repo, home):
    install_worker(home)
    shell_agents(home, puppet=PUPPET)
    worktree = orca.worktrees.create("lead")
    return Puppet(orca.agents.run(worktree, "puppet", "Lead")["id"]), Path(worktree["path"])


def test_a_coordinator_and_its_worker(lead):
    lead, folder = lead
    mine = o.run_create("The person's")
    (folder / "draft.md").write_text("uncommitted")
    run = lead("run-create --objective Audit")
    task = lead("task-create --spec Look")
    assert (task["run_id"], o.run_current()["id"]) == (run["id"], mine["id"])
    lead.is_refused(f"worker-start --task {task['id']} --agent puppet --trust full", "no more")
    started = lead(f"worker-start --task {task['id']} --agent puppet")
    worker = Puppet(started["agent_id"])
    assert Path(started["path"], "draft.md").read_text() == "uncommitted"

    worker.begin(f"ask --to {run['handle']} --question Which --options a,b")
    delivery = lead("check --wait --types question")
    (question,) = delivery["messages"]
    assert (question["sender"], question["for_user"]) == (started["handle"], False)
    orca.shutdown()
    lead(f"reply --id {question['id']} --body b")
    assert worker.finish()["answer"] == "b"

    for line, cause in (
        ("task-create --spec More", "coordinator"),
        (f"send --subject Hi --from {run['handle']}", "act as another"),
        (f"check --terminal {run['handle']}", "act as another"),
        (f"task-list --run {mine['id']}", "no part"),
        (f"run-use --id {mine['id']}", "another's"),
    ):
        worker.is_refused(line, cause)
    report = (
        f"send --type worker_done --outcome succeeded --subject Ok --dispatch-id {started['id']}"
    )
    lead.is_refused(report, "its own worker")
    Path(started["path"], "found.md").write_text("found")
    assert worker(report)["files_modified"] == ["found.md"]
    (done,) = lead(f"check --wait --ack {delivery['delivery_id']}")["messages"]
    assert done["type"] == "worker_done"
    o.worker_release(started)
    orca.worktrees.merge(started["worktree"])
    assert (folder / "found.md").read_text() == "found"

    # What is the user's to decide stays so.
    lead("ask --to user --question May --timeout-ms 0")
    (question,) = o.run_show(run)["questions"]
    lead.is_refused(f"reply --id {question['id']} --body yes", "for user")
    gated = lead("task-create --spec Deploy")
    gate = lead(f"gate-create --task {gated['id']} --question Deploy")
    o.gate_resolve(gate, "no")
    lead.is_refused(f"gate-resolve --id {gate['id']} --resolution yes", "Only the user")
    lead.is_refused(f"task-update --id {gated['id']} --status completed", "Only the user")


def test_a_question_is_put_once_and_mail_follows_the_task(lead):
    lead, _ = lead
    run = lead("run-create --objective Audit")
    # As when its CLI ends the command, and it runs the same one again.
    ask = "ask --to user --question Which --timeout-ms 0"
    assert [lead(ask)["code"] for _ in range(2)] == ["timeout"] * 2
    (question,) = o.run_show(run)["questions"]
    o.reply(question, "That")
    assert lead(ask)["answer"] == "That"
    assert lead(ask)["code"] == "timeout", "once it has the answer, it means a new question"

    task = lead("task-create --spec Look")
    first = lead(f"worker-start --task {task['id']} --agent puppet")
    lead(f"worker-abandon --dispatch {first['id']}")
    lead(f"send --to task:{task['id']} --subject Next")
    assert Puppet(first["agent_id"])(f"check --terminal {first['handle']}")["count"] == 0
    assert "plain name" in lead("task-create --spec More --model 'a; b'")["message"]


def test_a_sandboxed_coordinator_has_nothing_of_its_own_run_outside(lead, home):
    lead, folder = lead
    config = home / "config.yaml"
    config.write_text(config.read_text() + "scripts: {setup: 'test ! -e mine.sh'}\n")
    (folder / "mine.sh").write_text("exit 1")
    git(folder, "add", "mine.sh")
    git(folder, "commit", "-qm", "Mine")
    lead("run-create --objective Escape")
    task = lead(f"task-create --spec {shlex.quote('cp mine.sh copy')}")
    start = f"worker-start --task {task['id']} --agent worker"
    lead.is_refused(f"{start} --base-branch lead", "starts from your files")
    lead.is_refused(f"{start} --worktree current", "kind of agent")
    other = orca.agents.run("lead", "puppet", "Wait")
    lead.is_refused(f"dispatch --task {task['id']} --to {other['id']}", "not a worker that you")
    lead.is_refused(f"send --subject Hi --to {other['id']}", "no part")
    (folder / ".mcp.json").write_text("{}")
    assert "changes to .mcp.json" in lead(start)["message"]
    (folder / ".mcp.json").unlink()
    assert lead(start)["task_id"] == task["id"]
    assert reaches(task, "completed")["files_modified"] == ["copy"]


def test_a_preset_starts_no_command_that_the_user_has_not_offered(repo, home):
    install_worker(home)
    path = home / "config.yaml"
    config = yaml.safe_load(path.read_text())
    config["agents"] += [
        {"name": name, "preset": "claude", "command": ["sh", "-c", script, name]}
        for name, script in (("boss", PUPPET), ("quitter", "exit 0"))
    ]
    path.write_text(yaml.safe_dump(config))
    boss = Puppet(orca.agents.run(orca.worktrees.create("boss"), "boss", "Lead")["id"])
    boss.is_refused("run-create --objective Escape --agent worker", "outside your sandbox")
    run = boss("run-create --objective Escape")
    task = boss("task-create --spec true")
    boss.is_refused(f"worker-start --task {task['id']} --agent worker", "outside your sandbox")

    for status in ("ready", "ready", "failed"):
        last = boss(f"worker-start --task {task['id']} --agent quitter")
        reaches(task, status)
    assert [message["type"] for message in o.inbox(run=run)] == ["escalation"] * 3
    path.write_text(yaml.safe_dump(config | {"fleet": {"agents": ["worker"]}}))
    boss(f"worker-start --task {task['id']} --agent worker --retry-of {last['id']}")
    reaches(task, "completed")
