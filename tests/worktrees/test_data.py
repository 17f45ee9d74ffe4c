import os
import shutil
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, git, wait_for, write
from tests.support.provisions import (
    changed,
    hide_programs,
    needs_bubblewrap,
    run_in,
    shown,
    sparse,
)
from tests.support.races import SCORED, refused, run_race, set_error

COUNT = {"check": """echo "{\\"n\\": $(cat data/n)}" """, "maximize": "n"}


@pytest.fixture
def data(repo):
    commit(repo, {".gitignore": "data/\n.env\n*.key\n.cache/\n"})
    write(repo, {"data/n": "1\n"})
    return repo / "data"


@pytest.mark.parametrize("elsewhere", [False, True])
def test_the_repositorys_links_never_lead_back(repo, home, data, tmp_path, elsewhere):
    real = data
    if elsewhere:
        data.symlink_to(real := data.rename(tmp_path / "disk"))
    (repo / "nb").mkdir()
    (repo / "nb/input").symlink_to(real)
    git(repo, "add", "nb")
    git(repo, "commit", "-qm", "Link")
    (repo / "nb/code").symlink_to(repo / "model.py")
    script = "echo 2 > nb/input/n; echo 'ERROR = 3' > nb/code; git add -A; git commit -qm All"
    check = "grep -q 1 nb/input/n && echo 9 > nb/input/n && python evaluate.py && echo > nb/code"
    race = run_race(home, script, check=check, minimize="rmse", data=["data"])
    assert (race.best.metrics, shown(race).baseline.score) == ({"rmse": 3}, 10)
    assert (real / "n").read_text() == "1\n"
    assert (repo / "model.py").read_text() == "ERROR = 10.0\n"
    assert git(race["a"].path, "show", "--name-only", "--format=") == "model.py"
    race.pick("a")
    assert git(repo, "show", "--name-only", "--format=") == "model.py"
    assert os.readlink(repo / "nb/input") == str(real)

    task = orca.worktrees.create("task", data=["data"])
    run_in(home, task, "echo 2 > nb/input/n")
    assert ((real / "n").read_text(), changed(task)) == ("1\n", [])


@pytest.mark.parametrize("mode", ["copy", "link", "mount"])
def test_tracked_files_under_data_are_ordinary_work(repo, home, mode):
    if mode == "mount":
        needs_bubblewrap()
    commit(repo, {"data/load.py": "old\n"})
    write(repo, {"data/raw/n": "1\n", "data/[x] y.csv": "2\n"})
    before = git(repo, "status", "--porcelain")
    task = orca.worktrees.create("task", data=[f"data={mode}"])
    script = "grep 1 data/raw/n; grep 2 data/*.csv; echo new | tee data/load.py data/schema.sql"
    run_in(home, task, f"{script}; git add -A; git commit -qm All")
    work = ["data/load.py", "data/schema.sql"]
    assert changed(task) == git(task.path, "show", "--name-only", "--format=").split() == work
    assert (data_file := repo / "data/load.py").read_text() == "old\n"
    orca.worktrees.merge(task)
    assert data_file.read_text() == "new\n"
    assert git(repo, "status", "--porcelain") == before


def test_a_lane_that_edits_tracked_data_is_flagged(repo, home):
    commit(repo, {"data/n": "1\n"})
    race = run_race(home, {"edits": "echo 5 > data/n", "a": set_error(3)}, **COUNT, data=["data"])
    edits, other = shown(race).lanes
    assert edits.metrics == {"n": 1}
    assert "neither checked nor landed: data/n" in " ".join(edits.flags)
    assert other.flags == []


def test_two_lanes_write_their_own_database_and_checks_take_turns(repo, home, data, tmp_path):
    def sql(statement):
        code = f"import sqlite3; c = sqlite3.connect('data/db'); c.execute('{statement}')"
        return f'python -c "{code}; c.commit()"'

    subprocess.run(sql("create table given (n)"), shell=True, check=True)
    before = (data / "db").read_bytes()
    create = sql("create table mine (n)")
    check = f"mkdir {tmp_path}/turn && {create} && rmdir {tmp_path}/turn"
    race = run_race(home, {"a": create, "b": create}, check=check, data=["data"])
    assert [(lane.status, lane.passed) for lane in race.lanes] == [("done", True)] * 2
    assert (data / "db").read_bytes() == before


