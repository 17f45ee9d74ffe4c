"""GitHub, GitLab, Bitbucket, Linear and Jira on loopback, for the real gh, glab and git."""

import os
import sys
from pathlib import Path

import pytest
import yaml

from tests.forge_kit.bitbucket import Bitbucket
from tests.forge_kit.github import GitHub, Logs
from tests.forge_kit.gitlab import GitLab
from tests.forge_kit.jira import Jira
from tests.forge_kit.linear import Linear
from tests.forge_kit.network import Network
from tests.support import git, write

PROGRAMS = Path(sys.prefix) / "forge" / "bin"


class Forges(Network):
    def __init__(self, folder, home):
        self._home = home
        self.github, self.gitlab = GitHub(folder / "github"), GitLab(folder / "gitlab")
        self.bitbucket, self.linear = Bitbucket(folder / "bitbucket"), Linear()
        self.jira, self.jira_dc = Jira("jira.test", cloud=True), Jira("tracker.test", cloud=False)
        services = self.github, self.gitlab, self.bitbucket, self.linear, self.jira, self.jira_dc
        super().__init__(folder, [*services, Logs(self.github, self.bitbucket)])

    def configure(self, **trackers):
        """Change `trackers` in the user's config.yaml."""
        path = self._home / "config.yaml"
        config = yaml.safe_load(path.read_text()) if path.exists() else {}
        path.write_text(
            yaml.safe_dump(config | {"trackers": config.get("trackers", {}) | trackers})
        )

    def log_in(self, user):
        """Give the throwaway home its logins. Returns the variables that lead here."""
        github = {"oauth_token": self.github.token, "user": "me"}
        gitlab = {"token": self.gitlab.token, "api_protocol": "https"}
        glab = {"check_update": False, "telemetry": False, "hosts": {self.gitlab.host: gitlab}}
        files = {
            "gh/config.yml": {"version": "1"},
            "gh/hosts.yml": {self.github.host: github},
            "glab-cli/config.yml": glab,
        }
        write(user / ".config", {name: yaml.safe_dump(value) for name, value in files.items()})
        (user / ".config/glab-cli/config.yml").chmod(0o600)
        git(user, "config", "--global", "http.proxy", self.proxy)
        git(user, "config", "--global", "http.sslCAInfo", str(self.certificate))
        self.configure(
            hosts={self.bitbucket.host: "bitbucket"},
            linear={"api": f"https://{self.linear.host}"},
            jira={"url": self.jira.url, "user": self.jira.user},
        )
        return {
            "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
            "HTTPS_PROXY": self.proxy,
            "NO_PROXY": "127.0.0.1,localhost",
            "SSL_CERT_FILE": str(self.certificate),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "LINEAR_API_KEY": self.linear.token,
            "JIRA_API_TOKEN": self.jira.token,
            "BITBUCKET_TOKEN": self.bitbucket.token,
        }


def serve(folder, home, monkeypatch):
    """The body of the `forges` fixture."""
    schemas = Path(__file__).parent / "node_modules"
    if not all(path.exists() for path in (PROGRAMS / "gh", PROGRAMS / "glab", schemas)):
        reason = "scripts/test installs gh, glab and the services' schemas"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    folder.mkdir()
    with Forges(folder, home) as forges:
        for name, value in forges.log_in(Path(os.environ["HOME"])).items():
            monkeypatch.setenv(name, value)
        yield forges
    assert not forges.faults, "\n".join(forges.faults)
