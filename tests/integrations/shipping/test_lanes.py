"""A lane's change is shipped without the user's uncommitted work that it began with."""

import random
import subprocess

import jupyter_orca as orca
from tests.integrations.shipping.shipments import (
    add_origin,
    confirmation_in,
    everything_in,
    exposures,
    failure,
    worktree_with,
)
from tests.notebooks.builders import code, notebook, sources
from tests.support import commit, git, write
from tests.support.races import SCORED, hook, run_race, set_error, state_of

LINES = "".join(f"line {number}\n" for number in range(20))


def test_a_lane_is_replayed_onto_the_users_commit(repo, home):
    cells = code("one", "a"), code("two", "b")
    start = commit(repo, {"long.py": LINES, "gone.py": "old\n", "nb.ipynb": notebook(*cells)})
    bare = add_origin(repo)
    (repo / "gone.py").unlink()
    write(
        repo,
        {
            "long.py": LINES.replace("line 1\n", "private edit\n"),
            "nb.ipynb": notebook(*cells, code("private cell", "c", printed="private output")),
            "notes.md": "private notes\n",
            "helper.py": "private helper\n",
            "moved.txt": "private and moved\n" * 5,
        },
    )
    edit = "sed -e 's/line 18/by the agent/' -e 's/\"one\"/\"uno\"/' $f > tmp; mv tmp $f"
    script = f"""{set_error(2)}; for f in long.py nb.ipynb; do {edit}; done; echo more >> helper.py
        mv moved.txt there.txt; echo x >> there.txt; git add -A; git commit -qm 'By the agent'"""
    race = run_race(home, script, name="tune", **SCORED)
    commit(repo, {"later.py": "private and later\n"})
    before = state_of(repo)
    hook(repo, "pre-commit", "echo '# formatted' >> model.py; git add model.py")

    preview = orca.ship.preview(race["a"])
    assert exposures(preview) == {
        *(("own", path, "left_out") for path in ("helper.py", "there.txt")),
        *(("own", path, "cleaned") for path in ("gone.py", "long.py", "nb.ipynb", "notes.md")),
    }
    shipped = orca.ship.push(race["a"], confirm=preview.confirmation)
    assert shipped.branch == "tune/a"
    assert git(bare, "log", "--format=%P %s", "main..tune/a") == f"{start} Lower the error"
    assert git(bare, "show", "tune/a:long.py") + "\n" == LINES.replace("line 18", "by the agent")
    assert sources(git(bare, "show", "tune/a:nb.ipynb")) == ["uno", "two"]
    assert git(bare, "show", "tune/a:model.py") == "ERROR = 2\n# formatted"
    assert orca.ship.push(race["a"]).commit is None
    git(repo, "push", "-q", "origin", "refs/heads/tune/*:refs/heads/copy/*")
    assert "private" not in everything_in(bare)
    assert "jupyter-orca@" not in everything_in(bare)
    assert state_of(repo) == before
    assert len(git(repo, "worktree", "list").splitlines()) == 2

    child = worktree_with("child", {"x.py": "1\n"}, base=git(race["a"].path, "rev-parse", "HEAD"))
    assert "private snapshot" in failure(orca.ship.push, str(child)).message
    orca.worktrees.remove("child")

    # From the trash too, and as a further commit.
    race.discard()
    error = failure(orca.ship.push, "tune/a", include="helper.py")
    orca.ship.push("tune/a", "Add the helper", include="helper.py", confirm=confirmation_in(error))
    assert git(bare, "rev-parse", "tune/a^") == shipped.head
    assert git(bare, "diff", "--name-only", "tune/a^", "tune/a") == "helper.py\nmodel.py"


def test_filtered_files_are_shipped_and_edits_hidden_from_git_are_not(repo, home):
    git(repo, "config", "filter.strip.clean", "sed /^output/d")
    commit(repo, {".gitattributes": "*.nb filter=strip\n"})
    commit(repo, {"a.nb": "one\noutput private\n", "local.cfg": LINES, "other.cfg": "a\n"})
    git(repo, "update-index", "--skip-worktree", "local.cfg", "other.cfg")
    write(repo, {"local.cfg": f"private\n{LINES}", "other.cfg": "private\n"})
    bare, script = add_origin(repo), "echo two >> a.nb; echo agent >> local.cfg"
    race = run_race(home, script, name="r")
    folder = worktree_with("task", {}, current_files=True)
    subprocess.run(script, shell=True, cwd=folder, check=True)
    orca.ship.push("task")
    orca.ship.push("r/a")
    race.discard()
    assert orca.ship.preview("r/a").files == []
    for branch in ("task", "r/a"):
        assert git(bare, "show", f"{branch}:a.nb") == "one\ntwo"
        assert git(bare, "show", f"{branch}:local.cfg") == f"{LINES}agent"
    assert "private" not in everything_in(bare)


def test_no_mix_of_edits_and_commits_publishes_the_users_own(repo):
    chance, names = random.Random(8), [f"f{number}.txt" for number in range(40)]
    commit(repo, {name: f"{name}\n{LINES}" for name in names[:30]})
    bare = add_origin(repo)

    def edit(folder, name, word):
        lines = (folder / name).read_text().split("\n") if (folder / name).exists() else [name]
        at = chance.randrange(len(lines))
        lines[at:at] = [f"{word} {name}"]
        write(folder, {name: "\n".join(lines)})

    for name in chance.sample(names, 25):
        edit(repo, name, "private")
    folder = worktree_with("task", {}, current_files=True)
    edited = chance.sample(names, 25)
    for name in edited:
        edit(folder, name, "agent")
    git(folder, "add", "--", *edited[:12])
    git(folder, "commit", "-qm", "By the agent")
    mixed = {name for name in edited[:12] if "private" in (folder / name).read_text()}
    found = exposures(orca.ship.preview("task"))
    assert {path for _, path, treatment in found if treatment == "published"} == mixed != set()

    files = {path.name: path.read_text() for path in folder.glob("*.txt")}
    preview = orca.ship.preview("task", squash=True)
    orca.ship.push("task", squash=True, confirm=preview.confirmation)
    assert "private" not in everything_in(bare)
    held = {path for _, path, treatment in exposures(preview) if treatment == "left_out"}
    assert (
        set(git(bare, "grep", "-l", "agent", "task").replace("task:", "").split())
        == {*edited} - held
    )
    assert {path.name: path.read_text() for path in folder.glob("*.txt")} == files
    assert orca.ship.preview("task").files == []
