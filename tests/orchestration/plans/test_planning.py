"""From an objective to one reviewed change."""

import json
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.operations.plans import EditPlan
from jupyter_orca.orchestration.plans.items import edited
from tests.browser.lab import notebook
from tests.support import commit, git, shell_agents, write
from tests.support.plans import lines, propose, statuses, task
from tests.support.races import refused, state_of

CREW = {"agents": ["worker"], "planner": "planner"}


def times_asked(home):
    return "".join((home.parent / "user/asked").read_text()).count("\f")


def test_a_plan_is_edited_started_merged_and_paid_for_once(repo, home, tmp_path, capsys):
    commit(repo, {"nb.ipynb": notebook("a = 1", "b = 1"), ".gitignore": "data\n"})
    write(repo, {"notes.txt": "mine, uncommitted\n", "data/raw": "raw\n"})
    propose(
        home,
        [
            task("first", "sed -i 's/a = 1/a = 2/' nb.ipynb", trust="full", agent="planner"),
            task("second", "sed -i 's/b = 1/b = 2/' nb.ipynb", gate="Sure?"),
            task(
                "both",
                "grep -c '= 2' nb.ipynb | cat - notes.txt data/raw > seen.txt",
                "first",
                "second",
            ),
            task("needless", "echo x > needless.txt", "both"),
        ],
        check=f"touch {tmp_path / 'ran'}",
    )
    before = state_of(repo)

    def cell():
        plan = orca.plan(
            "Double both", check="ls data/raw && python evaluate.py", data="data", **CREW
        )
        orca.plans.revise(plan.wait(120), "Shorter", key="as the cell's")
        plan.edit("last", "echo 'ERROR = 2.0' > model.py", needs="needless")
        plan.remove("needless")
        return plan

    plan = cell()
    assert cell() == plan
    assert (plan.state, plan["last"].needs, plan["first"].agent) == ("draft", ["both"], None)
    assert "ignored: agent, check, gate, trust" in plan.notes[0]
    assert "The user wants this changed:\nShorter" in "\n".join(lines(home, "asked"))
    with refused("invalid_argument", "cycle: .*first"):
        plan.edit("first", needs=["last"])
    assert not lines(home, "started")

    plan.start().wait(120)
    assert (plan.state, set(statuses(plan).values())) == ("review", {"merged"})
    assert plan["last"].metrics == {"rmse": 2.0}
    assert plan["first"].overlaps == {plan["second"].id: ["nb.ipynb"]}
    assert [file.path for file in plan.diff().files] == ["model.py", "nb.ipynb", "seen.txt"]
    assert git(repo, "log", "--format=%s", "-2", plan.branch).split() == ["last", "both"]
    assert state_of(repo) == before and not (tmp_path / "ran").exists()

    assert cell().start() == plan
    assert "again" in capsys.readouterr().out
    assert (times_asked(home), len(lines(home, "started"))) == (2, 4)
    with refused("refused", "has started"):
        plan.edit("last", "true")

    plan.merge()
    cells = json.loads((repo / "nb.ipynb").read_text())["cells"]
    assert ["".join(each["source"]) for each in cells] == ["a = 2", "b = 2"]
    assert (repo / "seen.txt").read_text() == "2\nmine, uncommitted\nraw\n"
    assert git(repo, "status", "--porcelain") == "?? notes.txt"
    assert (plan.state, plan.merge().files) == ("done", [])
    assert plan.discard().state == "discarded" and orca.worktrees.list() == []
    assert (cell().start().wait().diff(), plan.merge(), times_asked(home)) == (None, None, 2)


def test_a_planner_is_corrected_twice_and_decides_nothing(repo, home, tmp_path):
    propose(home, [task("a", "true", "b"), task("b", "true", "a")])
    shell_agents(
        home,
        mute='orca plan edit --plan quiet --task x --spec x 2> "$HOME/told"; exec cat',
        linker='ln -sf "$HOME/proposal" orca-plan.json',
    )
    plan = orca.plan("Go round", **CREW).wait(60)
    assert (plan.state, times_asked(home)) == ("failed", 3)
    assert "cycle" in plan.summary
    with refused("refused", "no tasks to start"):
        plan.start()
    propose(home, [task("a", "true")])
    assert plan.revise().wait(60).state == "draft"
    assert "was not written" in orca.plan("Link", planner="linker").wait(60).summary

    quiet = orca.plan("Wait", planner="mute", name="quiet")
    while not lines(home, "told"):
        with pytest.raises(orca.OrcaError, match="under way"):
            quiet.wait(0.1)
    assert "Only the user may decide" in lines(home, "told")[0]
    assert (quiet.stop().state, quiet.summary) == ("failed", "The planner was stopped.")

    with refused("missing_agent", "nobody"):
        orca.plan("Anything", agents=["worker", "nobody"], planner="planner")
    assert len(orca.plans.list()) == 3

    edits = tmp_path / "tasks.yaml"
    edits.write_bytes(b"\xef\xbb\xbftasks:\r\n  - {name: one, spec: '\x24(x) <b>'}\r\n")
    command = ["jupyter-orca", "plan", "edit", "--plan", "quiet", "--file", edits]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "│ $(x) <b>" in printed and f"plan start --plan {quiet.id}" in printed


@pytest.mark.parametrize("variable", ["ORCA_LANE", "ORCA_AGENT_ID"])
def test_a_notebook_that_an_agent_runs_plans_nothing(repo, home, monkeypatch, capsys, variable):
    monkeypatch.setenv(variable, "a")
    plan = orca.plan("Anything").edit("a", "b").start().wait()
    assert (plan.tasks, plan.diff(), plan.merge(), plan["a"].files) == ([], [], [], [])
    assert "do nothing" in capsys.readouterr().err
    assert not list(Path(home).iterdir())


def test_a_file_in_nobodys_home_is_only_missing(tmp_path):
    with refused("invalid_argument", "There is no file tasks.yaml"):
        edited([], EditPlan("plan", file="~no-such-user/tasks.yaml"), tmp_path)
