import os
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.races import files_of, gate, refused, run_race, set_error, state_of


@pytest.fixture
def task(repo):
    return Path(orca.worktrees.create("task").path)


def changed(**span):
    return {file.path: file.status for file in orca.diff("task", **span).files}


def test_each_turn_can_be_compared_and_rolled_back(home, task):
    shell_agents(home, a='echo "$1" > model.py; echo > "$1.txt"; git add -A; git commit -qm "$1"')
    write(task, {"model.py": "my edit\n"})
    start = files_of(task)
    agent = orca.agents.wait(orca.agents.run("task", "a", "one"))
    orca.agents.wait(orca.agents.send(agent, "two"))
    first, one, two = (checkpoint.id for checkpoint in orca.checkpoints.list("task"))
    assert changed(since=one, until=two) == {"model.py": "modified", "two.txt": "added"}
    assert "-my edit\n+one" in orca.diff("task", since=first, until=one).files[0].patch
    assert changed(since=two) == {}

    before = state_of(task)
    undo = orca.checkpoints.restore("task", first)
    assert state_of(task) == before | {"files": start}
    assert changed(since=one) == {"model.py": "modified", "one.txt": "deleted"}
    orca.checkpoints.restore("task", undo.id)
    assert state_of(task) == before
    with refused("not_found", two):
        orca.checkpoints.restore("task", "nope")


def test_a_turn_that_ends_without_an_engine_and_a_restore_in_mid_turn(home, task, tmp_path):
    shell_agents(home, a=f"{gate(tmp_path / 'go')}; {set_error(1)}; touch {tmp_path}/ended")
    start = orca.checkpoints.create("task", "Mine")
    agent = orca.agents.run("task", "a", "Go")
    with refused("refused", "middle of a turn"):
        orca.checkpoints.restore("task", start.id)
    orca.shutdown()
    (tmp_path / "go").touch()
    wait_for((tmp_path / "ended").exists)
    orca.agents.wait(agent)
    # Git's refs show it without our asking for the list.
    wait_for(lambda: git(task, "for-each-ref", "refs/orca").count("/checkpoints/") == 2)
    assert [entry.label for entry in orca.checkpoints.list("task")] == ["Mine", "After turn 1 of a"]


def test_a_lane_goes_back_to_the_users_files(repo, home):
    write(repo, {"model.py": "uncommitted\n"})
    lane = run_race(home, set_error(3))["a"]
    orca.checkpoints.restore(lane, orca.checkpoints.list(lane)[0].id)
    assert files_of(lane.path) == files_of(repo)


def test_ignored_files_are_never_lost(task):
    write(task, {"out.csv": "early\n"})
    early = orca.checkpoints.create("task")
    write(task, {".gitignore": "*.csv\n*.pkl\n", "out.csv": "late\n", "m.pkl": "weights\n"})
    late = files_of(task)
    undo = orca.checkpoints.restore("task", early.id)
    assert (task / "out.csv").read_text() == "early\n"
    orca.checkpoints.restore("task", undo.id)
    assert files_of(task) == late


def test_a_restore_that_is_blocked_changes_nothing(task):
    write(task, {"out": "a file\n"})
    early = orca.checkpoints.create("task")
    (task / "out").unlink()
    write(task, {".gitignore": "out/\n", "out/m.pkl": "weights\n", "model.py": "late\n"})
    before = state_of(task)
    with refused("conflict", "out: a folder of this name"):
        orca.checkpoints.restore("task", early.id)
    assert state_of(task) == before


def test_they_survive_gc_removal_and_the_emptying_of_the_trash(repo, home, task):
    commit(task, {"a.txt": "a\n"})
    write(task, {"big.bin": b"x" * 11_000_000, "small.txt": "small\n"})
    files, kept = files_of(task), orca.checkpoints.create("task")
    git(task, "clean", "-qf")
    orca.worktrees.archive("task")
    for copy in (home / "raw").iterdir():
        os.utime(copy, (0, 0))
    orca.trash.empty()
    orca.worktrees.remove("task")
    git(repo, "gc", "-q", "--prune=now")
    orca.worktrees.restore("task")
    orca.checkpoints.restore("task", kept.id)
    assert files_of(task) == files


def test_what_a_filter_strips_comes_back(repo):
    git(repo, "config", "filter.strip.clean", "sed /output/d")
    commit(repo, {".gitattributes": "*.log filter=strip\n", "run.log": "code\n"})
    task = Path(orca.worktrees.create("task").path)
    write(task, {"run.log": "code\noutput 1\n"})
    first = orca.checkpoints.create("task")
    write(task, {"run.log": "code\noutput 2\n"})
    assert changed(since=first.id) == {"run.log": "modified"}
    orca.checkpoints.restore("task", first.id)
    assert (task / "run.log").read_text() == "code\noutput 1\n"


def test_a_restore_keeps_what_was_taken_in_from_the_target(repo, task):
    write(task, {"mine.txt": "one\n"})
    first = orca.checkpoints.create("task")
    write(task, {"b.txt": "clashes\n"})
    clashing = orca.checkpoints.create("task")
    (task / "b.txt").unlink()
    commit(task, {"mine.txt": "two\n"})
    commit(repo, {"b.txt": "b\n"})
    git(task, "merge", "-q", "--no-edit", "main")
    with refused("conflict", "conflict with it in b.txt"):
        orca.checkpoints.restore("task", clashing.id)
    orca.checkpoints.restore("task", first.id)
    assert orca.worktrees.merge("task").files == ["mine.txt"]
    assert git(repo, "show", "HEAD:mine.txt", "HEAD:b.txt") == "one\nb"


def test_a_large_file_conflicts_with_the_targets_as_a_small_one_does(repo, task):
    write(task, {"rows.csv": "1\n" * 6_000_000})
    checkpoint = orca.checkpoints.create("task")
    (task / "rows.csv").unlink()
    commit(repo, {"rows.csv": "2\n"})
    git(task, "merge", "-q", "main")
    with refused("conflict", "conflict with it in rows.csv"):
        orca.checkpoints.restore("task", checkpoint.id)


def test_a_restore_rolls_back_the_worktrees_own_merged_commits(task):
    start, files = orca.checkpoints.create("task"), files_of(task)
    commit(task, {"mine.txt": "one\n"})
    orca.worktrees.merge("task")
    orca.checkpoints.restore("task", start.id)
    assert files_of(task) == files


def test_git_keeps_the_checkpoints_of_a_worktree_that_it_removed(repo, task):
    write(task, {"mine.txt": "one\n"})
    orca.checkpoints.create("task")
    git(repo, "worktree", "remove", "--force", str(task))
    assert orca.worktrees.list() == []
    kept = git(repo, "for-each-ref", "refs/orca/*/checkpoints/*").split()[0]
    assert git(repo, "show", f"{kept}:mine.txt") == "one"
