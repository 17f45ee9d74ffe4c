"""Pull requests on GitHub."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.integrations.services import github_queries as queries
from jupyter_orca.integrations.services.api import Api, batches
from jupyter_orca.integrations.services.forge import (
    Check,
    CheckState,
    Conventions,
    LineComment,
    MergeMethod,
    Project,
    Pull,
    PullState,
    PullStatus,
    Review,
    ReviewComment,
    Verdict,
)
from jupyter_orca.integrations.services.logs import log_text, summary
from jupyter_orca.integrations.services.replies import dig

BATCH = 50
CHECK_STATES: dict[str | None, CheckState] = {
    "SUCCESS": "passed",
    "NEUTRAL": "skipped",
    "SKIPPED": "skipped",
    "PENDING": "pending",
    "EXPECTED": "pending",
    None: "pending",
}
VERDICTS: dict[str, Verdict] = {"APPROVED": "approve", "CHANGES_REQUESTED": "request_changes"}
METHODS: dict[MergeMethod, str] = {
    "merge": "mergeCommitAllowed",
    "squash": "squashMergeAllowed",
    "rebase": "rebaseMergeAllowed",
}
SEARCH_STATES = {"open": "is:open", "merged": "is:merged", "closed": "is:closed is:unmerged"}


def author(node: Any) -> str:
    return dig(node, "author", "login") or "ghost"


class Repository:
    """What GitHub's forge and tracker share."""

    def __init__(self, api: Api, project: Project) -> None:
        self._api, self.project = api, project
        self._place = dict(zip(("owner", "name"), project.path.split("/"), strict=True))
        self._what = f"repository {project.path}"

    def _ask(self, query: str, what: str, **variables: object) -> Any:
        return self._api.graphql(query, what, **self._place, **variables)["repository"]

    def _each(self, query: str, path: list[str], what: str, **variables: object) -> Iterator[Any]:
        return self._api.nodes(query, ["repository", *path], what, **self._place, **variables)

    def _search(self, query: str, *terms: str) -> Iterator[Any]:
        text = " ".join(filter(None, [f"repo:{self.project.path} sort:updated-desc", *terms]))
        return self._api.nodes(query, ["search"], self._what, **self._place, text=text)


