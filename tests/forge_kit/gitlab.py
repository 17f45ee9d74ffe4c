"""GitLab's REST API v4, and the GraphQL in gitlab.graphql."""

import re
from urllib.parse import parse_qs

from tests.forge_kit.network import Answer
from tests.forge_kit.projects import WHEN, Forge, mentions
from tests.forge_kit.schemas import execute, gitlab_graphql

JOBS = {"passed": "SUCCESS", "failed": "FAILED", "pending": "RUNNING"}
REVIEWS = {"approve": "APPROVED", "request_changes": "REQUESTED_CHANGES", "comment": "REVIEWED"}
MESSAGES = {401: "401 Unauthorized", 404: "404 Not found", 405: "405 Method Not Allowed"}
USERS = {"reporter": 1, "colleague": 2, "stranger": 3}


def state_of(pull):
    return "opened" if pull.state == "open" else pull.state


class GitLab(Forge):
    host, token = "gitlab.test", "glpat-kit"
    issue_page, pull_page = "/-/issues/{}", "/-/merge_requests/{}"
    pull_ref = "refs/merge-requests/{}/head"

    def authorized(self, request):
        return request.headers.get("Private-Token") == self.token or super().authorized(request)

    def refusal(self, status, message=None):
        if status == 429:
            return Answer(status, b"Retry later\n")
        return Answer(status, {"message": message or MESSAGES.get(status, f"{status} Error")})

    def _paged(self, request, items):
        number, size = (
            int(request.query["page"]),
            min(int(request.query["per_page"]), self.page_size),
        )
        page, more = self.page(items, (number - 1) * size, size)
        return Answer(200, page, {"X-Next-Page": number + 1 if more else ""})

    def about(self, request, path):
        """GET /api/v4/projects/([^/]+)"""
        settings = {
            "default_branch": "main",
            "merge_method": "merge",
            "squash_option": "default_on",
        }
        return {"id": self.find(path).id, **settings}

    def issues(self, request, path):
        """GET /api/v4/projects/([^/]+)/issues"""
        query = request.query
        matching = [
            self._issue(issue)
            for issue in reversed(self.find(path).issues.values())
            if mentions(issue, query.get("search", "").split())
            and not (query.get("state") == "opened" and issue.closed)
            and (query["scope"] != "assigned_to_me" or issue.mine)
        ]
        return self._paged(request, matching)

    def issue(self, request, path, number):
        r"""GET /api/v4/projects/([^/]+)/issues/(\d+)"""
        issue = self.find(path).issues.get(int(number))
        return self._issue(issue) if issue else self.refusal(404)

    def notes(self, request, path, number):
        r"""GET /api/v4/projects/([^/]+)/issues/(\d+)/notes"""
        assert request.query["sort"] == "desc"
        notes = [
            {"author": {"id": USERS[c.author], "username": c.author}, "body": c.body}
            | {"system": False, "internal": c.hidden}
            for c in reversed(self.find(path).issues[int(number)].comments)
        ]
        event = {"author": {"id": 2, "username": "colleague"}, "body": "changed the description"}
        return self._paged(request, [*notes, event | {"system": True}])

    def members(self, request):
        """GET /api/v4/projects/[^/]+/members/all"""
        asked = parse_qs(request.query_string)["user_ids[]"]
        return self._paged(request, [{"id": 2, "username": "colleague"}] * ("2" in asked))

    def boards(self, request, path):
        """GET /api/v4/projects/([^/]+)/boards"""
        boards = [
            {
                "name": name,
                "lists": [{"label": {"name": c}, "position": n} for n, c in enumerate(columns)],
            }
            for name, columns in self.find(path).boards.items()
        ]
        return self._paged(request, boards)

    def pulls(self, request, path):
        """GET /api/v4/projects/([^/]+)/merge_requests"""
        query = request.query
        matching = [
            {"iid": pull.number}
            for pull in reversed(self.find(path).pulls.values())
            if mentions(pull, query.get("search", "").split())
            and query.get("state") in (None, state_of(pull))
            and query.get("source_branch") in (None, pull.branch)
        ]
        return self._paged(request, matching)

    def pull(self, request, path, number):
        r"""GET /api/v4/projects/([^/]+)/merge_requests/(\d+)"""
        return self._rest_pull(*self.find(path, number))

    def create(self, request, path):
        """POST /api/v4/projects/([^/]+)/merge_requests"""
        source, given = self.find(path), request.json
        wanted = given.get("target_project_id", source.id)
        project = next(each for each in self.projects.values() if each.id == wanted)
        branch, base, title = given["source_branch"], given["target_branch"], given["title"]
        if project.open_pull_of(source, branch, base):
            return self.refusal(409, ["Another open merge request already exists for this branch"])
        if not source.tip(branch):
            return self.refusal(422, ["Source branch does not exist"])
        more = {"body": self._text(given["description"]), "draft": title.startswith("Draft:")}
        pull = project.add_pull(branch, title, base, source, **more)
        return Answer(201, self._rest_pull(project, pull))

    def discussions(self, request, path, number):
        r"""GET /api/v4/projects/([^/]+)/merge_requests/(\d+)/discussions"""

        def note(said):
            fields = {"id": said.id, "body": said.body, "author": {"username": said.author}}
            if getattr(said, "path", None):
                position = {"new_path": said.path, f"{said.side}_line": said.line}
                fields |= {"position": position, "resolved": said.resolved}
            return fields | {"system": False}

        _, pull = self.find(path, number)
        notes = [{"id": 1, "body": "added 1 commit", "system": True}]
        notes += [note(said) for said in pull.reviews + pull.comments if said.body]
        return self._paged(request, [{"notes": [each]} for each in notes])

    def comment(self, request, path, number):
        r"""POST /api/v4/projects/([^/]+)/merge_requests/(\d+)/(?:discussions|notes)"""
        (project, pull), place = self.find(path, number), ()
        if position := request.json.get("position"):
            assert position["position_type"] == "text" and position["old_path"]
            assert position.items() >= self._rest_pull(project, pull)["diff_refs"].items()
            old, new = position.get("old_line"), position.get("new_line")
            if (old, new) not in project.shown_lines(pull, position["new_path"]):
                return self.refusal(400, 'Note {:line_code=>["must be a valid line code"]}')
            place = position["new_path"], new or old, "new" if new else "old"
        body = self._text(request.json["body"])
        return Answer(201, {"id": project.add_comment(pull.number, body, *place, author="me").id})

    def approve(self, request, path, number):
        r"""POST /api/v4/projects/([^/]+)/merge_requests/(\d+)/approve"""
        project, pull = self.find(path, number)
        assert request.json["sha"] == pull.head
        project.add_review(pull.number, "approve", author="me")
        return Answer(201, {"iid": pull.number})

    def merge(self, request, path, number):
        r"""PUT /api/v4/projects/([^/]+)/merge_requests/(\d+)/merge"""
        project, pull = self.find(path, number)
        if request.json["sha"] != pull.head:
            return self.refusal(409, "SHA does not match HEAD of source branch")
        if not project.can_merge(pull):
            return self.refusal(405)
        project.merge(pull.number, "squash" if request.json["squash"] else "merge")
        return self._rest_pull(project, pull)

    def trace(self, request, id):
        r"""GET /api/v4/projects/[^/]+/jobs/(\d+)/trace"""
        return Answer(200, self.check(id).log.encode())

    def graphql(self, request):
        """POST /api/graphql"""

        def project(_, fullPath):
            if not (found := self.projects.get(fullPath)):
                return None

            def several(_, iids, first):
                pulls = [pull for pull in found.pulls.values() if str(pull.number) in iids]
                return {"nodes": [self._node(found, pull) for pull in pulls[:first]]}

            return {
                "mergeRequests": several,
                "mergeRequest": lambda _, iid: self._node(found, found.pulls[int(iid)]),
            }

        def request_changes(_, input):
            self.find(input["projectPath"]).add_review(
                int(input["iid"]), "request_changes", author="me"
            )
            return {"errors": []}

        root = {"project": project, "mergeRequestRequestChanges": request_changes}
        return execute(gitlab_graphql(), request, root)

    def _text(self, text):
        assert not re.search(r"(?m)^/(merge|approve|close)\b", text), "It ran a quick action"
        return text

    def _issue(self, issue):
        return {
            "iid": issue.number,
            "title": issue.title,
            "description": issue.body or None,
            "author": {"id": USERS["reporter"], "username": "reporter"},
            "user_notes_count": len(issue.comments),
            "state": "closed" if issue.closed else "opened",
            "web_url": issue.url,
            "labels": issue.labels + ([issue.column] if issue.column else []),
            "assignees": [{"username": "me"}] if issue.mine else [],
            "updated_at": WHEN,
        }

    def _rest_pull(self, project, pull):
        base = project.tip(pull.base)
        return {
            "iid": pull.number,
            "web_url": pull.url,
            "title": pull.title,
            "state": state_of(pull),
            "draft": pull.draft,
            "author": {"username": pull.author},
            "sha": pull.head,
            "merge_commit_sha": pull.merge_commit,
            "updated_at": WHEN,
            "diff_refs": {"base_sha": base, "start_sha": base, "head_sha": pull.head},
        }

    def _node(self, project, pull):
        verdicts = {review.author: review.verdict for review in pull.reviews}
        users = [
            {"username": name, "mergeRequestInteraction": {"reviewState": REVIEWS[verdict]}}
            for name, verdict in verdicts.items()
        ]
        jobs = [
            {
                "id": f"gid://gitlab/Ci::Build/{check.id}",
                "name": check.name,
                "kind": "BUILD",
                "status": JOBS[check.state],
                "allowFailure": False,
                "webPath": f"/{pull.source.path}/-/jobs/{check.id}",
            }
            for check in project.checks.get(pull.head, {}).values()
        ]
        pipeline = {"id": "gid://gitlab/Ci::Pipeline/1", "status": "RUNNING"}
        return {
            "iid": str(pull.number),
            "webUrl": pull.url,
            "title": pull.title,
            "description": pull.body,
            "state": state_of(pull),
            "draft": pull.draft,
            "author": {"username": pull.author},
            "sourceBranch": pull.branch,
            "targetBranch": pull.base,
            "diffHeadSha": pull.head,
            "sourceProjectId": pull.source.id,
            "targetProjectId": project.id,
            "sourceProject": {"fullPath": pull.source.path},
            "mergeCommitSha": pull.merge_commit,
            "updatedAt": WHEN,
            "mergeStatusEnum": "CAN_BE_MERGED" if project.merged_tree(pull) else "CANNOT_BE_MERGED",
            "userNotesCount": sum(bool(said.body) for said in pull.reviews + pull.comments),
            "approvedBy": {"nodes": [u for u in users if verdicts[u["username"]] == "approve"]},
            "reviewers": {"nodes": users},
            "headPipeline": pipeline | {"jobs": self.connection(jobs)} if jobs else None,
        }
