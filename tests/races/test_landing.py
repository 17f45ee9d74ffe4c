import json
import subprocess
from pathlib import Path

import nbformat
import pytest

import jupyter_orca as orca
from tests.support import commit, git, write
from tests.support.races import SCORED, files_of, hook, refused, run_race, set_error, state_of

LINES = "".join(f"line {number}\n" for number in range(20))
EDIT_TOP = "sed -i.bak 's/^line 1$/lane/' text.txt && rm text.txt.bak"


def notebook(*sources, output=None):
    cells = [nbformat.v4.new_code_cell(text, id=f"c{n}") for n, text in enumerate(sources)]
    if output:
        cells[0].outputs = [nbformat.v4.new_output("stream", text=output)]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


def test_the_winner_is_one_commit_and_the_users_work_survives(repo, home):
    start = commit(repo, {"a.py": "a\n"})
    write(repo, {"a.py": "staged\n", "secret.txt": "private\n"})
    git(repo, "add", "a.py")
    write(repo, {"a.py": "staged, then edited\n"})
    hook(repo, "commit-msg", 'echo "Hooked: yes" >> "$1"')
    before, status = state_of(repo), git(repo, "status", "--porcelain")
    race = run_race(home, f"{set_error(3)}; git add -A; git commit -qm mine; echo n > new.txt")
    assert state_of(repo) == before
    assert Path(race["a"].path, "a.py").read_text() == "staged, then edited\n"
    assert git(race["a"].path, "branch", "--show-current") == ""

    race.pick("a")
    assert git(repo, "rev-parse", "HEAD^") == start
    assert git(repo, "diff", "--name-only", start, "HEAD").split() == ["model.py", "new.txt"]
    assert "Hooked: yes" in git(repo, "log", "-1")
    assert git(repo, "status", "--porcelain") == status
    assert git(repo, "show", ":a.py") == "staged"
    assert "secret.txt" not in git(repo, "log", "--branches", "--name-only")
    assert orca.worktrees.list() == []

    landed = state_of(repo)
    race.pick("a")
    assert state_of(repo) == landed
    race.undo()
    assert state_of(repo) == before
    assert Path(race["a"].path, "new.txt").exists()


def test_the_commit_is_signed_if_the_user_signs(repo, home, tmp_path):
    signer = tmp_path / "signer"
    signer.write_text(
        "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo my-signature\n"
    )
    signer.chmod(0o755)
    git(repo, "config", "gpg.program", str(signer))
    git(repo, "config", "commit.gpgSign", "true")
    run_race(home, set_error(3)).pick("a")
    assert "gpgsig my-signature" in git(repo, "cat-file", "commit", "HEAD")


@pytest.mark.parametrize("when", ["before", "during"])
def test_edits_in_the_same_file_are_merged_and_left_uncommitted(repo, home, when):
    head = commit(repo, {"text.txt": LINES})
    mine = {"text.txt": LINES.replace("line 18", "mine")}
    write(repo, mine if when == "before" else {})
    race = run_race(home, EDIT_TOP)
    write(repo, mine)
    before = state_of(repo)
    landing = orca.races.pick(race.id, "a").landing
    assert not landing.committed
    assert "text.txt" in landing.message
    assert (repo / "text.txt").read_text() == mine["text.txt"].replace("line 1\n", "lane\n")
    assert git(repo, "rev-parse", "HEAD") == head
    race.undo()
    assert state_of(repo) == before


def test_uncommitted_work_from_the_base_is_never_committed(repo, home):
    head = commit(repo, {"text.txt": LINES})
    write(repo, {"text.txt": LINES.replace("line 18", "mine")})
    race = run_race(home, EDIT_TOP)
    git(repo, "checkout", "text.txt")
    race.pick("a")
    assert git(repo, "rev-parse", "HEAD") == head
    assert (repo / "text.txt").read_text() == LINES.replace("line 1\n", "lane\n")


