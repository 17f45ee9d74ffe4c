"""Jira Cloud, or Data Center under a path: REST API 2 and Agile 1.0."""

import base64
import re

from tests.forge_kit.network import Answer, Service
from tests.forge_kit.projects import mentions, new_issue

WORKFLOW = {
    "To Do": "new",
    "Blocked": "indeterminate",
    "In Progress": "indeterminate",
    "Code Review": "indeterminate",
    "Won't Do": "done",
    "Done": "done",
}


class Jira(Service):
    user = "me@example.invalid"

    def __init__(self, host, cloud):
        self.host, self.cloud, self.token = host, cloud, f"token-for-{host}"
        self.subfolder = "" if cloud else "/jira"
        self.url = f"https://{host}{self.subfolder}"
        self.issues, self.boards, self.workflow = {}, {}, dict(WORKFLOW)

    def add_issue(self, title, body="", project="DATA", column="To Do", closed=False, **more):
        key = f"{project}-{len(self.issues) + 1}"
        fields = {
            "key": key,
            "url": f"{self.url}/browse/{key}",
            "column": "Done" if closed else column,
        }
        self.issues[key] = new_issue(title, body, **fields, **more)
        return self.issues[key]

    def authorized(self, request):
        pair = base64.b64encode(f"{self.user}:{self.token}".encode()).decode()
        expected = f"Basic {pair}" if self.cloud else f"Bearer {self.token}"
        return request.headers.get("Authorization") == expected

    def refusal(self, status):
        # Cloud answers a wrong login as it would a stranger, who sees nothing.
        if status == 401 and self.cloud:
            return Answer(200, {"issues": []}, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})
        return Answer(status, {"errorMessages": [f"Error {status}"], "errors": {}})

    def about(self, request):
        """GET /rest/api/2/serverInfo"""
        return {"deploymentType": "Cloud" if self.cloud else "Server"}

    def search(self, request):
        """GET /rest/api/2/search"""
        if self.cloud:
            return self.refusal(410)
        return self._counted(request, "issues", self._matching(request))

    def search_by_token(self, request):
        """GET /rest/api/2/search/jql"""
        if not self.cloud:
            return self.refusal(404)
        return self._by_token(request, "issues", self._matching(request))

    def issue(self, request, key):
        """GET /rest/api/2/issue/([^/]+)"""
        if key not in self.issues:
            return self.refusal(404)
        ways = [{"id": name, "name": name, "to": self._status(name)} for name in self.workflow]
        expanded = {"transitions": ways} if request.query.get("expand") == "transitions" else {}
        return self._issue(request, self.issues[key]) | expanded

    def comments(self, request, key):
        """GET /rest/api/2/issue/([^/]+)/comment"""
        assert request.query["orderBy"] == "-created"
        comments = [
            {"author": {"displayName": said.author}, "body": said.body}
            | ({"visibility": {"type": "role", "value": "Admins"}} if said.hidden else {})
            for said in reversed(self.issues[key].comments)
        ]
        return self._counted(request, "comments", comments)

    def move(self, request, key):
        """POST /rest/api/2/issue/([^/]+)/transitions"""
        self.issues[key].column = request.json["transition"]["id"]
        return Answer(204)

    def list_boards(self, request):
        """GET /rest/agile/1.0/board"""
        boards = [{"id": id, "name": name} for id, name in enumerate(self.boards)]
        page = self._counted(request, "values", boards)
        return page | {"isLast": page["startAt"] + len(page["values"]) >= len(boards)}

    def columns(self, request, id):
        r"""GET /rest/agile/1.0/board/(\d+)/configuration"""
        names = list(self.boards.values())[int(id)]
        return {"columnConfig": {"columns": [{"name": n, "statuses": [{"id": n}]} for n in names]}}

    def cards(self, request, api):
        r"""GET /rest/(agile|software)/1.0/board/\d+/issue"""
        if self.cloud != (api == "software"):
            return self.refusal(410 if self.cloud else 404)
        issues = [self._issue(request, issue) for issue in self.issues.values()]
        return (self._by_token if self.cloud else self._counted)(request, "issues", issues)

    def _by_token(self, request, key, items):
        start = int(request.query.get("nextPageToken", 0))
        page, more = self.page(items, start, request.query["maxResults"])
        return {key: page, "isLast": not more} | ({"nextPageToken": str(more)} if more else {})

    def _counted(self, request, key, items):
        start = int(request.query.get("startAt", 0))
        page, _ = self.page(items, start, request.query["maxResults"])
        return {key: page, "startAt": start, "total": len(items)}

    def _matching(self, request):
        def holds(issue, term):
            if found := re.fullmatch(r'text ~ "(\w+)"', term):
                return mentions(issue, [found[1]])
            if found := re.fullmatch(r'project = "(\w+)"', term):
                return issue.key.startswith(f"{found[1]}-")
            return {
                "project is not EMPTY": True,
                "assignee = currentUser()": issue.mine,
                "statusCategory != Done": self.workflow[issue.column] != "done",
            }[term]

        terms = request.query["jql"].removesuffix(" ORDER BY updated DESC").split(" AND ")
        issues = reversed(self.issues.values())
        return [self._issue(request, i) for i in issues if all(holds(i, term) for term in terms)]

    def _status(self, name):
        return {"id": name, "name": name, "statusCategory": {"key": self.workflow[name]}}

    def _issue(self, request, issue):
        fields = {
            "summary": issue.title,
            "description": issue.body or None,
            "status": self._status(issue.column),
            "assignee": {"displayName": "me"} if issue.mine else None,
            "labels": issue.labels,
            "updated": "2026-01-02T03:04:05.000+0000",
        }
        wanted = request.query["fields"].split(",")
        return {"key": issue.key, "fields": {name: fields[name] for name in wanted}}
