"""The forge or tracker for a project, where the user's tokens may go."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Ticket
from jupyter_orca.config.schema import read_config
from jupyter_orca.integrations.services.api import Api, Gate, Wire
from jupyter_orca.integrations.services.bitbucket import Bitbucket, Statuses
from jupyter_orca.integrations.services.forge import Forge, Project
from jupyter_orca.integrations.services.github import GitHub
from jupyter_orca.integrations.services.github_issues import GitHubIssues
from jupyter_orca.integrations.services.gitlab import GitLab
from jupyter_orca.integrations.services.gitlab_issues import GitLabIssues
from jupyter_orca.integrations.services.hosts import Hosts, host_of
from jupyter_orca.integrations.services.jira import Jira
from jupyter_orca.integrations.services.linear import Linear
from jupyter_orca.integrations.services.links import PATH, parse_remote
from jupyter_orca.integrations.services.programs import Program
from jupyter_orca.integrations.services.tracker import Tracker, Workflow

if TYPE_CHECKING:
    from jupyter_orca.integrations.services.web import Token

NAMES = {
    "github": "GitHub",
    "gitlab": "GitLab",
    "bitbucket": "Bitbucket",
    "linear": "Linear",
    "jira": "Jira",
}
LINEAR_API = "https://api.linear.app"
TIMEOUT = 30

# What outlives a call, for each home and host or project.
_gates: dict[tuple[Path, str], Gate] = {}
_bitbucket_statuses: dict[tuple[Path, Project], Statuses] = {}


class Services:
    """The services as one caller reaches them. It makes no request until it is asked something."""

    def __init__(self, home: Path, env: Mapping[str, str]) -> None:
        self._home, self._env = home, env
        self._file = home / "config.yaml"
        self._settings = read_config(self._file)[0].trackers
        self._tokens: dict[str, Token] = {}

    @cached_property
    def hosts(self) -> Hosts:
        return Hosts(self._settings.hosts, self._env)

    def project(self, remote_url: str) -> Project:
        """The project behind a git remote. Fails, with the next step, for a host we don't know."""
        if not (found := parse_remote(remote_url)):
            # The address isn't shown, since it may hold a password.
            raise OrcaError(
                "refused",
                "The remote is not a project on GitHub, GitLab or Bitbucket. See `git remote -v`.",
            )
        host, path = found
        if not remote_url.lower().startswith("http"):
            host = self.hosts.behind(host)
        if not (service := self.hosts.service(host)):
            raise self._stranger(host)
        return Project(service, host, path)

    def forge(self, project: Project) -> Forge:
        """Fails with `forbidden` for a host that the user has neither logged in to nor listed."""
        api = self._forge_api(project)
        if project.service == "bitbucket":
            return Bitbucket(
                api, project, _bitbucket_statuses.setdefault((self._home, project), {})
            )
        if project.service == "gitlab":
            return GitLab(api, project, self.hosts.subfolder(project.host))
        return GitHub(api, project)

    def issues(self, project: Project) -> Tracker:
        if project.service == "bitbucket":
            raise OrcaError(
                "refused",
                "Bitbucket is used for pull requests only. Take issues from Jira or Linear.",
            )
        api = self._forge_api(project)
        if project.service == "gitlab":
            return GitLabIssues(api, project, self.hosts.subfolder(project.host))
        return GitHubIssues(api, project)

    def linear(self, team: str | None = None) -> Linear:
        root = self._address(self._settings.linear.api or LINEAR_API).removesuffix("/graphql")
        return Linear(self._web_api("linear", root, None), team)

    @property
    def jira_url(self) -> str | None:
        url = self._env.get("JIRA_URL") or self._settings.jira.url
        return self._address(url) if url else None

    def jira(self, project: str | None = None) -> Jira:
        if not (url := self.jira_url):
            raise OrcaError(
                "invalid_config",
                f"Jira is not set up. Set `trackers.jira.url` in {self._file}, or JIRA_URL.",
            )
        user = self._env.get("JIRA_EMAIL") or self._settings.jira.user
        return Jira(self._web_api("jira", url, user), url, project)

    def jira_at(self, host: str) -> Jira:
        """For a link, which may name any host."""
        if host != host_of(self.jira_url or ""):
            raise OrcaError(
                "forbidden",
                f"{host} is not the Jira that you have named, so nothing was sent to it. If it is "
                f"yours, set `trackers.jira.url` in {self._file}, or JIRA_URL.",
            )
        return self.jira()

    def workflow(self, ticket: Ticket) -> Workflow:
        return (
            self.linear() if ticket["service"] == "linear" else self.jira_at(host_of(ticket["url"]))
        )

    def token(self, service: str) -> "Token":
        from jupyter_orca.integrations.services.web import Token

        return self._tokens.setdefault(service, Token(service, self._env))

    def _address(self, url: str) -> str:
        url = url.strip().rstrip("/")
        url = url if "://" in url else f"https://{url}"
        if not re.fullmatch(r"https?://[^\s@?#]+", url):
            raise OrcaError(
                "invalid_config",
                f"A tracker's address in {self._file} or JIRA_URL must be like "
                "https://jira.example.com, without a password or a query.",
            )
        return url

    def _stranger(self, host: str) -> OrcaError:
        return OrcaError(
            "forbidden",
            f"{host} is not a service that you have named, so nothing was sent to it. If it is "
            f"yours, run `gh auth login --hostname {host}` or `glab auth login --hostname {host}`, "
            f"or list it under `trackers.hosts` in {self._file}.",
        )

    def _forge_api(self, project: Project) -> Api:
        host = project.host
        if self.hosts.service(host) != project.service:
            raise self._stranger(host)
        nested = project.service != "gitlab" and project.path.count("/") > 1
        if nested or not re.fullmatch(PATH, project.path, re.A):
            raise OrcaError("invalid_argument", f"{project.path!r} is not like OWNER/NAME.")
        if project.service == "bitbucket":
            user = self._env.get("BITBUCKET_EMAIL") or self._settings.bitbucket.user
            return self._web_api("bitbucket", f"https://api.{host}/2.0", user)
        env, timeout = self.hosts.variables(host), self._timeout
        wire = Program("gh" if project.service == "github" else "glab", host, env, timeout)
        return self._api(project.service, host, wire)

    def _web_api(self, service: str, root: str, user: str | None) -> Api:
        from jupyter_orca.integrations.services.web import Web

        wire = Web(root, self.token(service), user, self._env, self._timeout)
        if service != "linear":
            wire.login += f" An Atlassian API token needs {service.upper()}_EMAIL beside it."
        return self._api(service, host_of(root), wire)

    def _api(self, service: str, host: str, wire: Wire) -> Api:
        gate = _gates.setdefault((self._home, host), Gate())
        return Api(f"{NAMES[service]} ({host})", wire, gate, self._timeout)

    @property
    def _timeout(self) -> float:
        try:
            seconds = float(self._settings.timeout or TIMEOUT)
        except ValueError:
            seconds = math.nan
        if not 0 < seconds <= 3600:
            raise OrcaError(
                "invalid_config", f"{self._file}: `trackers.timeout` must be 1 to 3600 seconds."
            )
        return seconds
