"""Where tickets come from. Only the user's config.yaml may name a host: tokens go there."""

from collections.abc import Mapping
from typing import Annotated, Literal

from jupyter_orca.config.sections import NUMBER, Section

ForgeKind = Literal["github", "gitlab", "bitbucket"]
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
    api: Annotated[str | None, "A gateway to Linear; only in config.yaml"] = None
    team: Annotated[str | None, "The team whose tickets are listed"] = None


class JiraSection(Section, frozen=True):
    url: Annotated[str | None, "The site; only in config.yaml"] = None
    user: Annotated[str | None, "Your e-mail address there; only in config.yaml"] = None
    project: Annotated[str | None, "The project whose tickets are listed"] = None


class BitbucketSection(Section, frozen=True):
    user: Annotated[str | None, "Your e-mail address there; only in config.yaml"] = None


class TrackersSection(Section, frozen=True):
    hosts: Annotated[
        dict[str, ForgeKind],
        "Forges of your own, by host; only in config.yaml",
    ] = {}
    linear: LinearSection = LinearSection()
    jira: JiraSection = JiraSection()
    bitbucket: BitbucketSection = BitbucketSection()
    timeout: Annotated[
        str | None, "Seconds to wait for an answer (default: 30); only in config.yaml", NUMBER
    ] = None
