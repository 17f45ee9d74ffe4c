"""Issues and boards in Jira Cloud and Data Center. Version 2 of the API serves text on both."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Progress, Ticket
from jupyter_orca.integrations.services.api import Api, address
from jupyter_orca.integrations.services.replies import dig
from jupyter_orca.integrations.services.tracker import (
    LATEST_COMMENTS,
    Board,
    Details,
    Remark,
    choose_board,
)

API, AGILE, CLOUD_AGILE = "rest/api/2", "rest/agile/1.0", "rest/software/1.0"
FIELDS = "summary,status,assignee,labels,updated"
RANKS: dict[Progress, int] = {"started": 1, "in_review": 2, "done": 3}
# Jira counts these as done too, and a merge means none of them.
ABANDONED = re.compile(r"cancel|won.?t|reject|duplicate|declin|invalid|abandon|obsolete", re.I)
HALTED = re.compile(r"block|hold|wait|pause", re.I)
USUAL = re.compile(r"in progress|in review|done", re.I)

_is_cloud: dict[str, bool] = {}


class Jira:
    def __init__(self, api: Api, url: str, project: str | None) -> None:
        self._api, self._url, self._project = api, url, project

    def search(self, text: str, mine: bool, closed: bool) -> Iterator[Ticket]:
        # Cloud refuses a search without any restriction.
        terms = [
            f"project = {_literal(self._project)}" if self._project else "project is not EMPTY"
        ]
        terms += ["assignee = currentUser()"] if mine else []
        terms += [] if closed else ["statusCategory != Done"]
        # Punctuation is syntax in a text search, and isn't indexed anyway.
        terms += [f"text ~ {_literal(word.lower())}" for word in re.findall(r"\w+", text)]
        jql = f"{' AND '.join(terms)} ORDER BY updated DESC"
        path = f"{API}/search/jql" if self._on_cloud() else f"{API}/search"
        return map(self._ticket, self._each(path, "issues", "such issues", jql=jql, fields=FIELDS))

    def _on_cloud(self) -> bool:
        """Cloud has retired the lists of issues that Data Center serves, for ones of its own."""
        if self._url not in _is_cloud:
            about = self._api.get(f"{API}/serverInfo", "API at that address")
            _is_cloud[self._url] = about.get("deploymentType") == "Cloud"
        return _is_cloud[self._url]

    def _each(self, path: str, key: str, what: str, **query: object) -> Iterator[Any]:
        """Cloud's lists of issues page by a token, and everything else by a count."""
        position: dict[str, Any] = {}
        while True:
            page = self._api.get(address(path, **query, **position, maxResults=100), what)
            yield from page[key]
            reached = page.get("startAt", 0) + len(page[key])
            if token := page.get("nextPageToken"):
                position = {"nextPageToken": token}
            elif page[key] and not page.get("isLast", reached >= page.get("total", 0)):
                position = {"startAt": reached}
            else:
                return

    def get(self, key: str) -> Details:
        root, what = f"{API}/issue/{quote(key)}", f"issue {key}"
        issue = self._api.get(address(root, fields=f"{FIELDS},description"), what)
        latest = self._each(f"{root}/comment", "comments", what, orderBy="-created")
        comments = [
            Remark(dig(each, "author", "displayName") or "Someone", each["body"])
            for each in islice(latest, LATEST_COMMENTS)
            if not each.get("visibility")
        ]
        body = issue["fields"].get("description") or ""
        return Details(self._ticket(issue), body, comments=comments[::-1])

    def board(self, name: str | None) -> Board | None:
        found = self._each(f"{AGILE}/board", "values", "boards", projectKeyOrId=self._project)
        boards = [(board["name"], board["id"]) for board in found]
        if not (chosen := choose_board(boards, name)):
            return None
        title, id = chosen
        root, what = f"{AGILE}/board/{id}", f"board {title}"
        columns = self._api.get(f"{root}/configuration", what)["columnConfig"]["columns"]
        column_of = {status["id"]: each["name"] for each in columns for status in each["statuses"]}
        current = "statusCategory != Done OR updated >= -14d"
        issues = f"{CLOUD_AGILE if self._on_cloud() else AGILE}/board/{id}/issue"
        cards = (
            (column_of[issue["fields"]["status"]["id"]], self._ticket(issue))
            for issue in self._each(issues, "issues", what, jql=current, fields=FIELDS)
            if issue["fields"]["status"]["id"] in column_of
        )
        names = [each["name"] for each in columns if each["statuses"]]
        return Board(title, [each for each, _ in boards], names, cards)

    def set_progress(self, key: str, progress: Progress) -> str:
        root, what = f"{API}/issue/{quote(key)}", f"issue {key}"
        issue = self._api.get(address(root, fields="status", expand="transitions"), what)
        now, wanted = issue["fields"]["status"], RANKS[progress]
        if _rank(now) >= wanted:
            return str(now["name"])
        ways = [
            way
            for way in issue["transitions"]
            # A workflow without a review keeps such work in progress.
            if _rank(way["to"]) in ((1, 2) if progress == "in_review" else (wanted,))
            and _rank(way["to"]) > _rank(now)
            and not ABANDONED.search(f"{way['name']} {way['to']['name']}")
            and not (_rank(way["to"]) == 1 and HALTED.search(way["to"]["name"]))
        ]
        if not ways and progress == "in_review" and _rank(now):
            return str(now["name"])
        if not ways:
            raise OrcaError(
                "refused",
                f"Jira's workflow has no step for {key} from {now['name']} to "
                f"{progress.replace('_', ' ')}. Move it there yourself.",
            )
        way = max(
            ways, key=lambda way: (_rank(way["to"]), bool(USUAL.fullmatch(way["to"]["name"])))
        )
        self._api.write("POST", f"{root}/transitions", {"transition": {"id": way["id"]}}, what)
        return str(way["to"]["name"])

    def _ticket(self, issue: Any) -> Ticket:
        fields = issue["fields"]
        return Ticket(
            service="jira",
            kind="issue",
            key=issue["key"],
            title=fields["summary"],
            url=f"{self._url}/browse/{issue['key']}",
            state=fields["status"]["name"],
            closed=_rank(fields["status"]) == RANKS["done"],
            people=[fields["assignee"]["displayName"]] if fields.get("assignee") else [],
            labels=fields.get("labels") or [],
            updated=fields["updated"],
        )


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _rank(status: Any) -> int:
    category = dig(status, "statusCategory", "key")
    if category == "indeterminate":
        return RANKS["in_review" if "review" in status["name"].lower() else "started"]
    return RANKS["done"] if category == "done" else 0
