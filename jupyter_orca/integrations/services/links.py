"""Read pasted links and git remotes. Nothing here makes a request or trusts a host."""

import re
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from jupyter_orca.api.results.tickets import Service
from jupyter_orca.integrations.services.forge import Project

HOST = r"[a-z0-9][a-z0-9.-]*(?::\d{1,5})?"
# Not `.` or `..`, which would lead to another address of the API.
SEGMENT = r"(?!\.+(?:/|$))[\w.-]+"
PATH = rf"{SEGMENT}(?:/{SEGMENT})+"
KEY = r"[A-Za-z][A-Za-z0-9_]*-\d{1,9}"
NUMBER = r"(?P<key>\d{1,9})"
SHAPES: list[tuple[Service, bool, str]] = [
    ("gitlab", False, rf"/(?P<path>{PATH})/-/(?:issues|work_items)/{NUMBER}"),
    ("gitlab", True, rf"/(?P<path>{PATH})/-/merge_requests/{NUMBER}"),
    ("linear", False, rf"/(?P<path>{SEGMENT})/issue/(?P<key>{KEY})"),
    ("github", False, rf"/(?P<path>{SEGMENT}/{SEGMENT})/issues/{NUMBER}"),
    ("github", True, rf"/(?P<path>{SEGMENT}/{SEGMENT})/pull/{NUMBER}"),
    ("bitbucket", True, rf"/(?P<path>{SEGMENT}/{SEGMENT})/pull-requests/{NUMBER}"),
    ("jira", False, rf"(?P<path>.*?)/(?:browse|projects/\w+/issues)/(?P<key>{KEY})"),
]


class Link(Struct, frozen=True, kw_only=True):
    """The ticket or pull request that an address names."""

    service: Service
    host: str
    # A forge's project, Linear's workspace, or what precedes `/browse` in Jira.
    path: str
    # `12`, or `ENG-123`.
    key: str
    is_pull: bool = False

    @property
    def project(self) -> Project | None:
        if self.service == "linear" or self.service == "jira":
            return None
        return Project(self.service, self.host, self.path)


def is_address(text: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+", text.strip(), re.IGNORECASE))


def parse_link(text: str) -> Link | None:
    """None unless the whole text is the address of a ticket or a pull request."""
    found = re.fullmatch(rf"(?i:https?://(?:www\.)?({HOST}))(/\S{{1,2000}})", text.strip(), re.A)
    if not found:
        return None
    host, address = found[1].lower(), urlsplit(f"//host{found[2]}")
    for service, is_pull, shape in SHAPES:
        if match := re.fullmatch(rf"{shape}(?:/.*)?", address.path, re.A):
            key = match["key"].upper()
            return Link(service=service, host=host, path=match["path"], key=key, is_pull=is_pull)
    # A ticket that is open beside a Jira board.
    selected = parse_qs(address.query).get("selectedIssue", [""])[0]
    if re.fullmatch(KEY, selected, re.A):
        return Link(service="jira", host=host, path="", key=selected.upper())
    return None


def parse_remote(url: str) -> tuple[str, str] | None:
    """The host and project path of a git remote. An SSH port says nothing about the API's."""
    forms = (
        rf"https?://(?:[^/]*@)?({HOST})/({PATH})",
        rf"(?:ssh|git|git\+ssh)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/({PATH})",
        rf"(?:[^/]*@)?(\w[\w.-]*):/?({PATH})",
    )
    bare = url.strip().rstrip("/").removesuffix(".git")
    for form in forms:
        if found := re.fullmatch(form, bare, re.A | re.IGNORECASE):
            return found[1].lower(), found[2]
    return None