def test_commit_false_and_its_undo_after_staging(repo, home):
    before = state_of(repo)
    race = run_race(home, f"{set_error(3)}; echo n > new.txt; rm evaluate.py")
    message = orca.races.pick(race.id, "a", commit=False).landing.message
    assert "Deleted: evaluate.py." in message
    assert git(repo, "status", "--porcelain") == " D evaluate.py\n M model.py\n?? new.txt"
    git(repo, "add", "-A")
    race.undo()
    assert state_of(repo) == before


def test_undo_unstages_only_the_change(repo, home):
    commit(repo, {"text.txt": LINES})
    race = run_race(home, EDIT_TOP)
    race.pick("a", commit=False)
    for line, then in (("line 9", ["add", "-A"]), ("line 18", ["status"])):
        write(repo, {"text.txt": (repo / "text.txt").read_text().replace(line, "mine")})
        git(repo, *then)
    race.undo()
    staged = LINES.replace("line 9", "mine")
    assert git(repo, "show", ":text.txt") + "\n" == staged
    assert (repo / "text.txt").read_text() == staged.replace("line 18", "mine")


def test_undo_after_a_hook_reformatted_the_file(repo, home):
    hook(repo, "pre-commit", "echo 'ERROR = 3.0' > model.py; git add model.py")
    before = state_of(repo)
    race = run_race(home, set_error(3))
    race.pick("a")
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 3.0"
    race.undo()
    assert state_of(repo) == before


def test_a_commit_made_during_the_race_is_not_called_an_uncommitted_edit(repo, home):
    commit(repo, {"text.txt": LINES})
    race = run_race(home, EDIT_TOP)
    commit(repo, {"text.txt": LINES.replace("line 18", "mine")})
    assert orca.races.pick(race.id, "a").landing.message == (
        "Landed 1 file without committing: "
        "the work began from another version of text.txt than HEAD's."
    )


def test_json_that_is_no_notebook_does_not_land_but_duplicate_ids_do(repo, home, tmp_path):
    commit(repo, {"n.ipynb": notebook("x", "y")})
    write(tmp_path, {"twins": notebook("x", "z").replace('"c1"', '"c0"'), "odd": '{"cells":3}'})
    race = run_race(home, {name: f"cp {tmp_path}/{name} n.ipynb" for name in ("twins", "odd")})
    with refused("conflict", "not a notebook"):
        race.pick("odd")
    race.pick("twins")
    assert (repo / "n.ipynb").read_text() == (tmp_path / "twins").read_text()


def test_crlf_on_disk_is_no_conflict(repo, home):
    commit(repo, {".gitattributes": "* text=auto\n", "text.txt": LINES.replace("\n", "\r\n")})
    run_race(home, EDIT_TOP).pick("a")
    expected = LINES.replace("line 1\n", "lane\n").replace("\n", "\r\n")
    assert (repo / "text.txt").read_bytes() == expected.encode()
    assert git(repo, "status", "--porcelain") == ""


def conflict(repo):
    write(repo, {"model.py": "ERROR = 9\n"})


def ignored_file(repo):
    write(repo, {".gitignore": "out\n", "out/new.txt": "only copy\n"})


def linked_folder(repo):
    (repo / "out").symlink_to(repo.parent / "user")


def folder_for_file(repo):
    write(repo, {"out/new.txt/keep": "only copy\n"})


def other_branch(repo):
    git(repo, "switch", "-qc", "other")


def mid_merge(repo):
    git(repo, "switch", "-qc", "other")
    commit(repo, {"other.txt": "x\n"})
    git(repo, "switch", "-q", "main")
    git(repo, "merge", "-q", "--no-ff", "--no-commit", "other")


def stale_lock(repo):
    (repo / ".git/index.lock").touch()


def failing_hook(repo):
    hook(repo, "pre-commit", "echo reformatted > model.py; echo style is wrong; exit 1")


