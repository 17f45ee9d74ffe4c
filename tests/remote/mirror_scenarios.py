"""A worktree on an SSH host is as safe as one here. tests/agents/test_real_clis.py runs these."""

from pathlib import Path

import jupyter_orca as orca
from tests.remote.ssh_scenarios import add_host, output_of
from tests.support import commit, git, write
from tests.support import sshd as hosts
from tests.support.races import refused, run_race, set_error

OTHER_BRANCH = (
    "git switch -qc other HEAD~; echo 2 > model.py; git commit -qam Other; git switch -q -"
)
sshd = hosts.sshd


def far_worktree(sshd):
    add_host(sshd)
    tree = orca.worktrees.create("far", host="box")
    output_of(tree, "echo 'ERROR = 1' > model.py; git commit -qam Far")
    return tree


def test_a_rebase_that_is_stuck_there_does_not_land(sshd, repo):
    tree = far_worktree(sshd)
    tip = git(repo, "rev-parse", tree.branch)
    output_of(tree, OTHER_BRANCH)
    output_of(tree, "git rebase other")
    assert git(repo, "rev-parse", tree.branch) == tip
    for attempt in (orca.worktrees.merge, lambda id: orca.worktrees.move(id, "local")):
        with refused("refused", "middle of a rebase on box"):
            attempt(tree.id)
    output_of(tree, "git rebase --abort")
    orca.worktrees.merge(tree.id)
    assert (repo / "model.py").read_text() == "ERROR = 1\n"


def test_a_merge_that_is_given_up_there_loses_nothing_and_does_not_land(sshd, repo):
    tree = far_worktree(sshd)
    output_of(tree, OTHER_BRANCH)
    work = "echo 1 > new; git add new; git commit -qm Last; echo stashed > new"
    output_of(tree, f"{work}; git merge --autostash other")
    orca.worktrees.remove(tree.id)
    orca.worktrees.restore(tree.id)
    assert git(repo, "log", "-1", "--format=%s", tree.branch) == "Last"
    assert "stashed" in git(repo, "log", "-p", "-m", f"refs/orca/{tree.id}/host", "--", "new")
    assert output_of(tree, "head -c 7 model.py") == "<<<<<<<"
    with refused("refused", "middle of a merge on box"):
        orca.worktrees.merge(tree.id)
    write(Path(tree.path), {"model.py": "ERROR = 3\n"})
    next(Path(tree.path).glob(".orca-host/unfinished-*")).unlink()
    orca.worktrees.merge(tree.id)
    assert (repo / "model.py").read_text() == "ERROR = 3\n"

    output_of(tree, "git bisect start")
    sshd.power_off()
    orca.hosts.remove("box", force=True)
    with refused("refused", "middle of a bisect"):
        orca.worktrees.merge(tree.id)


def test_commits_of_a_branch_that_was_left_there_stay_on_a_branch(sshd, repo):
    tree = far_worktree(sshd)
    output_of(tree, "git commit -q --allow-empty -m Last; git checkout -q HEAD~2")
    assert "has left its branch" in " ".join(orca.worktrees.list()[0].notes)
    orca.worktrees.remove(tree.id)
    assert git(repo, "log", "--format=%s", "main..far-here") == "Last\nFar"
    assert git(repo, "branch", "--format=%(refname:short)") == "far-here\nmain"


def test_an_ignored_file_that_changed_on_both_sides_stays_ignored(sshd, repo):
    commit(repo, {".gitignore": ".env\n"})
    folder = Path((tree := far_worktree(sshd)).path)
    write(folder, {".env": "KEY=mine"})
    write(sshd.worktrees()[0], {".env": "KEY=theirs"})
    assert [file.path for file in orca.diff(tree.id).files] == ["model.py"]
    assert [file.read_text() for file in folder.glob(".orca-host/*/.env")] == ["KEY=mine"]


def test_a_sparse_checkout_is_not_taken_for_deletions(sshd, repo):
    commit(repo, {"near/a": "1", "outside/b": "2"})
    git(repo, "sparse-checkout", "set", "near")
    add_host(sshd)
    tree = orca.worktrees.create("far", host="box")
    assert "sparse checkout" in output_of(tree, "git commit -qam All")
    assert git(repo, "show", f"{tree.branch}:outside/b") == "2"


def test_links_in_shared_data_reach_the_host(sshd, repo, home, tmp_path):
    commit(repo, {".gitignore": "data\n"})
    write(repo, {"data/raw/a": "1"})
    write(tmp_path, {"b": "2"})
    (repo / "data/latest").symlink_to(repo / "data/raw")
    (repo / "data/raw/b").symlink_to(tmp_path / "b")
    add_host(sshd)
    check = 'test "$(cat data/latest/*)" = 12'
    options = {"check": check, "data": {"data": "link"}, "host": "box"}
    race = run_race(home, f"{check} && {set_error(1)}", **options)
    assert race["a"].passed and race.baseline.passed
    assert [file.path for file in orca.diff(race["a"].worktree).files] == ["model.py"]
