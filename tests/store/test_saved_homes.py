"""Each archive in `formats` is a whole home with its repository, as `save_home.py` left them."""

from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.store.migrations import MIGRATIONS
from tests.store.saved_home import FORMATS, unpack
from tests.support import git
from tests.support.runs import reaches


def test_the_present_format_is_saved():
    assert (FORMATS / f"{len(MIGRATIONS)}.tar.xz").exists(), "run python -m tests.store.save_home"


@pytest.mark.parametrize("archive", sorted(FORMATS.glob("*.tar.xz")), ids=lambda path: path.name)
def test_everything_in_a_saved_home_is_there_and_works(archive, home, monkeypatch):
    unpack(archive, home.parent)
    monkeypatch.chdir(repo := home.parent / "repo")
    worktrees = {worktree.name: worktree for worktree in orca.worktrees.list()}
    assert {worktree.state for worktree in worktrees.values()} == {"ready", "archived"}
    assert not any(worktree.external for worktree in worktrees.values())
    assert [approval.approved for approval in orca.approve()] == [True]
    check_review(worktrees["edited"])
    check_agents(worktrees["edited"])
    check_trash()
    check_races(repo)
    orca.worktrees.undo("merged")
    assert not (repo / "merged.txt").exists()
    check_orchestration()
    assert git(repo, "status", "--porcelain") == "?? mine.txt"
    git(repo, "fsck")


def check_review(edited):
    assert (edited.pinned, edited.comment) == (True, "In review")
    files = {file.path: file for file in orca.diff(edited).files}
    assert set(files) == {"analysis.ipynb", "committed.txt", "log.txt", "report.txt"}
    assert [cell.after for cell in files["analysis.ipynb"].cells] == ["fit(depth=3)"]
    comments = {(comment.path, comment.text) for comment in orca.comments.list(edited)}
    assert comments == {("report.txt", "Spell it out"), ("analysis.ipynb", "Why 3?")}
    assert orca.reviews.show(edited).viewed == ["report.txt"]

    (draft,) = (each for each in orca.checkpoints.list(edited) if each.label == "First draft")
    undo = orca.checkpoints.restore(edited, draft.id)
    assert Path(edited.path, "report.txt").read_text() == "one\n2\nthree\n"
    orca.checkpoints.restore(edited, undo.id)
    assert Path(edited.path, "report.txt").read_text() == "one\n2\n3\n"
    assert Path(edited.path, "cache.bin").read_text() == "cache\n"


def check_agents(edited):
    (terminal,) = (each for each in orca.terminals.list(edited) if each.title == "Count")
    assert terminal.exit_code == 3
    assert orca.terminals.read(terminal.id).text.split() == [str(n) for n in range(1, 301)]

    agents = orca.agents.list()
    (scribe,) = (agent for agent in agents if agent.worktree == edited.id)
    assert (scribe.status, scribe.last_message) == ("done", "Noted")
    orca.agents.send(scribe.id, "Second")
    assert orca.agents.wait(scribe.id, 60).status == "done"
    assert Path(edited.path, "log.txt").read_text() == "First\nSecond\n"

    (claude,) = (agent for agent in agents if agent.name == "claude")
    said = [(entry.kind, entry.text) for entry in orca.conversations.show(claude.id).entries]
    assert said == [("prompt", "Hello"), ("reply", "Hello")]
    assert (claude.tokens.input, claude.tokens.output) == (120, 30)


def check_trash():
    assert {each.name for each in orca.trash.list()} == {"removed", "landed/halve", "landed/lower"}
    for name in ("removed", "archived"):
        path = Path(orca.worktrees.restore(name).path)
        assert git(path, "status", "--porcelain", "--ignored") == "?? untracked.txt\n!! model.bin"
        assert git(path, "show", "HEAD:committed.txt") == "committed"
        assert (path / "untracked.txt").read_text() == "only copy\n"


def check_races(repo):
    still_open = orca.races.get("open")
    assert [lane.history[0].score for lane in still_open.lanes] == [2, 3]
    # Unpacking gave an ignored file a new time, so the lanes are checked again.
    still_open.wait(60)
    assert [lane.score for lane in still_open.lanes] == [2, 3]
    assert (still_open.baseline.score, still_open.best.name) == (4, "halve")
    assert [file.path for file in still_open.best.diff().files] == ["error"]
    still_open["lower"].send("Again")
    still_open.wait(60)
    assert still_open["lower"].score == 2
    still_open.pick("halve")
    assert git(repo, "show", "HEAD:error") == "2"
    still_open.undo()

    landed = orca.races.get("landed")
    assert (landed.state, git(repo, "show", "HEAD:error")) == ("picked", "4")
    landed.undo()
    assert git(repo, "show", "HEAD:error") == "9"
    winner = Path(landed["halve"].path)
    assert (winner / "model.bin").read_text() == "weights\n"
    assert (winner / "data/train.csv").read_text() == "x,y\n1,2\n"


def check_orchestration():
    o = orca.orchestration
    assert [task.status for task in o.task_list()] == ["completed", "blocked"]
    assert "Gathered" in [message.subject for message in o.check().messages]
    (gate,) = o.gate_list()
    o.gate_resolve(gate.id, "yes")
    worker = o.worker_start(task := o.task_list()[1], "worker")
    reaches(task, "completed")
    assert Path(o.worker_show(worker).path, "summary.txt").read_text() == "facts\n"

    assert orca.automations.show("nightly").enabled
    orca.automations.wait(orca.automations.run("nightly"), timeout=60)
    assert [run.status for run in orca.automations.runs("nightly")] == ["completed"] * 2
