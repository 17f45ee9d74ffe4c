"""Where tokens come from, and where they never go."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.integrations.services.forge import Project
from jupyter_orca.integrations.services.links import parse_link, parse_remote
from tests.forge_kit.network import Answer
from tests.support import write

KEYRING = """\
from keyring.backend import KeyringBackend

class Keyring(KeyringBackend):
    priority, set_password = 1, None

    def get_password(self, service, name):
        return {("jupyter-orca", "linear"): "lin_api_kit"}.get((service, name))
"""


def test_a_token_comes_from_the_keyring_or_a_variable(forges, services, tmp_path):
    key = forges.linear.add_issue("One").key
    write(tmp_path, {"keys/kit.py": KEYRING})
    keyring = {"PYTHON_KEYRING_BACKEND": "kit.Keyring", "PYTHONPATH": str(tmp_path / "keys")}
    for env in (keyring | {"LINEAR_API_KEY": ""}, {"LINEAR_API_KEY": "lin_api_kit\r\n"}):
        assert services(**env).linear().get(key).ticket["title"] == "One"

    forges.fail(Answer(400, {"errors": [{"message": "lin_api_kit is not \x1b[31mwelcome"}]}))
    for token in ("lin_api_kit", "lin_api_kit\nX: y"):
        with pytest.raises(OrcaError) as caught:
            services(LINEAR_API_KEY=token).linear().get(key)
        assert "lin_api_kit" not in caught.value.message and "\x1b" not in caught.value.message


@pytest.mark.parametrize(
    ("name", "token", "host"),
    [("github", "GH_ENTERPRISE_TOKEN", "GH_HOST"), ("gitlab", "GITLAB_TOKEN", "GITLAB_HOST")],
)
def test_a_token_in_a_variable_goes_only_to_its_own_host(forges, services, name, token, host):
    server = getattr(forges, name)
    project = Project(name, server.host, server.project().path)
    elsewhere = services(**{token: "for-another", host: "another.test"})
    assert elsewhere.forge(project).list_pulls() == []
    assert "for-another" not in str(forges.requests[0].headers)

    server.token = "from-the-variable"
    own = services(**{token: server.token, host: server.host, "CLICOLOR_FORCE": "1"})
    assert own.forge(project).list_pulls() == []


def test_enterprise_hosts_with_a_port_a_subfolder_or_an_ssh_name(forges, services):
    config = Path.home() / ".config"
    forges.gitlab.subfolder = "/code"
    gitlab = {"token": forges.gitlab.token, "subfolder": "code", "ssh_host": "ssh-only.test"}
    write(config, {"glab-cli/config.yml": json.dumps({"hosts": {"gitlab.test:8443": gitlab}})})
    # gh stores no login for a host with a port.
    caller = services(GH_HOST="github.test:8443", GH_ENTERPRISE_TOKEN=forges.github.token)
    for server in (forges.github, forges.gitlab):
        server.project().add_issue("Found")
    for remote in (
        "https://github.test:8443/acme/models.git",
        "https://gitlab.test:8443/code/acme/models.git",
        "git@ssh-only.test:acme/models.git",
    ):
        project = caller.project(remote)
        assert caller.issues(project).get("1").ticket["title"] == "Found"
        assert caller.forge(project).statuses([5]) == {}


def test_a_next_page_is_never_asked_of_another_host(forges, services):
    hub = forges.bitbucket.project()
    onward = "https://linear.test/graphql?pagelen=50&q=%28id+%3D+1%29&page=2"
    forges.fail(Answer(200, {"values": [], "next": onward}))
    assert services().forge(services().project(hub.url)).list_pulls() == []
    assert [request.host for request in forges.requests] == ["api.bitbucket.test"] * 2


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://GitHub.test/o/r.js/issues/12#issuecomment-1", ("github", "o/r.js", "12", False)),
        (" https://github.test/o/r/pull/3/files?w=1\r\n", ("github", "o/r", "3", True)),
        ("https://gitlab.test/a/b/c/-/issues/4", ("gitlab", "a/b/c", "4", False)),
        ("https://gitlab.test/a/b/-/work_items/4", ("gitlab", "a/b", "4", False)),
        ("https://gitlab.test/a/b/-/merge_requests/5/diffs", ("gitlab", "a/b", "5", True)),
        ("https://bitbucket.test/a/b/pull-requests/6/overview", ("bitbucket", "a/b", "6", True)),
        ("https://linear.app/acme/issue/eng-7/a-title", ("linear", "acme", "ENG-7", False)),
        ("https://jira.test/jira/browse/DATA-8?focus=1", ("jira", "/jira", "DATA-8", False)),
        ("https://jira.test/jira/software/boards/1?selectedIssue=A-9", ("jira", "", "A-9", False)),
        ("https://github.test/o/r", None),
        ("https://github.test/../r/issues/1", None),
        ("https://github.test@other.test/o/r/issues/1", None),
        ("see https://github.test/o/r/issues/1", None),
    ],
)
def test_links(address, expected):
    link = parse_link(address)
    assert (link and (link.service, link.path, link.key, link.is_pull)) == expected


def test_remotes():
    for url in (
        "https://me:secret@host.test/a/b.git/",
        "ssh://git@host.test:2222/a/b.git",
        "git@HOST.test:a/b",
    ):
        assert parse_remote(url) == ("host.test", "a/b")
    assert parse_remote("/srv/a/b.git") is parse_remote("file:///srv/a/b") is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"/.-@:?#%[{\\ a1", "..", "/-/", "/issues/1", "/pull/1"])))
def test_a_link_names_nothing_but_a_project(parts):
    link = parse_link("https://host.test/" + "".join(parts) + "/issues/1")
    if link and link.project:
        assert link.host == "host.test" and not {"", ".", ".."} & set(link.path.split("/"))
        assert not set(link.path) & set("@:?#%[{\\ ")