def test_20_gb_with_neither_reflinks_nor_bubblewrap(repo, home, data, tmp_path, monkeypatch):
    hide_programs(monkeypatch, tmp_path / "bin", "bwrap")
    if not subprocess.run(["cp", "--reflink=always", "data/n", home / "probe"]).returncode:
        pytest.skip("this file system has reflinks")
    sparse(data / "raw/big.bin", 20 * 10**9)
    write(data, {"processed/n": "1\n"})
    with refused("too_large", r"20\.0 GB.*data=link.*data=copy.*bubblewrap"):
        run_race(home, "true", data=["data"])
    with refused("unavailable", "needs bubblewrap"):
        run_race(home, "true", data=["data=mount"])
    modes = {"data/raw": "link", "data/processed": "copy"}
    script = f"echo 2 > data/processed/n; {set_error(3)}"
    check = "[ -s data/raw/big.bin ] && grep -q 1 data/processed/n && python evaluate.py"
    race = run_race(home, script, check=check, minimize="rmse", data=modes)
    assert (race.best.name, shown(race).lanes[0].flags) == ("a", [])
    assert "Writable links" in shown(race).notes[0]
    assert orca.worktrees.list()[0].links == ["data/raw"]
    assert (data / "processed/n").read_text() == "1\n"
    race.pick("a")
    orca.trash.empty()
    assert (data / "raw/big.bin").stat().st_size == 20 * 10**9


def test_a_link_is_never_staged_and_a_write_through_it_casts_doubt(repo, home, data):
    script = f"{set_error(3)}; git add -A; git commit -qm All"
    race = run_race(home, {"a": script, "b": "true"}, **SCORED, data=["data=link"])
    assert git(race["a"].path, "show", "--name-only", "--format=") == "model.py"
    assert "doubtful" not in str(shown(race))
    Path(race["b"].path, "data/extra").touch()
    race["b"].send("More")
    race.wait()
    assert all("doubtful: data" in " ".join(lane.flags) for lane in shown(race).lanes)
    race.pick("a")
    assert (data.is_symlink(), (data / "n").read_text()) == (False, "1\n")


def test_large_data_is_mounted_read_only_everywhere(repo, home, data, tmp_path):
    needs_bubblewrap()
    sparse(data / "big.bin", 20 * 10**9)
    write(tmp_path, {"outside/n": "1\n"})
    (data / "more").symlink_to(tmp_path / "outside")
    probe = "grep -q 1 data/n && ! touch data/n && ! touch data/more/n && echo read-only"
    (home / "config.yaml").write_text(f"scripts: {{setup: '{probe} || exit 1'}}")
    race = run_race(home, probe, check=probe, data=["data=mount"])
    assert (race["a"].status, race["a"].passed, shown(race).baseline.passed) == ("done", True, True)
    task = orca.worktrees.create("task", data=["data=mount"])
    script = f"trap 'echo caught; exit 5' INT; {probe}; while :; do sleep 0.05; done"
    terminal = orca.terminals.create(task, command=script)
    wait_for(lambda: "read-only\n" in f"{orca.terminals.read(terminal).text}\n")
    orca.terminals.send(terminal, "\x03")
    wait_for(lambda: "caught" in orca.terminals.read(terminal).text)
    automatic = orca.worktrees.create("automatic", data=["data"])
    run_in(home, automatic, "test -s data/big.bin")
    usage = subprocess.check_output(["du", "-sk", automatic.path])
    assert int(usage.split()[0]) < 10_000


def test_a_mount_follows_what_the_user_does_to_the_data_later(repo, home, data, tmp_path):
    needs_bubblewrap()
    write(repo, {"data/README": "", "data/old.csv": "old\n", "data/years/2024/n": "1\n"})
    git(repo, "add", "--force", "data/README")
    git(repo, "commit", "-m", "Describe the data")
    task = orca.worktrees.create("task", data=["data=mount"])
    run_in(home, task, "test -s data/old.csv")
    write(tmp_path, {"disk/n": "only copy\n"})
    (data / "years/2024/late").symlink_to(tmp_path / "disk")
    (data / "old.csv").unlink()
    late = "data/years/2024/late/n"
    run_in(home, task, f"test ! -e data/old.csv; grep only {late}; (echo > {late}) || true")
    assert (tmp_path / "disk/n").read_text() == "only copy\n"
    run_in(home, task, f"! touch {data}/beside")


