"""What can go wrong with a worktree on an SSH host. tests/agents/test_real_clis.py runs this."""

import shutil
import subprocess
from pathlib import Path

import jupyter_orca as orca
from tests.remote.ssh_scenarios import add_host, output_of
from tests.support import git, write
from tests.support import sshd as hosts

sshd = hosts.sshd


def texts(folder, pattern):
    return [path.read_text() for path in sorted(folder.glob(pattern))]


def test_no_mishap_on_a_host_loses_work(sshd, repo, tmp_path):
    add_host(sshd)
    tree = orca.worktrees.create("work", host="box")
    folder = Path(tree.path)
    write(folder, {"notes.txt": "mine", "pkg/a.py": "", "pkg/__pycache__/a.pyc": ""})
    output_of(tree, "true")
    [there] = sshd.worktrees()

    # A file takes a folder's place, and each side makes something else of one name.
    shutil.rmtree(there / "pkg")
    write(there, {"pkg": "a file", "out/result": "theirs"})
    write(folder, {"out": "ours"})
    orca.diff(tree.id)
    assert (folder / "pkg").is_file()
    assert (texts(folder, "out/*"), texts(folder, "out.here-*")) == (["theirs"], ["ours"])

    # Git forgets it there while it has work that was not fetched.
    write(there, {"unfetched": "hours"})
    (there / ".git").unlink()
    (there / "notes.txt").unlink()
    assert output_of(tree, "cat unfetched notes.txt") == "hoursmine"

    # Its disk is put back to an earlier day.
    shutil.copytree(sshd.home / ".jupyter-orca", backup := tmp_path / "backup", symlinks=True)
    output_of(tree, "echo new > new.py; git add new.py; git commit -qm New; printf 2 > notes.txt")
    sshd.power_off()
    shutil.rmtree(sshd.home / ".jupyter-orca")
    backup.rename(sshd.home / ".jupyter-orca")
    sshd.start()
    output_of(tree, "true")
    assert texts(folder, ".orca-host/*/n*") == ["new\n", "2"]
    assert "New" in git(repo, "log", "--branches", "--format=%s")

    # Its disk is wiped.
    sshd.power_off()
    shutil.rmtree(sshd.home / ".jupyter-orca")
    sshd.start()
    assert output_of(tree, "cat unfetched") == "hours"

    # What is deleted there when it moves away: stashes, inner histories, code in an environment.
    output_of(tree, "echo first > model.py; git stash -q")
    orca.worktrees.move(tree.id, "local")
    orca.worktrees.move(tree.id, "box")
    output_of(
        tree,
        "git init -q lib; git -C lib commit -q --allow-empty -m Inner; "
        "python -m venv --without-pip trial; echo code > trial/train.py",
    )
    (outside := tmp_path / "outside").mkdir()
    shutil.rmtree(folder / ".orca-host", ignore_errors=True)
    [there] = sshd.worktrees()
    shutil.rmtree(there / ".orca-host", ignore_errors=True)
    (there / ".orca-host").symlink_to(outside)
    orca.worktrees.move(tree.id, "local")
    assert sshd.worktrees() == []
    assert not (folder / ".orca-host").is_symlink() and not list(outside.iterdir())
    assert texts(folder, "trial/train.py") == ["code\n"]
    assert "WIP on" in git(repo, "log", "--format=%s", f"refs/orca/{tree.id}/host")
    assert git(folder, "status", "--short", ".orca-host") == ""
    history = next(folder.glob(".orca-host/*/lib.git.tar"))
    subprocess.run(["tar", "--no-same-owner", "-xf", history, "-C", outside], check=True)
    assert git(outside, "log", "--format=%s") == "Inner"
