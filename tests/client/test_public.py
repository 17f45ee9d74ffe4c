import copy
import json
import os
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.client.scripted import add_agents
from tests.support import commit, wait_for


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
