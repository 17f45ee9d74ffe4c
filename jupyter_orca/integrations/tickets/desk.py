"""One repository's tickets, as one caller reaches them."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Service, Ticket, TicketKind, TicketSource
from jupyter_orca.config.settings import Settings
from jupyter_orca.git import publishing
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.integrations.services.directory import NAMES, Services
from jupyter_orca.integrations.services.forge import Project, Pull
from jupyter_orca.integrations.services.links import KEY, Link, parse_link
from jupyter_orca.integrations.services.tracker import Details, Tracker
from jupyter_orca.worktrees.calls import Call

NUMBER = r"([#!]?)(\d{1,9})"
# A fork's tickets are with the project that it was forked from.
REMOTE_ORDER = ("upstream", "origin")


def is_reference(text: str) -> bool:
    return bool(parse_link(text) or re.fullmatch(f"{KEY}|{NUMBER}", text.strip(), re.ASCII))


def pull_ticket(project: Project, pull: Pull) -> Ticket:
    return Ticket(
        service=project.service,
        kind="pull",
        key=f"{'!' if project.service == 'gitlab' else '#'}{pull.number}",
        title=pull.title,
        url=pull.url,
        state="draft" if pull.draft and pull.state == "open" else pull.state,
        closed=pull.state != "open",
        people=[pull.author],
        labels=[],
        updated=pull.updated,
    )


class Desk:
    def __init__(
        self, home: Path, call: Call, repo: Checkout | None, wanted: str | None = None
    ) -> None:
        """`wanted` is a forge's OWNER/NAME, to be used in place of the repository's own."""
        self.repo, self.services = repo, Services(home, call.env)
        self._wanted = wanted
        settings = Settings(home, repo.path if repo else None)
        self._scopes = {
            "linear": settings.value(lambda config: config.trackers.linear.team),
            "jira": settings.value(lambda config: config.trackers.jira.project),
        }
        # Why remotes were passed over.
        self.problems: list[OrcaError] = []

    @cached_property
    def remotes(self) -> list[Project]:
        names = publishing.remote_names(self.repo) if self.repo else []
        found = []
        for name in sorted(names, key=lambda name: (*REMOTE_ORDER, name).index(name)):
            assert self.repo
            problems = []
            for url in publishing.spellings(self.repo, name):
                try:
                    found.append(self.services.project(url))
                    break
                except OrcaError as error:
                    problems.append(error)
            else:
                self.problems.append(problems[0])
        return list(dict.fromkeys(found))

    def remote_for(self, path: str) -> Project | None:
        return next((each for each in self.remotes if each.path.lower() == path.lower()), None)

    def project(self, service: Service | None = None, path: str | None = None) -> Project:
        own = [each for each in self.remotes if service in (None, each.service)]
        if path := path or self._wanted:
            if (remote := self.remote_for(path)) and remote in own:
                return remote
            host = own[0].host if own else self.services.hosts.usual(service)
            return self.services.project(f"https://{host}/{path}")
        if own:
            return own[0]
        raise next(iter(self.problems), None) or OrcaError(
            "not_found",
            f"There is no remote on {NAMES[service] if service else 'GitHub, GitLab or Bitbucket'} "
            "here. Add one with `git remote add origin URL`, give a link or `--repo OWNER/NAME`, "
            "or set up Linear (LINEAR_API_KEY) or Jira (JIRA_URL and JIRA_API_TOKEN).",
        )

    def _is_set_up(self, service: Service) -> bool:
        if service == "jira":
            return bool(self.services.jira_url)
        return bool(self._scopes["linear"] or self.services.token("linear").value)

    def sources(self) -> list[TicketSource]:
        """A tracker that the settings tie to the repository comes first, then its forge."""
        found = []
        with suppress(OrcaError):
            project = self.project()
            kinds: list[TicketKind] = (
                ["pull"] if project.service == "bitbucket" else ["issue", "pull"]
            )
            found.append(TicketSource(service=project.service, place=project.path, kinds=kinds))
        trackers: tuple[Service, ...] = ("linear", "jira")
        for service in filter(self._is_set_up, trackers):
            place = self._scopes[service] or ""
            found.append(TicketSource(service=service, place=place, kinds=["issue"]))
        return sorted(
            found, key=lambda each: bool(self._wanted or not self._scopes.get(each["service"]))
        )

    def usual(self, kind: TicketKind, place: str | None) -> Service:
        if kind == "issue" and "/" not in (place or ""):
            for source in self.sources():
                # A place without a slash is a key, which no forge has.
                if kind in source["kinds"] and not (place and "pull" in source["kinds"]):
                    return source["service"]
        return self.project(None, place).service

    def tracker(self, service: Service, place: str | None = None) -> Tracker:
        if service == "linear":
            return self.services.linear(place or self._scopes[service])
        if service == "jira":
            return self.services.jira(place or self._scopes[service])
        return self.services.issues(self.project(service, place))

    def get(self, reference: str, service: Service | None = None) -> Details:
        reference = reference.strip()
        if link := parse_link(reference):
            return self._linked(link)
        if (number := re.fullmatch(NUMBER, reference, re.ASCII)) and service not in self._scopes:
            project = self.project(service)
            return self._numbered(
                project, number[2], number[1] == "!" or project.service == "bitbucket"
            )
        if re.fullmatch(KEY, reference, re.ASCII) and service in (None, *self._scopes):
            return self._keyed(reference.upper(), service)
        raise OrcaError(
            "invalid_argument",
            f"{reference[:100]!r} names no ticket{f' in {NAMES[service]}' if service else ''}. "
            "Give its link, a Linear or Jira key such as ENG-123, or an issue's number.",
        )

    def _numbered(self, project: Project, number: str, is_pull: bool) -> Details:
        if not is_pull:
            return self.services.issues(project).get(number)
        pull = self.services.forge(project).get_pull(int(number))
        return Details(pull_ticket(project, pull), pull.body, pull.branch)

    def _linked(self, link: Link) -> Details:
        if link.project:
            return self._numbered(link.project, link.key, link.is_pull)
        if link.service == "jira":
            return self.services.jira_at(link.host).get(link.key)
        if link.host != "linear.app":
            raise OrcaError(
                "invalid_argument", f"{link.host} is not Linear. Give the ticket's key."
            )
        details = self.services.linear().get(link.key)
        found = parse_link(details.ticket["url"])
        if found and found.path.lower() != link.path.lower():
            raise OrcaError(
                "not_found",
                f"The link is to the workspace {link.path}, and your Linear key is for "
                f"{found.path}. Use a key for that workspace.",
            )
        return details

    def _keyed(self, key: str, service: Service | None) -> Details:
        both: list[Service] = ["linear", "jira"]
        tied = [each for each in both if (self._scopes[each] or "").upper() == key.split("-")[0]]
        candidates = [service] if service else tied or list(filter(self._is_set_up, both))
        if not candidates:
            raise OrcaError(
                "unauthorized",
                f"{key} needs Linear or Jira, and neither is set up. Set LINEAR_API_KEY, or "
                "JIRA_URL and JIRA_API_TOKEN.",
            )
        found, failures = [], []
        for each in candidates:
            try:
                found.append(self.tracker(each).get(key))
            except OrcaError as error:
                failures.append(error)
        if len(found) > 1:
            raise OrcaError(
                "ambiguous", f"Linear and Jira both have {key}. Give `service`, or its link."
            )
        if not found:
            raise min(failures, key=lambda error: error.code == "not_found")
        return found[0]