class GitHub(Repository):
    def conventions(self) -> Conventions:
        found = self._ask(queries.CONVENTIONS, self._what)
        allowed = [method for method, flag in METHODS.items() if found[flag]]
        allowed.sort(key=lambda method: method.upper() != found["viewerDefaultMergeMethod"])
        default = dig(found, "defaultBranchRef", "name") or "main"
        return Conventions(default_branch=default, merge_methods=allowed)

    def list_pulls(
        self,
        text: str = "",
        state: PullState | None = "open",
        branch: str | None = None,
        limit: int = 50,
    ) -> list[Pull]:
        if text:
            terms = [
                "is:pr",
                SEARCH_STATES.get(state or "", ""),
                f"head:{branch}" if branch else "",
            ]
            found = self._search(queries.SEARCH, *terms, text)
        else:
            # Unlike a search, this knows of a pull request from the moment it is opened.
            states = [state.upper()] if state else None
            found = self._each(
                queries.LIST, ["pullRequests"], self._what, states=states, branch=branch
            )
        return [_pull(node) for node in islice(found, limit)]

    def get_pull(self, number: int) -> Pull:
        what = self._named(number)
        if not (node := self._ask(queries.GET, what, number=number)["pullRequest"]):
            raise self._api.missing(what)
        return _pull(node)

    def open_pull(
        self,
        *,
        branch: str,
        base: str,
        title: str,
        body: str,
        draft: bool = False,
        fork: str | None = None,
    ) -> Pull:
        request = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}
        if fork:
            request |= {"head": f"{fork.split('/')[0]}:{branch}", "head_repo": fork}
        made = self._api.write("POST", f"repos/{self.project.path}/pulls", request, self._what)
        return Pull(
            number=made["number"],
            url=made["html_url"],
            title=title,
            body=body,
            state="open",
            draft=draft,
            author=made["user"]["login"],
            branch=branch,
            head=made["head"]["sha"],
            base=base,
            fork=fork,
            ref=f"refs/pull/{made['number']}/head",
            merge_commit=None,
            updated=made["updated_at"],
        )

    def statuses(self, numbers: Sequence[int]) -> dict[int, PullStatus]:
        found: dict[int, PullStatus] = {}
        for batch in batches(numbers, BATCH):
            wanted = " ".join(f"p{n:d}: pullRequest(number: {n:d}) {{ ...Status }}" for n in batch)
            nodes = self._ask(queries.in_repository(wanted) + queries.STATUS, self._what)
            found |= {node["number"]: self._status(node) for node in nodes.values() if node}
        return found

    def _status(self, node: Any) -> PullStatus:
        # A later remark doesn't take back an approval, or a request for changes.
        reviews = node["latestReviews"]["nodes"] + node["latestOpinionatedReviews"]["nodes"]
        verdicts = {
            author(each): VERDICTS.get(each["state"], "comment") for each in reviews if each
        }
        last = next(iter(node["commits"]["nodes"]), None)
        rollup = dig(last, "commit", "statusCheckRollup")
        runs = self._whole(rollup, "contexts", queries.MORE_CHECKS) if rollup else []
        # A workflow that ran again for the same commit leaves its earlier runs in the list.
        runs.sort(key=lambda run: run.get("databaseId") or 0)
        latest = {
            (str(run.get("checkSuite")), run.get("name") or run["context"]): run for run in runs
        }
        return PullStatus(
            pull=_pull(node),
            reviews=[Review(author=name, verdict=verdict) for name, verdict in verdicts.items()],
            checks=[_check(run) for run in latest.values()],
            comments=node["totalCommentsCount"] or 0,
            conflicts={"MERGEABLE": False, "CONFLICTING": True}.get(node["mergeable"]),
        )

    def _whole(self, node: Any, connection: str, more: str) -> list[Any]:
        """A nested connection's first page, and any that follow."""
        found, page = list(filter(None, node[connection]["nodes"])), node[connection]["pageInfo"]
        if page["hasNextPage"]:
            path = ["node", connection]
            found += self._api.nodes(more, path, self._what, id=node["id"], after=page["endCursor"])
        return found

    def check_log(self, check: str) -> str:
        if not (run := self._api.graphql(queries.CHECK, "such check", id=check)["node"]):
            raise self._api.missing("such check")
        if dig(run, "checkSuite", "app", "slug") == "github-actions":
            path = f"repos/{self.project.path}/actions/jobs/{run['databaseId']}/logs"
            try:
                return log_text(self._api.request("GET", path, None, "log of that check").body)
            except OrcaError as error:
                # Logs expire, and a job that never started has none.
                if error.code != "not_found":
                    raise
        parts = ("title", "summary", "text", "description", "detailsUrl", "targetUrl")
        return summary(*map(run.get, parts))

    def review_comments(self, number: int) -> list[ReviewComment]:
        def each(query: str, connection: str) -> Iterator[Any]:
            return self._each(
                query, ["pullRequest", connection], self._named(number), number=number
            )

        nodes: list[tuple[Any, Any]] = [
            (node, {}) for name, query in queries.REMARKS.items() for node in each(query, name)
        ]
        for thread in each(queries.THREADS, "reviewThreads"):
            nodes += [
                (node, thread) for node in self._whole(thread, "comments", queries.MORE_OF_THREAD)
            ]
        return [
            ReviewComment(
                id=node["id"],
                author=author(node),
                body=node["body"],
                url=node["url"],
                path=thread.get("path"),
                line=thread.get("line") or thread.get("originalLine"),
                resolved=thread.get("isResolved", False),
            )
            for node, thread in nodes
            if node["body"].strip() and node.get("state") != "PENDING"
        ]

    def submit_review(
        self, number: int, head: str, verdict: Verdict, body: str, comments: Sequence[LineComment]
    ) -> None:
        sides = {"old": "LEFT", "new": "RIGHT"}
        review = {
            "commit_id": head,
            "event": verdict.upper(),
            "body": body or ("" if verdict == "approve" else "See the comments."),
            "comments": [
                {"path": each.path, "body": each.body, "line": each.line, "side": sides[each.side]}
                for each in comments
            ],
        }
        path = f"repos/{self.project.path}/pulls/{number:d}/reviews"
        self._api.write("POST", path, review, self._named(number))

    def merge(self, number: int, head: str, method: MergeMethod) -> Pull:
        pull, request = self.get_pull(number), {"sha": head, "merge_method": method}
        path = f"repos/{self.project.path}/pulls/{number:d}/merge"
        done = self._api.write("PUT", path, request, self._named(number), {409: "stale"})
        return replace(pull, state="merged", merge_commit=done["sha"])

    def _named(self, number: int) -> str:
        return f"pull request {self.project.path}#{number}"


def _pull(node: Any) -> Pull:
    fork = dig(node, "headRepository", "nameWithOwner") or "ghost/deleted"
    return Pull(
        number=node["number"],
        url=node["url"],
        title=node["title"],
        body=node.get("body", ""),
        state=node["state"].lower(),
        draft=node["isDraft"],
        author=author(node),
        branch=node["headRefName"],
        head=node["headRefOid"],
        base=node["baseRefName"],
        fork=fork if node["isCrossRepository"] else None,
        ref=f"refs/pull/{node['number']}/head",
        merge_commit=dig(node, "mergeCommit", "oid"),
        updated=node["updatedAt"],
    )


def _check(run: Any) -> Check:
    return Check(
        id=run["id"],
        name=run.get("name") or run["context"],
        state=CHECK_STATES.get(run.get("state") or run["conclusion"], "failed"),
        url=run.get("detailsUrl") or run.get("targetUrl"),
    )
