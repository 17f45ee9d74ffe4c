import os
from pathlib import Path

import nbformat
import pytest

import jupyter_orca as orca
from tests.support import commit, git, shell_agents, write
from tests.support.races import files_of, refused, state_of

LINES = "".join(f"line {number}\n" for number in range(20))


def notebook(*sources):
    cells = [nbformat.v4.new_code_cell(text, id=f"c{n}") for n, text in enumerate(sources)]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


@pytest.fixture
def task(repo):
    commit(repo, {"n.ipynb": notebook("a", "x = 0", "z"), "m.bin": b"\0base", "text.txt": LINES})
    return Path(orca.worktrees.create("task").path)


def test_the_user_resolves_text_cells_binaries_and_deletions(repo, task):
    commit(task, {"model.py": "theirs\n", "n.ipynb": notebook("a", "x = 2", "z")})
    write(task, {"m.bin": b"\0theirs", "new.txt": "new\n"})
    (task / "text.txt").unlink()
    commit(repo, {"model.py": "ours\n", "n.ipynb": notebook("b", "x = 1", "z")})
    commit(repo, {"m.bin": b"\0ours", "text.txt": LINES + "more\n"})
    before = state_of(repo)
    with pytest.raises(orca.OrcaError, match=r"m\.bin.*it has no lines to merge"):
        orca.worktrees.merge("task")
    conflicts = orca.worktrees.merge("task", on_conflict="user").conflicts
    assert conflicts == ["m.bin", "model.py", "n.ipynb", "text.txt"]
    assert orca.worktrees.list()[0].conflicts == conflicts
    markers = "<<<<<<< target branch", "=======", ">>>>>>> this worktree"
    assert (task / "model.py").read_text() == "{}\nours\n{}\ntheirs\n{}\n".format(*markers)
    marked = nbformat.read(task / "n.ipynb", 4)
    nbformat.validate(marked)
    sources = ["b", markers[0], "x = 1", markers[1], "x = 2", markers[2], "z"]
    assert [cell.source for cell in marked.cells] == sources
    assert (task / "m.bin.orca-conflict").read_bytes() == b"\0ours"

    for name, resolve in (
        ("m.bin", (task / "m.bin.orca-conflict").unlink),
        ("model.py", lambda: write(task, {"model.py": "both\n"})),
        ("n.ipynb", lambda: write(task, {"n.ipynb": notebook("b", "x = 3", "z")})),
        ("text.txt", (task / "text.txt").unlink),
    ):
        with refused("conflict", f"unresolved conflicts in {name}"):
            orca.worktrees.merge("task")
        resolve()
    assert state_of(repo) == before
    git(repo, "gc", "-q", "--prune=now")
    assert orca.worktrees.merge("task").committed
    assert files_of(repo) == files_of(task)
    assert orca.worktrees.list()[0].conflicts == []


def test_the_agent_resolves_against_uncommitted_edits(repo, home, task):
    resolve = "sed -i.bak '/^[<=>]/d' model.py && rm model.py.bak"
    shell_agents(home, a=f'case "$1" in *model.py*) {resolve};; *) echo theirs > model.py;; esac')
    agent = orca.agents.wait(orca.agents.run("task", "a", "Go"))
    write(repo, {"model.py": "ours\n"})
    assert orca.worktrees.merge("task", on_conflict="agent").conflicts == ["model.py"]
    assert orca.agents.wait(agent).status == "done"
    assert not orca.worktrees.merge("task").committed
    assert (repo / "model.py").read_text() == "ours\ntheirs\n"


def test_rolling_back_the_hand_over_brings_the_conflict_back(repo, task):
    write(task, {"model.py": "theirs\n"})
    commit(repo, {"model.py": "ours\n"})
    orca.worktrees.merge("task", on_conflict="user")
    orca.checkpoints.restore("task", orca.checkpoints.list("task")[-1].id)
    assert (task / "model.py").read_text() == "theirs\n"
    with refused("conflict", "both sides changed"):
        orca.worktrees.merge("task")


