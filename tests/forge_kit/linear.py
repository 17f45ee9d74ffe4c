"""Linear's GraphQL API, with a workspace whose teams share one workflow."""

from tests.forge_kit.network import Answer, Service
from tests.forge_kit.projects import WHEN, new_issue
from tests.forge_kit.schemas import Refusal, execute, linear_graphql

# Not in the order of their positions, which count within a type.
WORKFLOW = [
    ("In Review", "started", 1002),
    ("Canceled", "canceled", 4),
    ("Done", "completed", 3),
    ("In Progress", "started", 2),
    ("Todo", "unstarted", 1),
    ("Backlog", "backlog", 0),
]
STATES = {
    name: {"id": f"state {name}", "name": name, "type": kind, "position": position}
    for name, kind, position in WORKFLOW
}
COMPARISONS = {
    "and": lambda value, terms: all(matches(value, term) for term in terms),
    "or": lambda value, terms: any(matches(value, term) for term in terms),
    "eq": lambda value, wanted: value == wanted,
    "in": lambda value, wanted: value in wanted,
    "eqIgnoreCase": lambda value, wanted: value.lower() == wanted.lower(),
    "containsIgnoreCase": lambda value, wanted: wanted.lower() in value.lower(),
}


def matches(value, terms):
    return value is not None and all(
        COMPARISONS[key](value, term) if key in COMPARISONS else matches(value[key], term)
        for key, term in terms.items()
    )


class Linear(Service):
    host, token = "linear.test", "lin_api_kit"

    def __init__(self):
        self.issues = {}

    def add_issue(self, title, body="", team="ENG", column="Todo", closed=False, **more):
        key = f"{team}-{len(self.issues) + 1}"
        url, column = f"https://linear.app/acme/issue/{key}/a-title", "Done" if closed else column
        branch = f"me/{key}-{'-'.join(title.split())}".lower()
        fields = {"key": key, "url": url, "team": team, "column": column, "branch": branch}
        self.issues[key] = new_issue(title, body, **fields, **more)
        return self.issues[key]

    def authorized(self, request):
        return request.headers.get("Authorization") == self.token

    def refusal(self, status):
        """A rate limit comes as 400, and is told by its type."""
        kind = {401: "authentication error", 429: "ratelimited"}.get(status, "internal error")
        errors = [{"message": kind.capitalize(), "extensions": {"type": kind}}]
        return Answer(400 if status == 429 else status, {"errors": errors})

    def graphql(self, request):
        """POST /graphql"""

        def issues(_, filter=None, **paging):
            nodes = map(self._issue, reversed(self.issues))
            return self.connection([node for node in nodes if matches(node, filter or {})])(
                **paging
            )

        def update(_, id, input):
            self.issues[id.removeprefix("id ")].column = input["stateId"].removeprefix("state ")
            return {"success": True}

        teams = {issue.team: self._team(issue.team) for issue in self.issues.values()}
        root = {
            "issues": issues,
            "issue": lambda _, id: self._issue(id),
            "teams": self.connection(list(teams.values())),
            "team": lambda _, id: teams[id.removeprefix("team ")],
            "issueUpdate": update,
        }
        return execute(linear_graphql(), request, root)

    def _team(self, key):
        states = {"nodes": list(STATES.values())}
        return {"id": f"team {key}", "key": key, "name": key.title(), "states": states}

    def _issue(self, key):
        if not (issue := self.issues.get(key)):
            raise Refusal("Entity not found: Issue", extensions={"type": "invalid input"})
        return {
            "id": f"id {key}",
            "identifier": key,
            "title": issue.title,
            "description": issue.body or None,
            "url": issue.url,
            "branchName": issue.branch,
            "updatedAt": WHEN,
            "state": STATES[issue.column],
            "team": self._team(issue.team),
            "assignee": {"displayName": "me", "isMe": True} if issue.mine else None,
            "comments": self.connection(
                [
                    {"body": c.body, "createdAt": f"{c.id:09}", "user": {"displayName": c.author}}
                    for c in reversed(issue.comments)
                    if not c.hidden
                ]
            ),
            "labels": self.connection([{"name": name} for name in issue.labels]),
        }
