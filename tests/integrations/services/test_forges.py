"""One life of a pull request on each forge, with the real gh, glab and git."""

import pytest

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.integrations.services.forge import LineComment
from tests.support import commit, git

pytestmark = pytest.mark.parametrize("name", ["github", "gitlab", "bitbucket"])
LOG = "2026-01-02T03:04:05.678Z \x1b[31mFAILED\x1b[0m test_é\r\n10%\r100%\n"


def failure(action):
    with pytest.raises(OrcaError) as caught:
        action()
    return caught.value


@pytest.fixture
def hub(name, forges, repo):
    hub = getattr(forges, name).project(repo)
    git(repo, "switch", "-qc", "fix/a&b")
    commit(repo, {"model.py": "ERROR = 10.0\nRATE = 2\n"})
    git(repo, "push", "-q", "origin", "HEAD")
    return hub


@pytest.fixture
def forge(hub, services):
    return services().forge(services().project(f"git@{hub.forge.host}:{hub.path}.git"))


def test_from_opening_to_merge(forges, hub, forge, repo):
    head, wanted = git(repo, "rev-parse", "HEAD"), {"branch": "fix/a&b", "base": "main"}
    assert forge.conventions().merge_methods[0] == "squash"
    pull = forge.open_pull(**wanted, title="@file `é` :id {owner}", body="Why\n/merge")
    assert (pull.number, pull.url, pull.state, pull.fork) == (1, hub.pulls[1].url, "open", None)
    assert hub.pulls[1].title == "@file `é` :id {owner}"
    assert "already" in failure(lambda: forge.open_pull(**wanted, title="Again", body="")).message
    assert [each.number for each in forge.list_pulls(branch="fix/a&b", state=None)] == [1]
    assert [each.number for each in forge.list_pulls("file")] == [1]
    assert git(repo, "ls-remote", "origin", pull.ref).startswith(pull.head)

    hub.forge.page_size = 2
    hub.set_check(1, "lint", "passed")
    hub.set_check(1, "docs", "pending")
    hub.set_check(1, "tests", "failed", LOG)
    hub.set_check(1, "other", "failed", "Too slow", external=True)
    hub.add_review(
        1, "request_changes", "Not yet", [("model.py", 2, f"Why {n}?") for n in range(3)]
    )
    hub.add_comment(1, "Settled", "model.py", 1, resolved=True)
    (status,) = forge.statuses([1, 99]).values()
    checks = {check.name.split()[-1]: check for check in status.checks}
    states = {name: check.state for name, check in checks.items()}
    assert states == {"lint": "passed", "docs": "pending", "tests": "failed", "other": "failed"}
    assert [(r.author, r.verdict) for r in status.reviews] == [("reviewer", "request_changes")]
    assert forge.check_log(checks["tests"].id) == "FAILED test_é\n100%"
    assert "Too slow" in forge.check_log(checks["other"].id)
    assert [(c.body, c.path, c.line, c.resolved) for c in forge.review_comments(1)] == [
        ("Not yet", None, None, False),
        *[(f"Why {n}?", "model.py", 2, False) for n in range(3)],
        ("Settled", "model.py", 1, True),
    ]

    hub.pulls[1].author = "colleague"
    added = LineComment(path="model.py", line=2, body="Added")
    unchanged = LineComment(path="model.py", line=1, old_line=1, body="Unchanged")
    forge.submit_review(1, head, "approve", "Fine", [added, unchanged])
    forge.submit_review(1, head, "request_changes", "", [])
    mine = [each for each in hub.pulls[1].reviews + hub.pulls[1].comments if each.author == "me"]
    assert [each.verdict for each in mine[:2]] == ["approve", "request_changes"]
    assert {each.body for each in mine} >= {"Fine", "Added", "Unchanged"}

    newer = commit(repo, {"model.py": "ERROR = 1.0\n"})
    git(repo, "push", "-q", "origin", "HEAD")
    assert failure(lambda: forge.merge(1, head, "squash")).code == "stale"
    merged = forge.merge(1, newer, "squash")
    assert merged.state == forge.get_pull(1).state == "merged"
    assert hub.tip("main").startswith(merged.merge_commit)
    assert git(hub.bare, "show", "main:model.py") == "ERROR = 1.0"
    assert hub.tip("fix/a&b") == newer


def test_a_write_that_may_have_happened_is_not_repeated(forges, hub, forge, repo):
    fork = hub.forge.project(path="me/models")
    git(repo, "push", "-q", f"{fork.url}.git", "HEAD")

    def opening():
        return forge.open_pull(branch="fix/a&b", base="main", title="T", body="", fork="me/models")

    for trouble in (502, "drop"):
        forges.requests.clear()
        forges.fail(trouble, when=lambda request: request.is_write)
        assert failure(opening).code == "interrupted"
        assert sum(request.is_write for request in forges.requests) == 1
    (pull,) = forge.list_pulls(branch="fix/a&b")
    assert pull.fork == "me/models"

    # A rate limit says that nothing was done.
    forges.fail(429, {"Retry-After": "0"}, when=lambda request: request.is_write)
    assert forge.merge(pull.number, pull.head, "merge").state == "merged"


def test_a_hundred_statuses_take_a_few_requests(name, forges, hub, forge):
    for number in range(1, 101):
        tip = git(hub.bare, "commit-tree", "-p", "main", "-m", str(number), "main^{tree}")
        (hub.bare / f"refs/heads/b{number}").write_text(f"{tip}\n")
        hub.add_pull(f"b{number}")
        hub.set_check(number, "tests", "passed" if number % 2 else "failed")
    statuses = forge.statuses(range(1, 101))
    assert {n: [check.state for check in status.checks] for n, status in statuses.items()} == {
        number: ["passed" if number % 2 else "failed"] for number in range(1, 101)
    }
    assert len(forges.requests) == {"github": 2, "gitlab": 3, "bitbucket": 6}[name]
