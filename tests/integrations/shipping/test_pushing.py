"""Committing and pushing a worktree, to a bare repository."""

import subprocess

import jupyter_orca as orca
from tests.integrations.shipping.shipments import (
    TOKEN,
    add_origin,
    confirmation_in,
    everything_in,
    exposures,
    failure,
    worktree_with,
)
from tests.notebooks.builders import cells_of, code, notebook
from tests.support import commit, git, shell_agents, write
from tests.support.races import hook


def test_staging_and_committing_with_hooks_signing_and_a_drafted_message(repo, home, tmp_path):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    for setting in (("gpg.format", "ssh"), ("user.signingKey", key), ("commit.gpgSign", "true")):
        git(repo, "config", *map(str, setting))
    folder = worktree_with("task", {"a.py": "A = 1\n", "-b é.py": "B = 1\n", "docs/c.md": "C\n"})
    assert [file.path for file in orca.ship.stage("task", ["a.py", "docs/"])] == [
        "a.py",
        "docs/c.md",
    ]
    assert [file.path for file in orca.ship.stage("task", "docs", unstage=True)] == ["a.py"]
    write(folder, {"a.py": "A = 2\n"})
    assert failure(orca.ship.commit, "task", exclude="b.py").code == "not_found"

    refusing = hook(repo, "pre-commit", "echo Lint failed; exit 1")
    before = git(folder, "status", "--short")
    assert "Lint failed" in failure(orca.ship.commit, "task").message
    assert git(folder, "status", "--short") == before
    refusing.unlink()
    hook(repo, "commit-msg", 'echo "\nHooked: yes" >> "$1"')
    orca.ship.commit("task", "--amend $(x)", staged=True)
    assert git(folder, "show", "HEAD:a.py") == "A = 1"
    assert git(folder, "log", "-1", "--format=%B") == "--amend $(x)\n\nHooked: yes"
    assert "SSH SIGNATURE" in git(folder, "cat-file", "commit", "HEAD")

    seen = tmp_path / "prompt"
    shell_agents(
        home, writer=f'printf %s "$1" > {seen}; touch litter; echo "Raise A"', mute="false"
    )
    write(folder, {".env": "KEY=hunter2hunter2\n"})
    assert orca.ship.draft("task", "writer").text == "Raise A"
    assert "+A = 2" in seen.read_text()
    assert "hunter2" not in seen.read_text()
    assert "write the message yourself" in failure(orca.ship.draft, "task", "mute").message
    write(repo, {"orca.yaml": "project: {default_agent: writer}\n"})
    made = orca.ship.commit("task", draft_message=True)
    assert [file.path for file in made.files] == ["-b é.py", "a.py", "docs/c.md"]
    assert git(folder, "log", "-1", "--format=%s").startswith("Raise A")
    assert git(folder, "status", "--short") == "?? .env"
    assert "git remote add" in failure(orca.ship.push, "task").message


def test_what_is_uncommitted_is_cleaned_or_left_out(repo, monkeypatch):
    public = code("load()", "a", printed="public")
    commit(repo, {".gitignore": "keys.ini\n.streamlit\n", ".worktreeinclude": "keys.ini\n"})
    write(repo, {"app/.streamlit/secrets.toml": 'password = "c0rrect-h0rse"\n'})
    commit(repo, {"nb.ipynb": notebook(public)})
    write(repo, {"keys.ini": "\ufeff[db]\r\npassword = 'Tr0ub4dor&3'\r\n"})
    monkeypatch.setenv("WAREHOUSE_TOKEN", "wh-93hf93hf93")
    bare = add_origin(repo)
    executed = notebook(public, code("df.head()", "b", printed="patient 17"))
    folder = worktree_with(
        "task",
        {
            "model.py": "ERROR = 1\n",
            "nb.ipynb": executed,
            "db.py": "connect('Tr0ub4dor&3')\n",
            "env.py": "T = 'wh-93hf93hf93'\n",
            "app.py": "connect('c0rrect-h0rse')\n",
            "ci.py": f"T = '{TOKEN}'\n",
            "big.bin": b"x" * 11_000_000,
        },
    )
    preview = orca.ship.preview("task")
    assert exposures(preview) == {
        ("outputs", "nb.ipynb", "cleaned"),
        ("large", "big.bin", "left_out"),
        *(("secret", path, "left_out") for path in ("db.py", "env.py", "app.py", "ci.py")),
    }
    assert "password from keys.ini" in repr(preview)
    error = failure(orca.ship.push, "task")
    assert confirmation_in(error) == preview.confirmation
    assert git(bare, "branch", "--list", "task") == ""

    write(folder, {"late.py": "not shown\n"})
    assert failure(orca.ship.push, "task", confirm=preview.confirmation).code == "stale"
    orca.ship.push("task", exclude="late.py", confirm=preview.confirmation)
    for private in ("Tr0ub4dor", "wh-93hf", TOKEN, "patient 17", "not shown", "big.bin"):
        assert private not in everything_in(bare) + repr(preview).replace("big.bin", "")
    pushed = cells_of(git(bare, "show", "task:nb.ipynb"))
    assert [len(cell["outputs"]) for cell in pushed] == [1, 0]
    assert (folder / "nb.ipynb").read_bytes() == executed

    # What was agreed to isn't asked again, and what is included is asked once more.
    assert [file.path for file in orca.ship.push("task").files] == ["late.py"]
    error = failure(orca.ship.push, "task", include=["nb.ipynb", "big.bin"])
    orca.ship.push("task", include=["nb.ipynb", "big.bin"], confirm=confirmation_in(error))
    assert "patient 17" in git(bare, "show", "task:nb.ipynb")
    assert git(bare, "cat-file", "-s", "task:big.bin") == "11000000"
    assert orca.ship.preview("task").files == []


