"""Paging, empty lists and each kind of failure, for each service."""

import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from jupyter_orca.api.errors import OrcaError
from tests.forge_kit.network import Answer
from tests.support import git

SERVICES = ["github", "gitlab", "bitbucket", "linear", "jira", "jira_dc"]
LOGIN_STEPS = {
    "github": "gh auth login --hostname github.test",
    "gitlab": "glab auth login --hostname gitlab.test",
    "bitbucket": "BITBUCKET_TOKEN",
    "linear": "LINEAR_API_KEY",
}


def failure(action, *arguments):
    with pytest.raises(OrcaError) as caught:
        action(*arguments)
    return caught.value


@pytest.fixture
def service(name, forges, services, repo):
    """The server, and the same three things for each: add an item, list all, get the 99th."""
    server = getattr(forges, name)
    if name == "jira_dc":
        forges.configure(jira={"url": server.url})
    if name in ("linear", "jira", "jira_dc"):
        add = server.add_issue

        def tracker():
            caller = (
                services(JIRA_API_TOKEN=forges.jira_dc.token) if name == "jira_dc" else services()
            )
            return caller.linear() if name == "linear" else caller.jira()
    else:
        hub = server.project(repo)
        project, add = services().project(git(repo, "remote", "get-url", "origin")), hub.add_issue

        def tracker():
            return services().issues(project)

    if name == "bitbucket":
        return SimpleNamespace(
            server=server,
            add=lambda title: hub.add_pull("main", title),
            titles=lambda: [pull.title for pull in services().forge(project).list_pulls()],
            absent=lambda: services().forge(project).get_pull(99),
        )
    return SimpleNamespace(
        server=server,
        add=add,
        titles=lambda: [ticket["title"] for ticket in tracker().search("", False, False)],
        absent=lambda: tracker().get("99" if name.startswith("git") else "ENG-99"),
    )


@pytest.mark.parametrize("name", SERVICES)
def test_pages_and_failures(name, forges, service):
    def counted(action):
        forges.requests.clear()
        return action(), len(forges.requests)

    assert service.titles() == []

    for title in "abc":
        service.add(title)
    service.server.page_size = 2
    assert counted(service.titles) == (["c", "b", "a"], 2)
    service.server.page_size = 100

    missing = failure(service.absent)
    assert missing.code == "not_found" and "99" in missing.message

    forges.fail(401)
    refused = failure(service.titles)
    assert refused.code == "unauthorized"
    assert LOGIN_STEPS.get(name, "JIRA_API_TOKEN") in refused.message

    forges.fail(503)
    assert counted(service.titles) == (["c", "b", "a"], 2)
    forges.fail(503, times=2)
    assert failure(service.titles).code == "unavailable"

    forges.fail(Answer(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}))
    assert "sign-in page" in failure(service.titles).message

    forges.configure(timeout="1")
    forges.fail("hang")
    assert failure(service.titles).code == "timeout"
    forges.configure(timeout="30")
    forges.calm()

    forges.fail(429, {"Retry-After": "1"})
    start = time.monotonic()
    assert counted(service.titles) == (["c", "b", "a"], 2)
    assert time.monotonic() - start >= 1

    forges.fail(429, {"Retry-After": "600"})
    for requests in (1, 0):
        limited, count = counted(lambda: failure(service.titles))
        assert (limited.code, count) == ("rate_limited", requests)
        assert "10 minutes" in limited.message


def spent(now):
    return {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(now + 1790)}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("github", lambda now: Answer(200, {"errors": [{"type": "RATE_LIMITED"}]}, spent(now))),
        ("github", lambda now: Answer(403, {"message": "API rate limit exceeded"}, spent(now))),
        ("gitlab", lambda now: Answer(429, b"", {"RateLimit-Reset": str(now + 1790)})),
        (
            "linear",
            lambda now: Answer(429, b"", {"X-RateLimit-Requests-Reset": f"{now + 1790}000"}),
        ),
        (
            "jira",
            lambda now: Answer(429, b"", {"Retry-After": formatdate(now + 1790, usegmt=True)}),
        ),
    ],
)
def test_each_way_of_saying_when_a_limit_ends(forges, service, answer):
    forges.fail(answer(int(time.time())))
    assert "30 minutes" in failure(service.titles).message


@pytest.mark.parametrize("name", ["github", "gitlab", "bitbucket"])
def test_a_missing_program_login_or_network(name, forges, services, repo, tmp_path):
    hub = getattr(forges, name).project(repo)
    project = services().project(hub.url)
    forges.configure(hosts={project.host: name})

    def opening(**env):
        forge = services(**env).forge(project)
        return failure(lambda: forge.open_pull(branch="main", base="main", title="T", body=""))

    empty = {"GH_CONFIG_DIR": str(tmp_path / "gh"), "GLAB_CONFIG_DIR": str(tmp_path / "glab")}
    logged_out = opening(**empty, BITBUCKET_TOKEN="")
    assert LOGIN_STEPS[name] in logged_out.message
    assert logged_out.code == "unauthorized"
    # Nothing was sent, so this is no write that may have happened.
    with forges.closed_proxy() as proxy:
        assert opening(HTTPS_PROXY=proxy).code == "unreachable"
    if name != "bitbucket":
        assert "conda install" in opening(PATH=str(tmp_path)).message
    assert not hub.pulls
