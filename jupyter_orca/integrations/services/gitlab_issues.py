"""Issues and issue boards on GitLab."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from jupyter_orca.api.results.tickets import Ticket
from jupyter_orca.integrations.services.gitlab_project import GitLabProject
from jupyter_orca.integrations.services.tracker import (
    LATEST_COMMENTS,
    Board,
    Details,
    Remark,
    choose_board,
)

UNLISTED = "Open"


class GitLabIssues(GitLabProject):
    def search(self, text: str, mine: bool, closed: bool) -> Iterator[Ticket]:
        wanted = {
            "state": None if closed else "opened",
            "scope": "assigned_to_me" if mine else "all",
        }
        return map(_ticket, self._issues(**wanted, search=text))

    def get(self, key: str) -> Details:
        found = self._api.get(f"{self._root}/issues/{int(key)}", f"issue {self.project.path}#{key}")
        comments = self._comments(found) if found["user_notes_count"] else []
        return Details(_ticket(found), found["description"] or "", comments=comments)

    def _comments(self, issue: Any) -> list[Remark]:
        latest = self._each(f"issues/{issue['iid']}/notes", self._what, sort="desc")
        shown = (note for note in latest if not (note["system"] or note.get("internal")))
        notes, insiders = list(islice(shown, LATEST_COMMENTS)), {issue["author"]["id"]}
        if others := sorted({note["author"]["id"] for note in notes} - insiders):
            members = self._each("members/all", self._what, **{"user_ids[]": others})
            insiders |= {member["id"] for member in members}
        return [
            Remark(note["author"]["username"], note["body"])
            for note in reversed(notes)
            if note["author"]["id"] in insiders
        ]

    def board(self, name: str | None) -> Board | None:
        boards = [(board["name"], board) for board in self._each("boards", self._what)]
        if not (chosen := choose_board(boards, name)):
            return None
        title, board = chosen
        lists = sorted((each for each in board["lists"] if each.get("label")), key=_place)
        labels = [each["label"]["name"] for each in lists]
        issues = self._issues(
            state="opened",
            scope="all",
            labels=",".join(label["name"] for label in board.get("labels") or []),
            milestone=(board.get("milestone") or {}).get("title"),
        )
        cards = (
            (column, _ticket(issue))
            for issue in issues
            for column in [label for label in labels if label in issue["labels"]] or [UNLISTED]
        )
        return Board(title, [each for each, _ in boards], [UNLISTED, *labels], cards)

    def _issues(self, **query: object) -> Iterator[Any]:
        return self._each("issues", self._what, **query, order_by="updated_at")


def _place(board_list: Any) -> int:
    return board_list["position"] or 0


def _ticket(issue: Any) -> Ticket:
    closed = issue["state"] == "closed"
    return Ticket(
        service="gitlab",
        kind="issue",
        key=f"#{issue['iid']}",
        title=issue["title"],
        url=issue["web_url"],
        state="closed" if closed else "open",
        closed=closed,
        people=[each["username"] for each in issue["assignees"]],
        labels=issue["labels"],
        updated=issue["updated_at"],
    )
