from pathlib import Path

import jupyter_orca as orca
from tests.cli.test_main import cli, result
from tests.support import commit, git, write


def rows(*words):
    return [" ".join(line.split()) for line in cli(*words).stdout.splitlines()]


def test_a_list_shows_nesting_state_and_writable_links(repo, tmp_path):
    commit(repo, {".gitignore": "data\n"})
    write(repo, {"data/rows.csv": "1\n"})
    top = result("worktree", "create", "--name", "top", "--data", "data=link")
    assert Path(top["path"], "data/rows.csv").samefile(repo / "data/rows.csv")
    orca.worktrees.create("child", parent="top")
    git(repo, "worktree", "add", "-q", str(tmp_path / "mine"))
    orca.worktrees.set("mine", pinned=True, comment="see\x1b[2J\nthis")
    write(tmp_path / "mine", {"new": "1"})
    assert rows("worktree", "ps")[:4] == [
        "NAME BRANCH STATE FILES COMMENT",
        r"mine mine pinned, external +1 ~0 -0 see\x1b[2J this",
        "top top +0 ~0 -0",
        "└ child child +0 ~0 -0",
    ]
    shown = rows("worktree", "list")
    assert "Note: top: Writable links to your own files: data." in shown
    assert f"top top {top['ports'][0]}-{top['ports'][-1]} {top['id']} {top['path']}" in shown
    assert rows("worktree", "du")[-1].startswith("total")


def test_a_failure_in_a_batch_or_a_conflict_exits_1_for_people(repo):
    for name in ("one", "two"):
        write(Path(orca.worktrees.create(name).path), {"model.py": f"ERROR = {name!r}\n"})
    done = cli("worktree", "batch", "--action", "merge", "--worktree", "one", "two")
    assert done.returncode == 1
    assert done.stdout.startswith("one  ✓ done")
    assert done.stdout.endswith("1 of 2 failed.\n")
    assert not result("worktree", "batch", "--action", "merge", "--worktree", "two")[0]["ok"]
    done = cli("worktree", "merge", "--worktree", "two", "--on-conflict", "user")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "  conflict  model.py")


def test_retry_waits_for_the_setup_script(home, repo, tmp_path):
    write(home, {"config.yaml": f"scripts: {{setup: test -e {tmp_path}/mended}}\n"})
    assert orca.worktrees.wait(orca.worktrees.create("w")).setup == "failed"
    done = cli("worktree", "retry", "--worktree", "w", "--wait")
    assert (done.returncode, "setup failed" in done.stdout) == (1, True)
    write(tmp_path, {"mended": ""})
    assert result("worktree", "retry", "--worktree", "w", "--wait")["setup"] == "done"


def test_restoring_a_checkpoint_says_how_to_undo_that(repo):
    worktree = orca.worktrees.create("w")
    checkpoint = orca.checkpoints.create(worktree, "clean")
    write(Path(worktree.path), {"new": "1"})
    assert rows("checkpoint", "list", "--worktree", "w")[-1].endswith("manual clean")
    said = cli("checkpoint", "restore", "--worktree", "w", "--id", checkpoint.id).stdout
    assert not Path(worktree.path, "new").exists()
    result(*said.split("`")[1].split())
    assert Path(worktree.path, "new").exists()