@pytest.mark.parametrize("undone", [False, True])
def test_a_checkpoint_from_before_a_merged_hand_over_erases_none_of_the_users_edits(
    repo, task, undone
):
    def version(disputed, other="mine"):
        return {"text.txt": LINES.replace("line 2", disputed).replace("line 18", other)}

    write(task, version("x = 2", "line 18"))
    write(repo, version("x = 1"))
    (repo / "text.txt").chmod(0o755)
    orca.worktrees.merge("task", on_conflict="user")
    start = orca.checkpoints.list("task")[-1]
    write(task, version("x = 3"))
    orca.worktrees.merge("task")
    assert os.access(repo / "text.txt", os.X_OK)
    if undone:
        orca.worktrees.undo("task")
    before = state_of(repo)
    resolved = orca.checkpoints.restore("task", start.id)
    git(repo, "gc", "-q", "--prune=now")
    with refused("conflict", "both sides"):
        orca.worktrees.merge("task")
    assert state_of(repo) == before
    orca.checkpoints.restore("task", resolved.id)
    write(task, version("x = 4"))
    orca.worktrees.merge("task")
    assert (repo / "text.txt").read_text() == version("x = 4")["text.txt"]


def test_a_restore_brings_back_no_conflict_whose_merge_was_taken_in(repo, task):
    start = orca.checkpoints.create("task")
    write(task, {"model.py": "theirs\n"})
    commit(repo, {"model.py": "ours\n"})
    orca.worktrees.merge("task", on_conflict="user")
    write(task, {"model.py": "both\n"})
    assert orca.worktrees.merge("task").committed
    git(task, "reset", "-q", "--hard", "main")
    orca.checkpoints.restore("task", start.id)
    assert orca.diff("task").files == []


def test_a_restore_spares_an_uncommitted_edit_that_a_merge_taken_in_lacks(repo, task):
    write(task, {"model.py": "theirs\n", "new.txt": "1"})
    write(repo, {"model.py": "ours\n"})
    orca.worktrees.merge("task", on_conflict="user")
    start = orca.checkpoints.list("task")[-1]
    write(task, {"model.py": "ours\n"})
    assert orca.worktrees.merge("task").committed
    commit(task, {"new.txt": "1", "model.py": "ours\n"})
    git(task, "merge", "-q", "--no-edit", "main")
    write(task, {"more.txt": "2"})
    orca.worktrees.merge("task")
    orca.checkpoints.restore("task", start.id)
    with refused("conflict", "both sides"):
        orca.worktrees.merge("task")
    assert (repo / "model.py").read_text() == "ours\n"


@pytest.mark.parametrize("renamer", ["target", "worktree"])
def test_a_conflict_in_a_renamed_file(repo, task, renamer):
    for side, folder in (("target", repo), ("worktree", task)):
        write(folder, {"text.txt": LINES.replace("line 5", side)})
        if side == renamer:
            (folder / "text.txt").rename(folder / "moved.txt")
    assert orca.worktrees.merge("task", on_conflict="user").conflicts == ["moved.txt"]
    write(task, {"moved.txt": LINES.replace("line 5", "both")})
    orca.worktrees.merge("task")
    assert files_of(repo) == files_of(task)
    assert not (repo / "text.txt").exists()


def test_an_ignored_file_in_the_way_is_not_handed_over(repo, task):
    write(repo, {".gitignore": ".env\n", ".env": "secret\n"})
    write(task, {".env": "theirs\n"})
    with refused("conflict", "in the way"):
        orca.worktrees.merge("task", on_conflict="user")
    assert (task / ".env").read_text() == "theirs\n"


@pytest.mark.parametrize("name", ["text.txt", "n.ipynb"])
def test_backing_out_with_git_brings_the_conflict_back(repo, task, name):
    def version(disputed, other):
        if name == "n.ipynb":
            return {name: notebook(other or "a", disputed, "z")}
        return {name: LINES.replace("line 2", disputed).replace("line 18", other or "line 18")}

    commit(task, version("x = 2", None))
    write(repo, version("x = 1", "mine"))
    before = state_of(repo)
    orca.worktrees.merge("task", on_conflict="user")
    git(task, "checkout", name)
    with refused("conflict", "both sides"):
        orca.worktrees.merge("task")
    assert state_of(repo) == before
    assert orca.worktrees.merge("task", on_conflict="user").conflicts == [name]
    write(task, version("x = 2", "mine"))
    orca.worktrees.merge("task")
    assert files_of(repo) == files_of(task)
