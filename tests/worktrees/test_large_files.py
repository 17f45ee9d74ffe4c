"""Git LFS, DVC and submodules, with the real tools."""

import shutil
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, git, write
from tests.support.provisions import changed, hide_programs, needs, shown
from tests.support.races import refused, run_race


def counting(path):
    return {"check": f"""echo "{{\\"n\\": $(cat {path})}}" """, "maximize": "n"}


def scores(race):
    return [shown(race).baseline.score, *(lane.score for lane in shown(race).lanes)]


@pytest.fixture
def lfs(repo):
    needs(shutil.which("git-lfs"), "git-lfs")
    git(repo, "lfs", "install", "--local")
    commit(repo, {".gitattributes": "*.bin filter=lfs -text\n", "n.bin": "1\n"})


def test_lfs(repo, home, lfs):
    assert Path(orca.worktrees.create("task").path, "n.bin").read_text() == "1\n"
    race = run_race(home, "grep -x 1 n.bin && echo 2 > n.bin", **counting("n.bin"), protect=[])
    assert scores(race) == [1, 2]
    race.pick("a")
    assert (repo / "n.bin").read_text() == "2\n"
    assert git(repo, "show", "HEAD:n.bin").startswith("version https://git-lfs")


def test_a_missing_git_lfs_is_named(repo, home, lfs, tmp_path, monkeypatch):
    hide_programs(monkeypatch, tmp_path / "bin", "git-lfs")
    with refused("unavailable", "git-lfs isn't on PATH"):
        orca.worktrees.create("task")


@pytest.fixture
def dvc(repo, monkeypatch):
    needs(shutil.which("dvc"), "dvc")
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(repo.parent / "site"))
    write(repo, {"data/n": "1\n"})
    steps = "dvc init -q && dvc config cache.type hardlink && dvc add -q data"
    subprocess.run(f"{steps} && git add -A && git commit -qm Data", shell=True, check=True)


def test_dvc_shares_its_cache_but_no_write(repo, home, dvc):
    task = orca.worktrees.create("task")
    assert (Path(task.path, "data/n").read_text(), changed(task), task.notes) == ("1\n", [], [])
    edit = "grep -x 1 data/n && echo 2 > data/n"
    scripts = {"a": f"{edit} && dvc add -q data", "unseen": f"{edit} && touch other"}
    race = run_race(home, scripts, **counting("data/n"))
    assert (scores(race), shown(race).notes) == ([1, 2, 2], [])
    flag = "Was checked on data that DVC has not recorded, so no diff shows it: data."
    assert [lane.flags for lane in shown(race).lanes] == [[], [flag]]
    assert (repo / "data/n").read_text() == "1\n"
    assert not Path(race["a"].path, ".dvc/cache").exists()
    race.pick("a")
    subprocess.run(["dvc", "checkout", "-q"], check=True)
    assert (repo / "data/n").read_text() == "2\n"


def test_scoring_does_not_ask_where_dvc_imported_from(repo, home, dvc, tmp_path):
    git(tmp_path, "clone", "-q", str(repo), "registry")
    steps = f"dvc import -q {tmp_path}/registry model.py -o imported && git add -A"
    subprocess.run(f"{steps} && git commit -qm Import", shell=True, check=True)
    shutil.rmtree(tmp_path / "registry")
    race = run_race(home, "touch other", check="test -f imported")
    assert (race["a"].passed, race["a"].flags) == (True, [])


def test_room_for_dvc_is_checked_first(repo, home):
    needs(shutil.which("dvc"), "dvc")
    commit(repo, {".dvc/config": "", "a.dvc": f"outs: [{{path: a, size: {10**16}}}]"})
    with refused("too_large", "LFS or DVC need"):
        orca.worktrees.create("task")
    assert orca.worktrees.list() == []


def test_a_missing_dvc_is_named(repo, home, tmp_path, monkeypatch):
    commit(repo, {".dvc/config": "", "a.dvc": "outs: [{path: a, size: 1}]"})
    hide_programs(monkeypatch, tmp_path / "bin", "dvc")
    command = ["jupyter-orca", "worktree", "create", "--name=task", "--json"]
    assert "`dvc` isn't on PATH" in subprocess.check_output(command, text=True)


def test_submodules(repo, home, tmp_path):
    for name, inner in (("deep", None), ("lib", "deep"), ("repo", "lib")):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        git(folder, "init", "-q")
        commit(folder, {"n": "1\n"})
        if inner:
            local = ("-c", "protocol.file.allow=always", "submodule")
            git(folder, *local, "add", "-q", str(tmp_path / inner))
            git(folder, *local, "update", "-q", "--init", "--recursive")
            git(folder, "commit", "-qm", "Add a submodule")
    task = orca.worktrees.create("task")
    status = ("submodule", "status", "--recursive")
    assert git(task.path, *status).split()[:2] == git(repo, *status).split()[:2]
    assert Path(task.path, "lib/deep/n").read_text() == "1\n"
    assert (git(task.path, "status", "--porcelain"), changed(task)) == ("", [])

    write(repo, {"lib/n": "2\n"})
    check = counting("lib/n lib/new | tail -1")
    check["check"] = f"[ -e lib/deep/.git ] && git -C lib log --oneline && {check['check']}"
    race = run_race(home, "git -C lib diff | grep +2 && echo 3 > lib/new", **check)
    assert scores(race) == [2, 3]
    race.pick("a")
    assert [(repo / "lib" / name).read_text() for name in ("n", "new")] == ["2\n", "3\n"]