@pytest.mark.parametrize(
    ("obstacle", "code", "cause"),
    [
        (conflict, "conflict", "model.py: both sides"),
        (ignored_file, "conflict", "out/new.txt: a different file"),
        (linked_folder, "conflict", "out is in the way"),
        (folder_for_file, "conflict", "a folder of this name"),
        (other_branch, "refused", "now on other, not on main"),
        (mid_merge, "refused", "middle of a merge"),
        (stale_lock, "refused", "index.lock"),
        (failing_hook, "git_failed", "style is wrong"),
    ],
)
def test_nothing_changes_and_the_cause_is_named(repo, home, obstacle, code, cause):
    race = run_race(home, f"{set_error(3)}; mkdir out; echo new > out/new.txt; rm evaluate.py")
    obstacle(repo)
    before = state_of(repo)
    with refused(code, cause):
        race.pick("a")
    assert state_of(repo) == before
    assert orca.races.show(race.id).state == "finished"
    assert Path(race["a"].path, "out/new.txt").exists()


def test_files_folders_links_and_modes_trade_places(repo, home):
    commit(repo, {"file": "f\n", "folder/inner": "i\n", "run.sh": "r\n", "link": "l\n"})
    before = state_of(repo)
    race = run_race(
        home,
        "rm -r file folder link; mkdir file; echo 1 > file/inner; echo 2 > folder; "
        "chmod +x run.sh; ln -s run.sh link; echo 3 > \"$(printf 'caf\\351')\"",
    )
    expected = files_of(race["a"].path)
    race.pick("a")
    assert files_of(repo) == expected
    assert git(repo, "status", "--porcelain") == ""
    race.undo()
    assert state_of(repo) == before


@pytest.mark.parametrize("since", ["committed", "pushed"])
def test_undo_reverts_once_the_commit_is_built_on_or_pushed(repo, home, tmp_path, since):
    race = run_race(home, set_error(3))
    race.pick("a")
    landed = git(repo, "rev-parse", "HEAD")
    if since == "pushed":
        git(tmp_path, "init", "-q", "--bare", "remote")
        git(repo, "remote", "add", "origin", str(tmp_path / "remote"))
        git(repo, "push", "-q", "--all", "origin")
        assert "snapshot" not in git(tmp_path / "remote", "log", "--all")
    else:
        commit(repo, {"later.txt": "later\n"})
    race.undo()
    assert landed in git(repo, "rev-list", "HEAD")
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 10.0"
    assert (repo / "later.txt").exists() == (since == "committed")
    assert git(repo, "status", "--porcelain") == ""


def test_undo_keeps_later_edits_or_refuses(repo, home):
    commit(repo, {"text.txt": LINES})
    race = run_race(home, EDIT_TOP)
    race.pick("a")
    landed = (repo / "text.txt").read_text()
    write(repo, {"text.txt": landed.replace("lane", "lane, improved")})
    before = state_of(repo)
    with refused("conflict", r"text\.txt"):
        race.undo()
    assert state_of(repo) == before
    write(repo, {"text.txt": landed.replace("line 18", "mine")})
    race.undo()
    assert (repo / "text.txt").read_text() == LINES.replace("line 18", "mine")


def test_notebooks_merge_by_cell_and_broken_ones_do_not_land(repo, home, tmp_path):
    commit(repo, {"n.ipynb": notebook("race()", "x = 1", "y = 1")})
    write(tmp_path, {"lane.ipynb": notebook("race()", "x = 2", "y = 1")})
    race = run_race(home, {"a": f"cp {tmp_path}/lane.ipynb n.ipynb", "b": "echo { > n.ipynb"})
    write(repo, {"n.ipynb": notebook("race()", "x = 1", "y = 2", output="running")})
    assert "n.ipynb broken" in orca.races.show(race.id).lanes[1].flags[0]
    with refused("conflict", "broken JSON"):
        race.pick("b")
    race.pick("a")
    cells = nbformat.read(repo / "n.ipynb", 4).cells
    assert [cell.source for cell in cells] == ["race()", "x = 2", "y = 2"]
    assert cells[0].outputs[0].text == "running"


