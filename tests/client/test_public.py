import copy
import json
import os
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.client.scripted import add_agents
from tests.support import commit, wait_for, write


def test_records_stand_for_what_they_describe(home, repo):
    add_agents(home)
    parent = orca.worktrees.create("数据 fix", repo=repo)
    child = orca.worktrees.create("child", parent=parent)
    assert (child.parent, child.path) == (parent.id, child["path"])
    assert json.loads(json.dumps(child)) == copy.deepcopy(child)

    agent = orca.agents.run(parent, "good", "Lower it")
    assert orca.agents.wait(agent).status == "done"
    assert [file.path for file in orca.diff(agent).files] == ["model.py"]
    orca.worktrees.remove(child)
    assert [each.name for each in orca.trash.list()] == ["child"]
    assert [each.agents[0].id for each in orca.worktrees.ps()] == [agent.id]
    with pytest.raises(AttributeError, match="There are: id, name"):
        _ = parent.folder


def test_programs_get_the_calling_interpreter_whatever_is_on_path(home, repo, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"].partition(os.pathsep)[2])
    worktree = orca.worktrees.create("first")
    terminal = orca.terminals.create(worktree, "python -c 'import pytest; print(pytest.__file__)'")
    wait_for(lambda: pytest.__file__ in orca.terminals.read(terminal).text.replace("\n", ""))


def test_a_path_alone_is_a_list_of_one(home, repo):
    add_agents(home)
    commit(repo, {".gitignore": "data/\n"})
    (repo / "data").mkdir()
    (repo / "data/rows.csv").write_text("1\n")
    race = orca.race("Any", "echo", data=Path("data"))
    assert Path(race["echo"].path, "data/rows.csv").read_text() == "1\n"


@pytest.mark.parametrize("name", [object(), float("nan"), 7])
def test_a_value_of_the_wrong_kind_is_refused(repo, name):
    with pytest.raises(orca.OrcaError, match=r"worktree\.create") as raised:
        orca.worktrees.create(name)
    assert raised.value.code == "invalid_argument"


def test_approve_shows_the_texts_and_approves_only_when_told(repo, capsys):
    commit(repo, {"orca.yaml": "race: {check: sh check.sh}\n", "check.sh": "touch ready\n"})
    assert [each.approved for each in orca.approve()] == [False]
    shown = capsys.readouterr().out
    assert "│ sh check.sh" in shown
    assert "│ touch ready" in shown
    assert [each.approved for each in orca.approve(yes=True)] == [True]


def test_a_refusal_shows_the_texts_and_a_call_that_approves_only_those(repo):
    commit(repo, {"orca.yaml": "scripts: {setup: sh setup.sh}\n", "setup.sh": "touch ready\n"})

    def advice():
        with pytest.raises(orca.OrcaError) as raised:
            orca.worktrees.create("w", repo=repo)
        assert raised.value.code == "approval_required"
        assert f"│ {(repo / 'setup.sh').read_text()}" in raised.value._render_traceback_()[0]
        return raised.value.message.rpartition("\n\n")[2]

    outdated = advice()
    commit(repo, {"setup.sh": "touch other\n"})
    with pytest.raises(orca.OrcaError, match="changed"):
        exec(outdated)
    exec(advice())
    assert orca.worktrees.wait(orca.worktrees.create("w")).setup == "done"


def test_records_serve_in_lists_and_paths_as_keys(repo):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"data/raw/a": "1", "data/made/a": "1"})
    one = orca.worktrees.create("one", data={Path("data/raw"): "link", "data/made": "copy"})
    assert one.links == ["data/raw"]
    two = orca.worktrees.create("two")
    for given in ([one, Path(two.path)], orca.worktrees.list(), iter([one, "two"])):
        assert [each.id for each in orca.worktrees.batch("pin", given) if each.ok] == [
            one.id,
            two.id,
        ]
    assert [each.name for each in orca.worktrees.batch("unpin", two)] == ["two"]

    checkpoint = orca.checkpoints.create(two)
    write(Path(two.path), {"new": "1"})
    assert [file.path for file in orca.diff(checkpoint, since=checkpoint).files] == ["new"]