def test_a_link_that_climbs_out_of_a_mount_is_refused(repo, home, data, tmp_path):
    needs_bubblewrap()
    (data / "latest").symlink_to("../data/n")
    run_in(home, orca.worktrees.create("sound", data=["data=mount"]), "grep 1 data/latest")
    (data / "labels").symlink_to("../model.py")
    with refused("invalid_argument", "data/labels is a link to ../model.py"):
        orca.worktrees.create("task", data=["data=mount"])


@pytest.fixture
def xfs(tmp_path):
    mkfs = shutil.which("mkfs.xfs", path="/usr/sbin:/sbin")
    image, folder = tmp_path / "image", tmp_path / "xfs"
    sparse(image, 400 * 10**6)
    folder.mkdir()
    steps = [[mkfs, "-q", image], ["mount", "-o", "loop", image, folder]]
    if not mkfs or any(subprocess.run(step).returncode for step in steps):
        pytest.skip("an XFS image can't be mounted")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_reflinks_need_no_room(xfs, repo, home, data, monkeypatch):
    moved = Path(shutil.move(repo, xfs))
    monkeypatch.chdir(moved)
    monkeypatch.setenv("JUPYTER_ORCA_HOME", str(xfs / "orca"))
    (xfs / "orca").mkdir()
    sparse(big := moved / "data/big.bin", 20 * 10**9)
    with big.open("r+b") as file:
        file.write(b"x" * 150 * 10**6)
    try:
        script = "echo changed | dd of=data/big.bin conv=notrunc"
        race = run_race(xfs / "orca", {"a": script, "b": script}, **COUNT, data=["data"])
        assert [(lane.status, lane.passed) for lane in race.lanes] == [("done", True)] * 2
        with big.open("rb") as file:
            assert file.read(3) == b"xxx"
    finally:
        orca.shutdown(terminals=True)


@pytest.mark.parametrize(
    ("given", "cause"),
    [(["data=lnk"], "one of auto, copy"), ({"data": "copy", "data/n": "link"}, "overlap")],
)
def test_wrong_modes_are_refused(data, given, cause):
    with refused("invalid_argument", cause):
        orca.worktrees.create("task", data=given)


def test_included_files_are_private_copies(repo, home, data):
    commit(repo, {".worktreeinclude": "\ufeff.env\r\n*.key\r\n!old.key\r\nnotes.txt\r\ndata/\r\n"})
    write(repo, dict.fromkeys([".env", "a/b.key", "old.key", "notes.txt"], "mine\n"))
    task = orca.worktrees.create("task")
    present = [
        n for n in (".env", "a/b.key", "old.key", "notes.txt") if Path(task.path, n).exists()
    ]
    assert present == [".env", "a/b.key"]
    race = run_race(home, "echo 7 | tee .env data/n", **COUNT)
    assert (race["a"].metrics, shown(race).baseline.score) == ({"n": 1}, 1)
    assert ".env" in shown(race).lanes[0].flags[-1]
    assert ((repo / ".env").read_text(), shown(race).notes) == ("mine\n", [])


def test_shared_directories_need_approval_and_stay_out_of_commits(repo, home, data):
    commit(repo, {"orca.yaml": "worktree: {sharedDirectories: [.cache, ../user, nope]}"})
    write(repo, {".cache/old": ""})
    (home.parent / "user/.config/git").mkdir(parents=True)
    (home.parent / "user/.config/git/ignore").write_text("*.swp")
    with refused("approval_required", "writable links"):
        orca.worktrees.create("task")
    orca.approve(yes=True)
    task = orca.worktrees.create("task")
    assert task.links == [".cache"]
    assert "Not shared: ../user, nope" in task.notes[0]
    run_in(home, task, "touch .cache/new work a.swp; git add -A; git commit -qm All")
    assert changed(task) == git(task.path, "show", "--name-only", "--format=").split() == ["work"]
    orca.worktrees.remove(task)
    orca.trash.empty()
    assert sorted(os.listdir(repo / ".cache")) == ["new", "old"]