def test_every_commit_is_looked_at_and_a_squash_cleans_them(repo):
    commit(repo, {".gitignore": ".env\ndata\n", ".worktreeinclude": ".env\n"})
    write(repo, {".env": "DEBUG=1\n", "data/rows.csv": "patient 17\n"})
    bare = add_origin(repo)
    folder = worktree_with("task", {}, data={"data": "copy"})
    git(folder, "add", "--force", ".env", "data")
    write(folder, {"nb.ipynb": notebook(code("x", "a", printed="patient 18"))})
    write(folder, {"big.bin": b"x" * 11_000_000})
    git(folder, "add", ".")
    git(folder, "commit", "-qm", f"Use {TOKEN}")
    leak = git(folder, "rev-parse", "HEAD")
    git(folder, "rm", "-qr", "--cached", ".env", "data")
    git(folder, "rm", "-q", "big.bin")
    git(folder, "commit", "-qm", "Tidy")
    commit(folder, {"nb.ipynb": notebook(code("x", "a"))})
    git(folder, "tag", "-am", "Private", "v1")
    git(folder, "config", "push.followTags", "true")

    preview = orca.ship.preview("task")
    found = [("secret", ".env"), ("secret", None), ("data", "data/rows.csv"), ("large", "big.bin")]
    assert exposures(preview) == {
        (*each, "published") for each in [*found, ("outputs", "nb.ipynb")]
    }
    assert {commit for each in preview.exposures for commit in each.commits} == {leak}
    assert "--squash" in failure(orca.ship.push, "task").message

    orca.ship.push("task", "One commit", squash=True)
    assert git(bare, "log", "--format=%s", "main..task") == "One commit"
    assert git(bare, "diff", "--name-only", "main", "task") == "nb.ipynb"
    assert "patient" not in everything_in(bare)
    assert leak not in everything_in(bare)
    assert git(folder, "status", "--short") == ""
    assert leak in git(repo, "log", "--format=%H", "--glob=refs/orca")

    write(folder, {"more.py": "1\n"})
    hook(repo, "pre-commit", f"echo {TOKEN} > made.txt; git add made.txt")
    assert "made.txt" in failure(orca.ship.push, "task").message
    assert TOKEN not in everything_in(bare)
    assert git(bare, "tag") == ""


def test_a_push_that_meets_resistance(repo, monkeypatch):
    bare = add_origin(repo)
    commit(repo, {"draft.md": "Mine\n"}, "Not pushed yet")
    folder = worktree_with("task", {"a.py": "1\n"})
    error = failure(orca.ship.push, "task")
    assert "1 commit of main that you haven't pushed: “Not pushed yet”" in error.message
    orca.ship.push("task", confirm=confirmation_in(error))
    assert git(folder, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/task"
    assert "straight to main" in failure(orca.ship.push, "task", branch="main").message

    def move_remote(message):
        new = git(bare, "commit-tree", "-p", "task", "-m", message, "task^{tree}")
        git(bare, "update-ref", "refs/heads/task", new)
        return new

    move_remote("A colleague's")
    write(folder, {"a.py": "2\n"})
    error = failure(orca.ship.push, "task")
    assert (error.code, "git pull --no-rebase origin task" in error.message) == ("conflict", True)
    seen = confirmation_in(failure(orca.ship.push, "task", force=True))
    theirs = move_remote("Another")
    assert failure(orca.ship.push, "task", force=True, confirm=seen).code == "stale"
    assert git(bare, "rev-parse", "task") == theirs
    seen = orca.ship.preview("task", force=True).confirmation
    assert orca.ship.push("task", force=True, confirm=seen).head == git(bare, "rev-parse", "task")

    write(folder, {"a.py": "3\n"})
    declining = bare / "hooks/pre-receive"
    hook(repo, "pre-receive", "echo Branch is protected; exit 1").rename(declining)
    error = failure(orca.ship.push, "task")
    assert "is committed on task" in error.message
    assert "Branch is protected" in error.message
    declining.unlink()
    hook(repo, "pre-push", "echo Tests failed >&2; exit 1")
    assert "Tests failed" in failure(orca.ship.push, "task").message

    bare.rename(bare.with_name("away"))
    write(folder, {"a.py": "4\n"})
    assert failure(orca.ship.push, "task").code == "unreachable"
    assert "can't be reached" in orca.ship.preview("task").notes[0]
    assert orca.ship.commit("task").commit == git(folder, "rev-parse", "HEAD")
    monkeypatch.setenv("ORCA_AGENT_ID", "agent_1")
    assert failure(orca.ship.push, "task").code == "forbidden"
