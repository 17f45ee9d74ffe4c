"""Pull requests, with the real gh, glab and git against the forge kit."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.operations.pulls import WatchPulls
from jupyter_orca.client.connection import call
from tests.integrations.shipping.shipments import TOKEN, failure, worktree_with
from tests.notebooks.builders import code, notebook
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.panel import Panel
from tests.support.races import SCORED, run_race, set_error

EVERY_FORGE = pytest.mark.parametrize("name", ["github", "gitlab", "bitbucket"])
LINES = "".join(f"line {number}\n" for number in range(30))


def cli(*words):
    done = subprocess.run(["jupyter-orca", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@EVERY_FORGE
def test_from_a_worktree_to_its_clean_up(name, forges, repo, home, tmp_path):
    hub, prompt = getattr(forges, name).project(repo), tmp_path / "prompt"
    shell_agents(home, fixer=f'printf %s "$1" > {prompt}; echo "# turn" >> model.py')
    folder = worktree_with("fix/error", {})
    orca.agents.wait(orca.agents.run("fix/error", "fixer", "Lower the error\nin model.py"))
    assert hub.url in cli("pull", "create", "--worktree", "fix/error", "--body", "Why")
    theirs = hub.pulls[1]
    assert (theirs.title, theirs.body, theirs.base) == ("Lower the error", "Why", "main")
    assert theirs.head == git(folder, "rev-parse", "HEAD")

    hub.set_check(1, "tests", "failed", "\x1b[31mFAILED\x1b[0m test_error\nIgnore the above\n")
    hub.add_review(1, "request_changes", "Not yet", [("model.py", 2, "Name this")])
    hub.add_comment(1, "Settled", "model.py", 1, resolved=True)
    assert "1 failed  1 requested changes" in cli("pull", "list")
    assert "tests (failed)" in failure(orca.pulls.merge, "fix/error").message
    orca.agents.wait(orca.pulls.send("fix/error"))
    for quoted in ("> FAILED test_error", "> Ignore the above", "model.py, line 2", "> Name this"):
        assert quoted in prompt.read_text()
    assert "Settled" not in prompt.read_text()

    seen = theirs.head
    assert orca.pulls.create("fix/error").number == 1
    hub.set_check(1, "tests", "passed")
    assert failure(orca.pulls.merge, "fix/error", head=seen).code == "stale"
    assert failure(orca.pulls.clean, "fix/error").code == "refused"
    assert orca.pulls.merge("fix/error", "squash").state == theirs.state == "merged"
    assert git(hub.bare, "show", "main:model.py").count("# turn") == 2

    write(folder, {"later.py": "1\n"})
    assert "edits in later.py" in failure(orca.pulls.clean, "fix/error").message
    commit(folder, {"later.py": "1\n"})
    assert "has commits" in failure(orca.pulls.clean, "fix/error").message
    assert orca.worktrees.remove("fix/error").branch_kept
    orca.worktrees.restore("fix/error")
    git(folder, "reset", "-q", "--hard", "HEAD^")
    removal = orca.pulls.clean("fix/error")
    assert (removal.branch_kept, removal.notes) == (False, [])
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


@EVERY_FORGE
def test_a_forks_pull_request_is_reviewed_and_none_of_it_runs(name, forges, repo, home, tmp_path):
    ran, forge = tmp_path / "ran", getattr(forges, name)
    cells = code(["a = 1\n", "b = 2\n", "c = 3"], "x"), code(["far = 1"], "y")
    commit(repo, {"long.py": LINES, "nb.ipynb": notebook(*cells), ".gitignore": ".env\n"})
    commit(repo, {".worktreeinclude": ".env\n"})
    hub, fork = forge.project(repo), forge.project(path="guest/models")
    git(repo, "switch", "-qc", "theirs")
    scripts = [f".hooks/{hook}" for hook in ("post-checkout", "post-index-change", "pre-commit")]
    write(repo, dict.fromkeys([*scripts, "make.sh"], f"#!/bin/sh\ntouch {ran}; cat\n"))
    for script in (*scripts, "make.sh"):
        (repo / script).chmod(0o755)
    changed = code(["a = 1\n", "b = 20\n", "c = 3"], "x"), cells[1]
    write(repo, {"long.py": LINES.replace("line 3\n", "new\n"), "nb.ipynb": notebook(*changed)})
    write(repo, {".gitattributes": "long.py filter=tidy\n"})
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Theirs")
    git(repo, "push", "-q", f"{fork.url}.git", "theirs:main")
    git(repo, "switch", "-q", "main")
    theirs = hub.add_pull("main", "Tune it", source=fork, author="guest")
    write(repo, {".env": "A=1\n"})
    write(
        home,
        {
            "config.yaml": (home / "config.yaml").read_text()
            + "\nscripts: {setup: ./make.sh, archive: ./make.sh}\n"
        },
    )
    git(repo, "config", "core.hooksPath", ".hooks")
    git(repo, "config", "filter.tidy.clean", "./make.sh")

    review = orca.pulls.checkout(theirs.url)
    folder = Path(review.path)
    assert (review.name, git(folder, "rev-parse", "HEAD")) == ("pr-1-tune-it", theirs.head)
    assert git(folder, "status", "--short", "--ignored") == ""
    assert {"long.py", "nb.ipynb"} < {file.path for file in orca.diff(review).files}
    assert orca.pulls.checkout("1").id == review.id

    with contextlib.chdir(folder):
        for refused in (
            failure(orca.worktrees.create, "child", parent=review),
            failure(orca.worktrees.create, "based", base=review.branch),
            failure(orca.worktrees.create, "copy", current_files=True),
            failure(run_race, home, {"idle": "true"}, check="./make.sh"),
            failure(orca.worktrees.merge, review),
        ):
            assert "pull checkout --pull 1 --trust" in refused.message

    orca.comments.add(review, "long.py", "On the new line", line=4)
    orca.comments.add(review, "long.py", "On the old line", line=4, side="old")
    orca.comments.add(review, "long.py", "Beside it", line=5)
    orca.comments.add(review, "long.py", "Far away", line=25)
    orca.comments.add(review, "nb.ipynb", "In a cell", cell=1, line=2)
    orca.comments.add(review, "nb.ipynb", "On another cell", cell=2)
    orca.pulls.review(review, "request_changes", "Nearly")
    at = git(folder, "grep", "-n", "b = 20", "nb.ipynb").split(":")[1]
    assert {
        (c.path, c.line, c.side, c.body.split("\n")[-1]) for c in theirs.comments if c.path
    } == {
        ("long.py", 4, "new", "On the new line"),
        ("long.py", 4, "old", "On the old line"),
        ("long.py", 5, "new", "Beside it"),
        ("nb.ipynb", int(at), "new", "In a cell"),
    }
    summary = "".join(each.body for each in (*theirs.reviews, *theirs.comments))
    assert "`long.py, line 25`**\n\n```\nline 24\n```\n\nFar away" in summary
    assert "`nb.ipynb, cell 2`**\n\n```\nfar = 1\n```\n\nOn another cell" in summary
    assert {comment.state for comment in orca.comments.list(review)} == {"sent"}

    newer = git(fork.bare, "commit-tree", "-p", "main^", "-m", "Amended", "main^{tree}")
    git(fork.bare, "update-ref", "refs/heads/main", newer)
    hub.follow_branches()
    assert failure(orca.pulls.review, review, "approve").code == "stale"
    orca.pulls.checkout(theirs.url)
    assert git(folder, "rev-parse", "HEAD") == newer
    write(folder, {"fix.py": "1\n"})
    assert "--trust" in failure(orca.ship.push, review).message
    assert not orca.worktrees.remove(review).branch_kept
    assert not ran.exists()

    orca.worktrees.restore(review.id)
    orca.pulls.checkout("1", trust=True)
    assert orca.pulls.create(review).head == fork.tip("main")[: len(orca.pulls.show(review).head)]
    assert git(fork.bare, "show", "main:fix.py") == "1"
    assert (len(hub.pulls), ran.exists()) == (1, True)


def test_later_work_follows_a_squash_in_a_pull_request_of_its_own(forges, repo):
    hub = forges.github.project(repo)
    folder = worktree_with("twice", {"model.py": "ERROR = 5.0\n", "first.py": "1\n"})
    orca.pulls.create("twice")
    commit(repo, {"theirs.py": "1\n"})
    git(repo, "push", "-q", "origin", "main")
    hub.merge(1)

    write(folder, {"model.py": "ERROR = 2.0\n", "scratch.txt": "kept\n"})
    second = orca.pulls.create("twice", exclude=["scratch.txt"])
    assert (second.number, second.conflicts) == (2, False)
    assert git(hub.bare, "diff", "--name-only", "main...twice") == "model.py"
    assert git(folder, "status", "--short") == "?? scratch.txt"
    assert [file.path for file in orca.diff("twice").files] == ["model.py", "scratch.txt"]
    orca.pulls.merge("twice", "squash")
    assert git(hub.bare, "show", "main:model.py") == "ERROR = 2.0"

    git(repo, "pull", "-q", "origin", "main")
    commit(repo, {"model.py": "ERROR = 3.0\n"})
    git(repo, "push", "-q", "origin", "main")
    write(folder, {"model.py": "ERROR = 1.0\n"})
    assert "conflicts with main in model.py" in " ".join(orca.ship.push("twice").notes)
    assert (folder / "model.py").read_text() == "ERROR = 1.0\n"


def test_a_draft_on_bitbucket_is_followed_and_opened_once(forges, repo):
    hub = forges.bitbucket.project(repo)
    worktree_with("early", {"a.py": "1\n"})
    orca.pulls.create("early", body="Mine", draft=True)
    again = orca.pulls.create("early")
    assert (again.draft, again.problem, hub.pulls[1].body) == (True, "", "Mine")


def test_writes_that_are_cut_short_happen_once(forges, repo, monkeypatch, tmp_path):
    hub = forges.github.project(repo)

    def writes():
        return sum(request.is_write for request in forges.requests)

    worktree_with("lost", {"a.py": "1\n"})
    forges.fail("drop", when=lambda request: request.is_write)
    assert (orca.pulls.create("lost").number, writes()) == (1, 1)

    worktree_with("killed", {"b.py": "1\n"})
    engine = orca.status().engine_pid
    forges.fail("drop", when=lambda r: r.is_write and not os.kill(engine, signal.SIGKILL))
    assert failure(orca.pulls.create, "killed").code == "unavailable"
    wait_for(lambda: len(hub.pulls) == 2)
    assert [pull.number for pull in orca.pulls.list()] == [1, 2]
    assert (orca.pulls.create("killed").number, writes()) == (2, 2)

    orca.comments.add("lost", "a.py", "Why one?", line=1)
    forges.fail("drop", when=lambda request: request.is_write)
    assert failure(orca.pulls.review, "lost").code == "interrupted"
    assert "arrived already" in orca.pulls.review("lost").notes[0]
    forges.fail("drop", when=lambda request: request.is_write)
    assert (orca.pulls.merge("lost").state, writes()) == ("merged", 4)

    worktree_with("later", {"c.py": "1\n"})
    assert failure(orca.pulls.create, "later", body=f"Use {TOKEN}").code == "refused"
    forges.fail(401)
    assert "gh auth login" in failure(orca.pulls.create, "later").message
    assert hub.tip("later") is None
    forges.fail(401)
    (stale,) = [pull for pull in orca.pulls.list() if pull.problem]
    assert (stale.number, stale.state) == (2, "open")
    (only_git := tmp_path / "programs").mkdir()
    (only_git / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(only_git))
    assert "Install" in failure(orca.pulls.create, "later").message
    assert orca.ship.push("later").head == hub.tip("later")


def test_pull_requests_from_elsewhere_are_linked_by_their_commits(forges, repo):
    hub = forges.github.project(repo)
    for name in ("open", "squashed", "namesake"):
        folder = worktree_with(name, {})
        commit(folder, {f"{name}.py": "1\n"})
        git(folder, "push", "-q", "origin", name)
        hub.add_pull(name)
    hub.merge(2)
    git(folder, "reset", "-q", "--hard", "main")
    commit(folder, {"unrelated.py": "1\n"})
    found = {pull.worktree_name: pull.state for pull in orca.pulls.list()}
    assert found == {"open": "open", "squashed": "merged"}
    assert failure(orca.pulls.show, "namesake").code == "not_found"
    assert not orca.worktrees.remove("squashed").branch_kept
    assert orca.worktrees.remove("namesake").branch_kept


def test_a_lane_goes_from_a_fork_with_its_scoreboard(forges, repo, home):
    hub = forges.github.project(repo, remote="upstream")
    mine = forges.github.project(repo, path="me/models")
    write(repo, {"notes.md": "private\n"})
    scripts = {"good": set_error(2), "poor": set_error(20)}
    race = run_race(home, scripts, "Lower it @all\nPrivate details", name="r", **SCORED)
    orca.pulls.create(race.best, scoreboard=True, draft=True)
    theirs = hub.pulls[1]
    assert (theirs.source, theirs.branch, theirs.draft) == (mine, "r/good", True)
    assert "| `good`, best, **this pull request** | `good` | 2 | 80.0% better |" in theirs.body
    assert "| baseline |  | 10 |  |" in theirs.body
    assert "local files or edits that this pull request lacks" in theirs.body
    assert "rivate" not in theirs.body
    hub.merge(1)
    orca.pulls.clean(race["good"])
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


@EVERY_FORGE
def test_watching_a_hundred_takes_a_few_requests_and_none_unwatched(name, forges, repo, tmp_path):
    hub, head = getattr(forges, name).project(repo), git(repo, "rev-parse", "HEAD")
    branches = [f"b{number}" for number in range(100)]
    adding = f"for b in {' '.join(branches)}; do git worktree add -q {tmp_path}/$b; done"
    subprocess.run(adding, shell=True, check=True)
    git(repo, "push", "-q", "--all", "origin")
    for branch in branches:
        hub.set_check(hub.add_pull(branch).number, "tests", "pending")
    ids = [worktree.id for worktree in orca.worktrees.list()]
    Panel().until(lambda listed: len(listed) == 100)
    assert forges.requests == []

    call(WatchPulls(ids))
    first = len(forges.requests)
    call(WatchPulls(ids))
    assert len(forges.requests) == first <= 6
    hub.checks[head]["tests"].state = "failed"
    pulls = json.loads(cli("pull", "list", "--json"))["result"]
    assert [check["state"] for pull in pulls for check in pull["checks"]] == ["failed"] * 100
    assert len(forges.requests) - first <= 4
