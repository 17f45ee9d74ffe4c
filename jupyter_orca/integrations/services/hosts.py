"""The forges that the user has named. A link or a repository's files can't add one."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from jupyter_orca.config.trackers import (
    GITHUB_SERVER_TOKENS,
    GITHUB_TOKENS,
    GITLAB_TOKENS,
    SERVICE_TOKENS,
)
from jupyter_orca.integrations.services.forge import ForgeKind
from jupyter_orca.integrations.services.replies import dig

PUBLIC: dict[str, ForgeKind] = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "bitbucket.org": "bitbucket",
}
GITLAB_HOST = ("GITLAB_HOST", "GITLAB_URI", "GL_HOST")
# With the tokens, these describe one GitLab, whichever host glab is asked about.
GITLAB_PLACE = (*GITLAB_HOST, "GITLAB_API_HOST", "GITLAB_SUBFOLDER")


def host_of(address: str) -> str:
    return address.strip().split("://")[-1].split("/")[0].lower()


def _settings(files: list[Path]) -> dict[str, Any]:
    for file in files:
        with suppress(OSError, yaml.YAMLError):
            if isinstance(found := yaml.load(file.read_bytes(), yaml.BaseLoader), dict):
                return found
    return {}


class Hosts:
    def __init__(self, listed: Mapping[str, ForgeKind], env: Mapping[str, str]) -> None:
        self._listed = {host_of(host): service for host, service in listed.items()}
        self._env = env
        home = Path(env.get("HOME") or Path.home())
        shared = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
        glab = [home / ".config", shared, home / "Library/Application Support"]
        folders = [env.get("GLAB_CONFIG_DIR") or folder / "glab-cli" for folder in glab]
        self._gh = _settings([Path(env.get("GH_CONFIG_DIR") or shared / "gh", "hosts.yml")])
        self._glab = _settings([Path(folder, "config.yml") for folder in folders])

    def service(self, host: str) -> ForgeKind | None:
        if known := PUBLIC.get(host) or self._listed.get(host):
            return known
        if host in self._gh or host == self._named("github", "GH_HOST"):
            return "github"
        if host in (self._glab.get("hosts") or {}) or host == self._named("gitlab", *GITLAB_HOST):
            return "gitlab"
        return None

    def usual(self, service: str | None) -> str:
        """The host for an OWNER/NAME that no remote explains."""
        if service == "bitbucket":
            return self._named("bitbucket") or "bitbucket.org"
        if service == "gitlab":
            named = self._named("gitlab", *GITLAB_HOST)
            return named or host_of(self._glab.get("host") or "gitlab.com")
        only_login = next(iter(self._gh)) if len(self._gh) == 1 else None
        return self._named("github", "GH_HOST") or only_login or "github.com"

    def subfolder(self, host: str) -> str:
        stored = dig(self._glab, "hosts", host, "subfolder")
        return str(self.variables(host).get("GITLAB_SUBFOLDER") or stored or "").strip("/")

    def behind(self, ssh_host: str) -> str:
        """The web host for one that git reaches by SSH, perhaps under an alias."""
        if self.service(ssh_host):
            return ssh_host
        with suppress(OSError, subprocess.TimeoutExpired):
            # With -G it prints its settings and connects to nothing.
            settings = subprocess.run(
                ["ssh", "-G", "--", ssh_host],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self._env,
                timeout=5,
            )
            for line in os.fsdecode(settings.stdout).splitlines():
                if line.startswith("hostname "):
                    ssh_host = line.removeprefix("hostname ")
        for host in self._glab.get("hosts") or {}:
            if dig(self._glab, "hosts", host, "ssh_host") == ssh_host:
                return str(host)
        plain = ssh_host.removeprefix("altssh.").removeprefix("ssh.")
        return plain if self.service(plain) else ssh_host

    def variables(self, host: str) -> dict[str, str]:
        """For gh or glab, which would send a variable's token to any host: only its own gets it."""
        kept: tuple[str, ...] = ()
        if host == "github.com":
            kept = GITHUB_TOKENS
        elif host == self._named("github", "GH_HOST"):
            kept = GITHUB_TOKENS if host.endswith(".ghe.com") else GITHUB_SERVER_TOKENS
        elif host == self.usual("gitlab"):
            kept = GITLAB_TOKENS + GITLAB_PLACE
        dropped = set(SERVICE_TOKENS + GITLAB_PLACE) - set(kept)
        env = {name: value for name, value in self._env.items() if name not in dropped}
        named = next(filter(None, map(env.get, GITLAB_HOST)), host)
        return env | {"GH_HOST": host, "GITLAB_HOST": named}

    def _named(self, service: ForgeKind, *variables: str) -> str | None:
        """The host in one of these variables, or else the first that is listed for the service."""
        listed = (host for host, kind in self._listed.items() if kind == service)
        return next(map(host_of, filter(None, [*map(self._env.get, variables), *listed])), None)
