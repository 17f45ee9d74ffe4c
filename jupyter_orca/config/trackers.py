"""Where tickets come from. Only the user's config.yaml may name a host: tokens go there."""

from collections.abc import Mapping
from typing import Literal

from jupyter_orca.config.sections import Section

GITHUB_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
GITHUB_SERVER_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
GITLAB_TOKENS = ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN", "CI_JOB_TOKEN")
TOKEN_VARIABLES = {
    "linear": "LINEAR_API_KEY",
    "jira": "JIRA_API_TOKEN",
    "bitbucket": "BITBUCKET_TOKEN",
}
# Withheld from agents, checks and kernels.
SERVICE_TOKENS = (*GITHUB_TOKENS, *GITHUB_SERVER_TOKENS, *GITLAB_TOKENS, *TOKEN_VARIABLES.values())


def without_tokens(env: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in SERVICE_TOKENS}


def redacted(text: str, env: Mapping[str, str]) -> str:
    for token in filter(None, map(env.get, SERVICE_TOKENS)):
        text = text.replace(token, "[token]")
    return text


class LinearSection(Section, frozen=True):
    # Linear's GraphQL address, for those who reach it through a gateway.
    api: str | None = None
    team: str | None = None


class JiraSection(Section, frozen=True):
    url: str | None = None
    user: str | None = None
    project: str | None = None


class BitbucketSection(Section, frozen=True):
    user: str | None = None


class TrackersSection(Section, frozen=True):
    hosts: dict[str, Literal["github", "gitlab", "bitbucket"]] = {}
    linear: LinearSection = LinearSection()
    jira: JiraSection = JiraSection()
    bitbucket: BitbucketSection = BitbucketSection()
    # Seconds to wait for an answer.
    timeout: str | None = None
