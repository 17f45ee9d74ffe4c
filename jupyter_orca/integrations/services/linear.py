"""Issues in Linear. A team's workflow is its board."""

from collections.abc import Iterator
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.tickets import Progress, Ticket
from jupyter_orca.integrations.services.api import Api
from jupyter_orca.integrations.services.replies import dig
from jupyter_orca.integrations.services.tracker import (
    LATEST_COMMENTS,
    Board,
    Details,
    Remark,
    choose_board,
)

PAGE = "pageInfo { hasNextPage endCursor }"
STATE = "id name type position"
STATES = f"states(first: 100) {{ nodes {{ {STATE} }} }}"
ISSUE = f"""
    identifier title url updatedAt state {{ {STATE} }} assignee {{ displayName }}
    labels(first: 10) {{ nodes {{ name }} }}
"""
LIST = f"""query($filter: IssueFilter, $after: String) {{
    issues(filter: $filter, orderBy: updatedAt, first: 100, after: $after) {{
        {PAGE} nodes {{ {ISSUE} }}
    }}
}}"""
GET = f"""query($key: String!) {{ issue(id: $key) {{
    {ISSUE} description branchName
    comments(first: {LATEST_COMMENTS}) {{ nodes {{ body createdAt user {{ displayName }} }} }}
}} }}"""
TEAMS = f"""query($after: String) {{
    teams(first: 100, after: $after) {{ {PAGE} nodes {{ id key name }} }}
}}"""
COLUMNS = f"query($id: String!) {{ team(id: $id) {{ {STATES} }} }}"
WORKFLOW = f"""query($key: String!) {{
    issue(id: $key) {{ id state {{ {STATE} }} team {{ {STATES} }} }}
}}"""
MOVE = """mutation($id: String!, $state: String!) {
    issueUpdate(id: $id, input: {stateId: $state}) { success }
}"""
OPEN_TYPES = ["triage", "backlog", "unstarted", "started"]
TYPES = [*OPEN_TYPES, "completed"]


class Linear:
    def __init__(self, api: Api, team: str | None) -> None:
        self._api, self._team = api, team

    def search(self, text: str, mine: bool, closed: bool) -> Iterator[Ticket]:
        terms: list[object] = [
            {"or": [{field: {"containsIgnoreCase": word}} for field in ("title", "description")]}
            for word in text.split()
        ]
        terms += [{"team": {"key": {"eqIgnoreCase": self._team}}}] if self._team else []
        terms += [{"assignee": {"isMe": {"eq": True}}}] if mine else []
        terms += [] if closed else [{"state": {"type": {"in": OPEN_TYPES}}}]
        return self._issues({"and": terms} if terms else None)

    def _issues(self, wanted: object) -> Iterator[Ticket]:
        return map(_ticket, self._api.nodes(LIST, ["issues"], "such issues", filter=wanted))

    def get(self, key: str) -> Details:
        issue = self._api.graphql(GET, f"issue {key}", key=key)["issue"]
        comments = [
            Remark(dig(each, "user", "displayName") or "Someone", each["body"])
            for each in sorted(issue["comments"]["nodes"], key=lambda each: each["createdAt"])
        ]
        return Details(_ticket(issue), issue["description"] or "", issue["branchName"], comments)

    def board(self, name: str | None) -> Board | None:
        teams = [(team["key"], team) for team in self._api.nodes(TEAMS, ["teams"], "teams")]
        if not (chosen := choose_board(teams, name or self._team)):
            return None
        key, team = chosen
        found = self._api.graphql(COLUMNS, f"team {key}", id=team["id"])["team"]["states"]["nodes"]
        columns = [state["name"] for state in sorted(found, key=_rank) if state["type"] in TYPES]
        wanted = {"team": {"id": {"eq": team["id"]}}, "state": {"type": {"in": TYPES}}}
        cards = ((ticket["state"], ticket) for ticket in self._issues(wanted))
        return Board(key, [each for each, _ in teams], columns, cards)

    def set_progress(self, key: str, progress: Progress) -> str:
        issue = self._api.graphql(WORKFLOW, f"issue {key}", key=key)["issue"]
        states = sorted(issue["team"]["states"]["nodes"], key=_rank)
        kind = "completed" if progress == "done" else "started"
        fitting = [state for state in states if state["type"] == kind]
        if progress == "in_review":
            fitting = [state for state in fitting if "review" in state["name"].lower()] or fitting
        if not fitting or _rank(fitting[0]) <= _rank(issue["state"]):
            return str(issue["state"]["name"])
        done = self._api.graphql(MOVE, f"issue {key}", id=issue["id"], state=fitting[0]["id"])
        if not dig(done, "issueUpdate", "success"):
            raise OrcaError("refused", f"Linear did not move {key}. Move it there yourself.")
        return str(fitting[0]["name"])


def _rank(state: Any) -> tuple[int, float]:
    """Cancelled and duplicate issues count as past everything, so they stay as they are."""
    return TYPES.index(state["type"]) if state["type"] in TYPES else len(TYPES), state["position"]


def _ticket(issue: Any) -> Ticket:
    return Ticket(
        service="linear",
        kind="issue",
        key=issue["identifier"],
        title=issue["title"],
        url=issue["url"],
        state=issue["state"]["name"],
        closed=issue["state"]["type"] not in OPEN_TYPES,
        people=[issue["assignee"]["displayName"]] if issue["assignee"] else [],
        labels=[each["name"] for each in issue["labels"]["nodes"]],
        updated=issue["updatedAt"],
    )
