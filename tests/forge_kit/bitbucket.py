"""Bitbucket Cloud's REST API 2.0. A check is a pipeline of one step, or a build status."""

import json
import re
from urllib.parse import urlencode

from tests.forge_kit.github import Logs
from tests.forge_kit.network import Answer
from tests.forge_kit.projects import WHEN, Forge

STATES = {"open": "OPEN", "merged": "MERGED", "closed": "DECLINED"}
RESULTS = {"passed": "SUCCESSFUL", "failed": "FAILED", "pending": "INPROGRESS"}
VERDICTS = {"approve": "approved", "request_changes": "changes_requested"}
STRATEGIES = {"merge_commit": "merge", "squash": "squash", "rebase_fast_forward": "rebase"}


def matches(pull, query):
    """Bitbucket's filter language, as far as `(a OR b) AND (c)`."""
    fields = {"id": pull.number, "state": STATES[pull.state], "title": pull.title}
    fields |= {"source.branch.name": pull.branch, "draft": pull.draft}
    if pull.draft and "draft" not in query:
        return False

    def holds(comparison):
        field, operator, value = comparison.split(" ", 2)
        have, want = fields[field], json.loads(value)
        return want.lower() in have.lower() if operator == "~" else have == want

    return all(any(map(holds, term.split(" OR "))) for term in query[1:-1].split(") AND ("))


def run_state(check):
    if check.state == "pending":
        return {"name": "IN_PROGRESS"}
    return {"name": "COMPLETED", "result": {"name": RESULTS[check.state]}}


