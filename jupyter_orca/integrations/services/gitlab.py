"""Merge requests on GitLab."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from msgspec.structs import replace

from jupyter_orca.api.errors import ErrorCode, OrcaError
from jupyter_orca.integrations.services.api import batches
from jupyter_orca.integrations.services.forge import (
    Check,
    CheckState,
    Conventions,
    LineComment,
    MergeMethod,
    Pull,
    PullState,
    PullStatus,
    Review,
    ReviewComment,
    Verdict,
)
from jupyter_orca.integrations.services.gitlab_project import GitLabProject, inert
from jupyter_orca.integrations.services.gitlab_queries import (
    MORE_JOBS,
    PULL,
    REQUEST_CHANGES,
    SEVERAL,
    STATUS,
)
from jupyter_orca.integrations.services.logs import log_text, summary
from jupyter_orca.integrations.services.replies import dig

# GitLab refuses a query that is too complex, and each merge request in it adds to that.
BATCH = 34
STATES: dict[str, PullState] = {"merged": "merged", "closed": "closed"}
CHECK_STATES: dict[str, CheckState] = {
    "SUCCESS": "passed",
    "FAILED": "failed",
    "CANCELED": "failed",
    "SKIPPED": "skipped",
}
VERDICTS: dict[str, Verdict] = {"REQUESTED_CHANGES": "request_changes", "REVIEWED": "comment"}
# After a read has shown that the login is good, 401 is how GitLab says "not you".
MEANINGS: dict[int, ErrorCode] = {401: "forbidden", 409: "stale"}


class GitLab(GitLabProject):
    def conventions(self) -> Conventions:
        found = self._api.get(self._root, self._what)
        plain: MergeMethod = "rebase" if found.get("merge_method") == "ff" else "merge"
        methods: dict[str, list[MergeMethod]] = {
            "never": [plain],
            "always": ["squash"],
            "default_on": ["squash", plain],
        }
        return Conventions(
            default_branch=found.get("default_branch") or "main",
            merge_methods=methods.get(found.get("squash_option"), [plain, "squash"]),
        )

    def _several(self, numbers: Sequence[int], fields: str, size: int) -> dict[int, Any]:
        found: dict[int, Any] = {}
        for batch in batches(numbers, size):
            query, iids = SEVERAL.format(count=len(batch), fields=fields), list(map(str, batch))
            data = self._api.graphql(query, self._what, path=self._path, iids=iids)
            if not data["project"]:
                raise self._api.missing(self._what)
            found |= {int(node["iid"]): node for node in data["project"]["mergeRequests"]["nodes"]}
        return found

    def list_pulls(
        self,
        text: str = "",
        state: PullState | None = "open",
        branch: str | None = None,
        limit: int = 50,
    ) -> list[Pull]:
        wanted = {"state": "opened" if state == "open" else state, "source_branch": branch}
        found = self._each(
            "merge_requests",
            self._what,
            **wanted,
            search=text,
            order_by="updated_at",
            view="simple",
        )
        # REST can search on every version, and only GraphQL names a fork.
        numbers = [each["iid"] for each in islice(found, limit)]
        nodes = self._several(numbers, f"{PULL} description", 100)
        return [_pull(nodes[number]) for number in numbers if number in nodes]

    def get_pull(self, number: int) -> Pull:
        if not (node := self._several([number], f"{PULL} description", 1).get(number)):
            raise self._api.missing(self._named(number))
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
        request = {
            "source_branch": branch,
            "target_branch": base,
            "title": f"Draft: {title}" if draft else title,
            "description": inert(body),
        }
        if fork:
            request["target_project_id"] = self._api.get(self._root, self._what)["id"]
        path = f"{self._address(fork or self.project.path)}/merge_requests"
        made = self._api.write("POST", path, request, self._what)
        return Pull(
            number=made["iid"],
            url=made["web_url"],
            title=made["title"],
            body=body,
            state="open",
            draft=made["draft"],
            author=made["author"]["username"],
            branch=branch,
            head=made["sha"] or "",
            base=base,
            fork=fork,
            ref=f"refs/merge-requests/{made['iid']}/head",
            merge_commit=None,
            updated=made["updated_at"],
        )

    def statuses(self, numbers: Sequence[int]) -> dict[int, PullStatus]:
        return {n: self._status(node) for n, node in self._several(numbers, STATUS, BATCH).items()}

    def _status(self, node: Any) -> PullStatus:
        verdicts: dict[str, Verdict] = {}
        for each in dig(node, "reviewers", "nodes") or []:
            if verdict := VERDICTS.get(dig(each, "mergeRequestInteraction", "reviewState")):
                verdicts[each["username"]] = verdict
        for each in dig(node, "approvedBy", "nodes") or []:
            verdicts[each["username"]] = "approve"
        conflicts = {"CAN_BE_MERGED": False, "CANNOT_BE_MERGED": True}
        return PullStatus(
            pull=_pull(node),
            reviews=[Review(author=name, verdict=verdict) for name, verdict in verdicts.items()],
            checks=self._checks(node) if node["headPipeline"] else [],
            comments=node["userNotesCount"] or 0,
            conflicts=conflicts.get(node["mergeStatusEnum"]),
        )

    def _checks(self, node: Any) -> list[Check]:
        pipeline = node["headPipeline"]
        jobs, page = dig(pipeline, "jobs", "nodes") or [], dig(pipeline, "jobs", "pageInfo")
        if page and page["hasNextPage"]:
            path = ["project", "mergeRequest", "headPipeline", "jobs"]
            place = {"path": self._path, "iid": node["iid"], "after": page["endCursor"]}
            jobs.extend(self._api.nodes(MORE_JOBS, path, self._what, **place))
        # A pipeline whose own file is wrong fails without any job.
        return [self._check(job) for job in jobs or [pipeline | {"name": "pipeline"}]]

    def _check(self, job: Any) -> Check:
        state = CHECK_STATES.get(job["status"], "pending")
        if job.get("allowFailure") and job["status"] in ("FAILED", "MANUAL"):
            state = "skipped"
        # The page's path also says whose job it is: a fork runs its own pipelines.
        page = job.get("webPath") or job.get("path") or ""
        return Check(
            id=f"{job.get('kind', 'PIPELINE')}:{page or job['id']}",
            name=job["name"],
            state=state,
            url=f"https://{self.project.host}{page}" if page else None,
        )

    def check_log(self, check: str) -> str:
        if job := re.fullmatch(r"BUILD:/(.+)/-/jobs/(\d+)", check):
            path = f"{self._address(job[1])}/jobs/{job[2]}/trace"
            return log_text(self._api.request("GET", path, None, "log of that job").body)
        if run := re.fullmatch(r"PIPELINE:/(.+)/-/pipelines/(\d+)", check):
            found = self._api.get(f"{self._address(run[1])}/pipelines/{run[2]}", "such pipeline")
            return summary(found.get("yaml_errors"), found["web_url"])
        return "This job ran in another pipeline or service, and GitLab keeps no log of it."

    def review_comments(self, number: int) -> list[ReviewComment]:
        page = f"{self.project.url}/-/merge_requests/{number}"
        return [
            ReviewComment(
                id=str(note["id"]),
                author=note["author"]["username"],
                body=note["body"],
                path=dig(note, "position", "new_path"),
                line=dig(note, "position", "new_line") or dig(note, "position", "old_line"),
                resolved=bool(note.get("resolved")),
                url=f"{page}#note_{note['id']}",
            )
            for thread in self._each(f"merge_requests/{number:d}/discussions", self._named(number))
            for note in thread["notes"]
            if not note["system"]
        ]

    def submit_review(
        self, number: int, head: str, verdict: Verdict, body: str, comments: Sequence[LineComment]
    ) -> None:
        root, what = f"{self._root}/merge_requests/{number:d}", self._named(number)
        commits = self._api.get(root, what)["diff_refs"]
        if dig(commits, "head_sha") != head:
            raise OrcaError("stale", f"The {what} has new commits. Fetch and review them first.")

        def post(path: str, **request: object) -> Callable[[], object]:
            return partial(self._api.write, "POST", f"{root}/{path}", request, what, MEANINGS)

        # The verdict goes first: it is what GitLab is likeliest to refuse.
        writes = [post("approve", sha=head)] if verdict == "approve" else []
        writes += [partial(self._request_changes, number)] if verdict == "request_changes" else []
        for each in comments:
            position = commits | _position(each)
            writes.append(post("discussions", body=inert(each.body), position=position))
        writes += [post("notes", body=inert(body))] if body.strip() else []
        self._api.in_turn(writes, "the review")

    def _request_changes(self, number: int) -> None:
        what = self._named(number)
        data = self._api.graphql(REQUEST_CHANGES, what, path=self._path, iid=str(number))
        if errors := dig(data, "mergeRequestRequestChanges", "errors"):
            raise OrcaError(
                "refused",
                f"GitLab won't let you request changes ({errors[0]}). Have yourself made a "
                "reviewer, or submit the review as comments.",
            )

    def merge(self, number: int, head: str, method: MergeMethod) -> Pull:
        pull = self.get_pull(number)
        request = {"sha": head, "squash": method == "squash", "should_remove_source_branch": False}
        path = f"{self._root}/merge_requests/{number:d}/merge"
        done = self._api.write("PUT", path, request, self._named(number), MEANINGS)
        commit = done.get("merge_commit_sha") or done.get("squash_commit_sha")
        return replace(pull, state=STATES.get(done["state"], "open"), merge_commit=commit)

    def _named(self, number: int) -> str:
        return f"merge request {self.project.path}!{number}"


def _position(comment: LineComment) -> dict[str, object]:
    old, new = (comment.line, None) if comment.side == "old" else (comment.old_line, comment.line)
    return {
        "position_type": "text",
        "old_path": comment.old_path or comment.path,
        "new_path": comment.path,
        **{name: line for name, line in (("old_line", old), ("new_line", new)) if line},
    }


def _pull(node: Any) -> Pull:
    fork = dig(node, "sourceProject", "fullPath") or "ghost/deleted"
    return Pull(
        number=int(node["iid"]),
        url=node["webUrl"],
        title=node["title"],
        body=node.get("description") or "",
        state=STATES.get(node["state"], "open"),
        draft=node["draft"],
        author=dig(node, "author", "username") or "ghost",
        branch=node["sourceBranch"],
        head=node["diffHeadSha"] or "",
        base=node["targetBranch"],
        fork=None if node["sourceProjectId"] == node["targetProjectId"] else fork,
        ref=f"refs/merge-requests/{node['iid']}/head",
        merge_commit=node["mergeCommitSha"],
        updated=node["updatedAt"],
    )