def test_a_filter_that_strips_outputs(repo, home, tmp_path):
    strip = "import json,sys; n=json.load(sys.stdin); "
    strip += "[c.update(outputs=[]) for c in n['cells']]; print(json.dumps(n))"
    git(repo, "config", "filter.strip.clean", f'python -c "{strip}"')
    commit(
        repo, {".gitattributes": "*.ipynb filter=strip\n", "n.ipynb": notebook("1", output="old")}
    )
    write(
        tmp_path, {"ran.ipynb": notebook("1", output="new"), "2.ipynb": notebook("2", output="new")}
    )
    race = run_race(
        home,
        {
            "same": "grep -q old n.ipynb",
            "ran": f"cp {tmp_path}/ran.ipynb n.ipynb",
            "edited": f"cp {tmp_path}/2.ipynb n.ipynb",
        },
    )
    assert (race["same"].status, race["same"].diff().files) == ("done", [])
    assert race["ran"].diff().files[0]["cells"][0]["changes"] == ["outputs"]
    race.pick("edited")
    assert (repo / "n.ipynb").read_text() == notebook("2", output="new")
    committed = json.loads(git(repo, "show", "HEAD:n.ipynb"))["cells"][0]
    assert (committed["source"], committed["outputs"]) == (["2"], [])
    executed = Path(orca.worktrees.restore("ran").path, "n.ipynb")
    assert executed.read_text() == notebook("1", output="new")


def test_what_a_git_tree_misses_reaches_the_lane_and_stays_out_of_git(repo, home):
    commit(repo, {"local.cfg": "shared\n"})
    git(repo, "update-index", "--skip-worktree", "local.cfg")
    write(repo, {"local.cfg": "mine\n", "big.csv": b"x" * 11_000_000, "vendor/lib.py": "lib\n"})
    git(repo / "vendor", "init", "-q")
    race = run_race(
        home, f"{set_error(3)}; (cat big.csv; echo) > bigger.csv; git status >/dev/null"
    )
    assert files_of(repo).items() - files_of(race["a"].path).items() == {
        ("model.py", files_of(repo)["model.py"])
    }
    assert [file["path"] for file in race["a"].diff().files] == ["bigger.csv", "model.py"]
    assert "bigger.csv" in orca.races.pick(race.id, "a").landing.message
    assert (repo / "bigger.csv").stat().st_size == 11_000_001
    for name in ("big.csv", "bigger.csv"):
        blob = git(repo, "hash-object", name)
        assert subprocess.run(["git", "cat-file", "-e", blob], cwd=repo).returncode != 0
    race.undo()
    assert not (repo / "bigger.csv").exists()


def test_data_is_copied_and_never_landed(repo, home, tmp_path, capsys):
    write(tmp_path, {"store/train.csv": "only copy\n"})
    (repo / "data").symlink_to(tmp_path / "store")
    commit(repo, {".gitignore": "data/\nmodels/\n"})
    script = "grep -q only data/train.csv && echo ruined > data/train.csv && git add -Af && "
    race = run_race(
        home, f"{script} {set_error(3)}; mkdir models; echo w > models/m.pkl", data=["data"]
    )
    assert race["a"].status == "done"
    assert orca.races.pick(race.id, "a").landing.files == ["model.py"]
    assert "models/m.pkl (2 bytes)" in capsys.readouterr().out
    assert (repo / "data/train.csv").read_text() == "only copy\n"
    assert Path(orca.worktrees.restore("a").path, "models/m.pkl").exists()


def test_a_stale_score_is_not_landed(repo, home):
    race = run_race(home, set_error(3), **SCORED)
    Path(race["a"].path, "model.py").write_text("ERROR = 99\n")
    race.wait()
    assert (race["a"].metrics, race.best) == ({"rmse": 99}, None)
    Path(race["a"].path, "model.py").write_text("ERROR = 1\n")
    with refused("stale", "checked again"):
        orca.races.pick(race.id, "a")
    race.wait()
    race.pick(race.best)
    assert (repo / "model.py").read_text() == "ERROR = 1\n"