class Bitbucket(Forge):
    host, token = "bitbucket.test", "bitbucket-kit"
    hosts = (host, f"api.{host}")
    issue_page, pull_page = "/issues/{}", "/pull-requests/{}"

    def refusal(self, status, message="Something went wrong"):
        body = {"type": "error", "error": {"message": message}}
        return Answer(status, b"" if status == 401 else body)

    def _paged(self, request, items, longest=100):
        assert int(request.query["pagelen"]) <= longest
        number, size = int(request.query.get("page", 1)), int(request.query["pagelen"])
        page, more = self.page(items, (number - 1) * min(size, self.page_size), size)
        query = f"{re.sub('&page=.*', '', request.query_string)}&{urlencode({'page': number + 1})}"
        return {"values": page} | (
            {"next": f"https://{request.host}{request.path}?{query}"} if more else {}
        )

    def about(self, request, path):
        """GET /2.0/repositories/([^/]+/[^/]+)"""
        return {"full_name": self.find(path).path, "mainbranch": {"name": "main"}}

    def branch(self, request):
        """GET /2.0/repositories/.+/refs/branches/main"""
        return {"merge_strategies": list(STRATEGIES), "default_merge_strategy": "squash"}

    def pulls(self, request, path):
        """GET /2.0/repositories/(.+)/pullrequests"""
        project = self.find(path)
        pulls = reversed(project.pulls.values())
        nodes = [self._pull(project, pull) for pull in pulls if matches(pull, request.query["q"])]
        for node in [] if request.query.get("fields") == "+values.participants" else nodes:
            del node["participants"]
        return self._paged(request, nodes, longest=50)

    def pull(self, request, path, number):
        r"""GET /2.0/repositories/(.+)/pullrequests/(\d+)"""
        return self._pull(*self.find(path, number))

    def create(self, request, path):
        """POST /2.0/repositories/(.+)/pullrequests"""
        project, given = self.find(path), request.json
        source = self.find(given["source"].get("repository", {}).get("full_name", path))
        branch, base = (given[end]["branch"]["name"] for end in ("source", "destination"))
        if not source.tip(branch):
            return self.refusal(400, f"source: branch not found: {branch}")
        pull = project.open_pull_of(source, branch, base) or project.add_pull(
            branch, "", base, source
        )
        pull.title, pull.body, pull.draft = given["title"], given["description"], given["draft"]
        return Answer(201, self._pull(project, pull))

    def comments(self, request, path, number):
        r"""GET /2.0/repositories/(.+)/pullrequests/(\d+)/comments"""

        def comment(said):
            fields = {
                "id": said.id,
                "content": {"raw": said.body},
                "user": {"nickname": said.author},
            }
            if getattr(said, "path", None):
                fields["inline"] = {
                    "path": said.path,
                    "to" if said.side == "new" else "from": said.line,
                }
                fields |= {"resolution": {"type": "comment_resolution"}} if said.resolved else {}
            return fields | {"deleted": False}

        _, pull = self.find(path, number)
        return self._paged(request, [comment(c) for c in pull.reviews + pull.comments if c.body])

    def comment(self, request, path, number):
        r"""POST /2.0/repositories/(.+)/pullrequests/(\d+)/comments"""
        (project, pull), inline = self.find(path, number), request.json.get("inline", {})
        line, side = inline.get("to") or inline.get("from"), "old" if "from" in inline else "new"
        body = request.json["content"]["raw"]
        made = project.add_comment(pull.number, body, inline.get("path"), line, side, author="me")
        return Answer(201, {"id": made.id})

    def judge(self, request, path, number, verdict):
        r"""POST /2.0/repositories/(.+)/pullrequests/(\d+)/(approve|request-changes)"""
        project, pull = self.find(path, number)
        project.add_review(pull.number, verdict.replace("-", "_"), author="me")
        return {"type": "participant"}

    def merge(self, request, path, number):
        r"""POST /2.0/repositories/(.+)/pullrequests/(\d+)/merge"""
        project, pull = self.find(path, number)
        if not project.can_merge(pull):
            return self.refusal(400, "You can't merge until you resolve all merge conflicts.")
        project.merge(pull.number, STRATEGIES[request.json["merge_strategy"]])
        return self._pull(project, pull)

    def statuses(self, request, path, commit):
        r"""GET /2.0/repositories/(.+)/commit/(\w+)/statuses"""
        project = self.find(path)
        statuses = [
            {
                "key": str(check.id),
                "name": check.name,
                "state": RESULTS[check.state],
                "description": check.log if check.external else "",
                "url": f"{project.url}/{'' if check.external else 'pipelines/'}results/{check.id}",
            }
            for head, checks in project.checks.items()
            for check in checks.values()
            if head.startswith(commit)
        ]
        return self._paged(request, statuses)

    def pipelines(self, request, path):
        """GET /2.0/repositories/(.+)/pipelines/"""
        runs = [
            {
                "build_number": check.id,
                "state": run_state(check),
                "target": {
                    "commit": {"hash": head},
                    "selector": {"type": "custom", "pattern": name},
                },
            }
            for head, checks in self.find(path).checks.items()
            for name, check in checks.items()
            if not check.external
        ]
        return self._paged(request, sorted(runs, key=lambda run: -run["build_number"]))

    def steps(self, request, id):
        r"""GET /2.0/repositories/.+/pipelines/(\d+)/steps/"""
        step = {"uuid": f"{{{id}}}", "started_on": WHEN, "state": run_state(self.check(id))}
        return self._paged(request, [step])

    def log(self, request, id):
        r"""GET /2.0/repositories/.+/pipelines/\d+/steps/%7B(\d+)%7D/log"""
        return Answer(307, headers={"Location": f"https://{Logs.host}/{id}"})

    def _pull(self, project, pull):
        def end(project, branch, commit):
            place = {"branch": {"name": branch}, "repository": {"full_name": project.path}}
            return place | {"commit": {"hash": commit[:12]}}

        verdicts = {review.author: VERDICTS.get(review.verdict) for review in pull.reviews}
        return {
            "id": pull.number,
            "links": {"html": {"href": pull.url}},
            "title": pull.title,
            "description": pull.body,
            "state": STATES[pull.state],
            "draft": pull.draft,
            "author": {"nickname": pull.author},
            "source": end(pull.source, pull.branch, pull.head),
            "destination": end(project, pull.base, project.tip(pull.base)),
            "merge_commit": pull.merge_commit and {"hash": pull.merge_commit[:12]},
            "comment_count": sum(bool(said.body) for said in pull.reviews + pull.comments),
            "participants": [{"user": {"nickname": n}, "state": v} for n, v in verdicts.items()],
            "updated_on": WHEN,
        }
