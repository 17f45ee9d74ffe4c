"""GitHub Enterprise Server: GraphQL, and the REST calls that write or fetch a log."""

from tests.forge_kit.network import Answer, Service
from tests.forge_kit.projects import WHEN, Forge, mentions
from tests.forge_kit.schemas import Refusal, execute, github_graphql, github_rest

REVIEWS = {"approve": "APPROVED", "request_changes": "CHANGES_REQUESTED", "comment": "COMMENTED"}
CONCLUSIONS = {"passed": "SUCCESS", "failed": "FAILURE", "pending": None}
MESSAGES = {
    401: "Bad credentials",
    404: "Not Found",
    429: "You have exceeded a secondary rate limit.",
}


def found(value, what):
    if not value:
        raise Refusal(f"Could not resolve to {what}.", type="NOT_FOUND")
    return value


class GitHub(Forge):
    host, token = "github.test", "gho_kit"
    issue_page, pull_page, pull_ref = "/issues/{}", "/pull/{}", "refs/pull/{}/head"

    def __init__(self, folder):
        super().__init__(folder)
        self._nodes = {}

    def refusal(self, status, message=None):
        return Answer(status, {"message": message or MESSAGES.get(status, "Server Error")})

    def answer(self, request):
        def respond():
            try:
                return Forge.answer(self, request)
            except Answer as refusal:
                return refusal

        return respond() if request.path == "/api/graphql" else github_rest(request, respond)

    def graphql(self, request):
        """POST /api/graphql"""
        root = {
            "repository": lambda _, owner, name, **other: self._repository(f"{owner}/{name}"),
            "search": self._search,
            "node": lambda _, id: found(self._nodes.get(id), "a node"),
        }
        return execute(github_graphql(), request, root)

    def create(self, request, path):
        """POST /api/v3/repos/(.+)/pulls"""
        project, given = self.find(path), request.json
        source, branch = self.find(given.get("head_repo", path)), given["head"].split(":")[-1]
        if not source.tip(branch) or project.open_pull_of(source, branch, given["base"]):
            cause = "A pull request already exists" if source.tip(branch) else "No such head"
            errors = [{"code": "custom", "message": f"{cause} for {branch}."}]
            return Answer(422, {"message": "Validation Failed", "errors": errors})
        more = {"body": given["body"], "draft": given["draft"]}
        pull = project.add_pull(branch, given["title"], given["base"], source, **more)
        made = {"number": pull.number, "html_url": pull.url, "updated_at": WHEN}
        return Answer(201, made | {"user": {"login": "me"}, "head": {"sha": pull.head}})

    def review(self, request, path, number):
        r"""POST /api/v3/repos/(.+)/pulls/(\d+)/reviews"""
        (project, pull), given = self.find(path, number), request.json
        if given["event"] != "COMMENT" and pull.author == "me":
            return self.refusal(422, "Can not approve or request changes on your own pull request")
        for each in given["comments"]:
            shown = project.shown_lines(pull, each["path"])
            if each["line"] not in [pair[each["side"] == "RIGHT"] for pair in shown]:
                return self.refusal(422, "Line could not be resolved")
        review = project.add_review(pull.number, given["event"].lower(), given["body"], author="me")
        for each in given["comments"]:
            place = each["path"], each["line"], "new" if each["side"] == "RIGHT" else "old"
            project.add_comment(pull.number, each["body"], *place, author="me")
        return {"id": review.id, "state": REVIEWS[review.verdict]}

    def merge(self, request, path, number):
        r"""PUT /api/v3/repos/(.+)/pulls/(\d+)/merge"""
        project, pull = self.find(path, number)
        if request.json["sha"] != pull.head:
            return self.refusal(409, "Head branch was modified. Review and try the merge again.")
        if not project.can_merge(pull):
            return self.refusal(405, "Pull Request is not mergeable")
        project.merge(pull.number, request.json["merge_method"])
        return {"sha": pull.merge_commit, "merged": True}

    def log(self, request, id):
        r"""GET /api/v3/repos/.+/actions/jobs/(\d+)/logs"""
        if not self.check(id).log:
            return self.refusal(404)
        return Answer(302, headers={"Location": f"https://{Logs.host}/{id}"})

    def _node(self, kind, id, **fields):
        self._nodes[f"{kind}_{id}"] = node = {"__typename": kind, "id": f"{kind}_{id}", **fields}
        return node

    def _repository(self, path):
        project = found(self.projects.get(path), f"a Repository with the name '{path}'")

        def numbered(_, number):
            item = project.issues.get(number) or project.pulls.get(number)
            return self._item(project, found(item, f"an issue with the number of {number}"))

        def pulls(_, states=None, headRefName=None, **paging):
            matching = [
                self._pull(project, pull)
                for pull in reversed(project.pulls.values())
                if (not states or pull.state.upper() in states)
                and headRefName in (None, pull.branch)
            ]
            return self.connection(matching)(**paging)

        def boards(_, **paging):
            return self.connection([self._board(project, name) for name in project.boards])(
                **paging
            )

        return {
            "id": project.id,
            "defaultBranchRef": {"name": "main"},
            "viewerDefaultMergeMethod": "SQUASH",
            **dict.fromkeys(
                ("mergeCommitAllowed", "squashMergeAllowed", "rebaseMergeAllowed"), True
            ),
            "issueOrPullRequest": numbered,
            "pullRequest": lambda _, number: self._pull(
                project, found(project.pulls.get(number), f"a PullRequest with the number {number}")
            ),
            "pullRequests": pulls,
            "projectsV2": boards,
        }

    def _search(self, _, query, **paging):
        terms = query.split()
        project = self.projects.get(terms[0].removeprefix("repo:"))
        items = (project.pulls if "is:pr" in terms else project.issues) if project else {}
        nodes = [
            self._item(project, item)
            for item in reversed(items.values())
            if mentions(item, [term for term in terms if ":" not in term])
            and ("assignee:@me" not in terms or item.mine)
        ]
        states = {term[3:].upper() for term in terms} & {"OPEN", "CLOSED", "MERGED"}
        return self.connection([n for n in nodes if not states or n["state"] in states])(**paging)

    def _item(self, project, item):
        if item.number in project.pulls:
            return self._pull(project, item)
        state = "CLOSED" if item.closed else "OPEN"
        comments = [
            {
                "author": {"__typename": "User", "login": said.author},
                "authorAssociation": "MEMBER" if said.author == "colleague" else "NONE",
                "body": said.body,
                "isMinimized": said.hidden,
            }
            for said in item.comments
        ]
        return self._shared("Issue", item, state, item.labels, ["me"] if item.mine else []) | {
            "author": {"__typename": "User", "login": "reporter"},
            "comments": lambda _, last: {"nodes": comments[-last:]},
        }

    def _shared(self, kind, item, state, labels=(), assignees=()):
        return {key: getattr(item, key) for key in ("number", "url", "title", "body")} | {
            "__typename": kind,
            "state": state,
            "updatedAt": WHEN,
            "labels": self.connection([{"name": name} for name in labels]),
            "assignees": self.connection([{"login": name} for name in assignees]),
        }

    def _board(self, project, name):
        def card(issue):
            value = {"__typename": "ProjectV2ItemFieldSingleSelectValue", "name": issue.column}
            content = self._item(project, issue)
            return {
                "isArchived": False,
                "content": content,
                "fieldValueByName": issue.column and value,
            }

        options = [{"name": column} for column in project.boards[name]]
        draft = {"isArchived": False, "content": {"__typename": "DraftIssue"}}
        return self._node(
            "ProjectV2",
            f"{project.id}{name}",
            title=name,
            closed=False,
            field={"__typename": "ProjectV2SingleSelectField", "options": options},
            items=self.connection([draft, *map(card, project.issues.values())]),
        )

    def _pull(self, project, pull):
        def said(item, **more):
            url, author = f"{pull.url}#{item.id}", {"__typename": "User", "login": item.author}
            return {"id": item.id, "author": author, "body": item.body, "url": url, **more}

        def latest(reviews):
            return self.connection(list({r["author"]["login"]: r for r in reviews}.values()))

        reviews = [said(review, state=REVIEWS[review.verdict]) for review in pull.reviews]
        threads = {}
        for each in pull.comments:
            threads.setdefault((each.path, each.line), []).append(each)
        general = threads.pop((None, None), [])
        checks = [
            self._check(project, check) for check in project.checks.get(pull.head, {}).values()
        ]
        rollup = self._node("StatusCheckRollup", pull.head, contexts=self.connection(checks))
        return self._shared("PullRequest", pull, pull.state.upper()) | {
            "isDraft": pull.draft,
            "author": {"__typename": "User", "login": pull.author},
            "headRefName": pull.branch,
            "headRefOid": pull.head,
            "baseRefName": pull.base,
            "isCrossRepository": pull.source is not project,
            "headRepository": {"nameWithOwner": pull.source.path},
            "mergeCommit": pull.merge_commit and {"oid": pull.merge_commit},
            "mergeable": lambda _: "MERGEABLE" if project.merged_tree(pull) else "CONFLICTING",
            "totalCommentsCount": len(pull.comments) + sum(bool(r.body) for r in pull.reviews),
            "reviews": self.connection(reviews),
            "latestReviews": latest(reviews),
            "latestOpinionatedReviews": latest(r for r in reviews if r["state"] != "COMMENTED"),
            "comments": self.connection(list(map(said, general))),
            "commits": self.connection(
                [{"commit": {"statusCheckRollup": rollup if checks else None}}]
            ),
            "reviewThreads": self.connection(
                [
                    self._node(
                        "PullRequestReviewThread",
                        thread[0].id,
                        path=path,
                        line=line,
                        isResolved=thread[0].resolved,
                        comments=self.connection([said(c, state="SUBMITTED") for c in thread]),
                    )
                    for (path, line), thread in threads.items()
                ]
            ),
        }

    def _check(self, project, check):
        url, conclusion = f"{project.url}/runs/{check.id}", CONCLUSIONS[check.state]
        if check.external:
            fields = {"context": check.name, "description": check.log, "targetUrl": url}
            return self._node("StatusContext", check.id, state=conclusion or "PENDING", **fields)
        run = {"event": "pull_request", "workflow": {"name": "CI"}}
        return self._node(
            "CheckRun",
            check.id,
            databaseId=check.id,
            name=check.name,
            status="COMPLETED" if conclusion else "IN_PROGRESS",
            conclusion=conclusion,
            detailsUrl=url,
            checkSuite={"app": {"slug": "github-actions"}, "workflowRun": run},
        )


class Logs(Service):
    """The storage that a request for a log is sent on to. No token may arrive here."""

    host = "storage.test"

    def __init__(self, *forges):
        self._forges = forges

    def answer(self, request):
        assert "Authorization" not in request.headers
        check = next(filter(None, (forge.check(request.path[1:]) for forge in self._forges)))
        return Answer(200, check.log.encode())
