"""Pull requests on Bitbucket Cloud."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote, urlsplit

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.integrations.services.api import Api, address, batches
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

# For each commit, when its build statuses were last read, and what they were.
Statuses = dict[str, tuple[float, list[Check]]]

PAGE = 50
# Build statuses take a request for each commit, so only this many are read in one refresh.
SINGLES = 3
STATES: dict[PullState, list[str]] = {
    "open": ["OPEN"],
    "merged": ["MERGED"],
    "closed": ["DECLINED", "SUPERSEDED"],
}
ANY_STATE = [name for names in STATES.values() for name in names]
# A list leaves drafts out unless its query names them.
DRAFTS_TOO = "draft = true OR draft = false"
STRATEGIES: dict[MergeMethod, str] = {
    "merge": "merge_commit",
    "squash": "squash",
    "rebase": "rebase_fast_forward",
}
CHECK_STATES: dict[str | None, CheckState] = {
    "SUCCESSFUL": "passed",
    "INPROGRESS": "pending",
    None: "pending",
}
VERDICTS: dict[str, Verdict] = {"approved": "approve", "changes_requested": "request_changes"}
UNREAD = Check(id="", name="Not read yet", state="pending", url=None)


class Bitbucket:
    def __init__(self, api: Api, project: Project, statuses: Statuses) -> None:
        self._api, self.project, self._statuses = api, project, statuses
        self._root, self._what = f"repositories/{project.path}", f"repository {project.path}"

    def _each(self, path: str, what: str, **query: object) -> Iterator[Any]:
        path = f"{self._root}/{path}"
        page = self._api.get(address(path, **({"pagelen": PAGE} | query)), what)
        yield from page["values"]
        while page.get("next"):
            # Only its query is followed: the token goes to no address that an answer names.
            page = self._api.get(f"{path}?{urlsplit(page['next']).query}", what)
            yield from page["values"]

    def _pulls(self, states: list[str], terms: list[str], **query: object) -> Iterator[Any]:
        terms = [" OR ".join(f'state = "{state}"' for state in states), DRAFTS_TOO, *terms]
        wanted = " AND ".join(f"({term})" for term in terms)
        return self._each("pullrequests", self._what, state=states, q=wanted, **query)

    def conventions(self) -> Conventions:
        default = dig(self._api.get(self._root, self._what), "mainbranch", "name") or "main"
        branch = self._api.get(f"{self._root}/refs/branches/{quote(default)}", f"branch {default}")
        allowed = [each for each, name in STRATEGIES.items() if name in branch["merge_strategies"]]
        allowed.sort(key=lambda method: STRATEGIES[method] != branch["default_merge_strategy"])
        return Conventions(default_branch=default, merge_methods=allowed)

    def list_pulls(
        self,
        text: str = "",
        state: PullState | None = "open",
        branch: str | None = None,
        limit: int = 50,
    ) -> list[Pull]:
        terms = [f"title ~ {_literal(word)}" for word in text.split()]
        terms += [f"source.branch.name = {_literal(branch)}"] if branch else []
        found = self._pulls(STATES[state] if state else ANY_STATE, terms, sort="-updated_on")
        return [_pull(each) for each in islice(found, limit)]

    def get_pull(self, number: int) -> Pull:
        return _pull(self._api.get(f"{self._root}/pullrequests/{number:d}", self._named(number)))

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
        # Bitbucket would take a second one for an edit of the first, and replace its text.
        for pull in self.list_pulls(branch=branch):
            if (pull.base, pull.fork) == (base, fork):
                raise OrcaError("refused", f"{branch} has a pull request already: {pull.url}")
        source = {"branch": {"name": branch}} | (
            {"repository": {"full_name": fork}} if fork else {}
        )
        request = {
            "title": title,
            "description": body,
            "draft": draft,
            "source": source,
            "destination": {"branch": {"name": base}},
        }
        return _pull(self._api.write("POST", f"{self._root}/pullrequests", request, self._what))

    def statuses(self, numbers: Sequence[int]) -> dict[int, PullStatus]:
        found: list[Any] = []
        for batch in batches(numbers, PAGE):
            wanted = " OR ".join(f"id = {number:d}" for number in batch)
            found += self._pulls(ANY_STATE, [wanted], fields="+values.participants")
        pulls = [_pull(each) for each in found]
        checks = self._checks([pull.head for pull in pulls if pull.state == "open"])
        return {
            pull.number: PullStatus(
                pull=pull,
                reviews=[
                    Review(author=_name(each["user"]), verdict=VERDICTS[each["state"]])
                    for each in node["participants"]
                    if each.get("state") in VERDICTS
                ],
                checks=checks.get(pull.head, []),
                comments=node["comment_count"],
                conflicts=None,
            )
            for pull, node in zip(pulls, found, strict=True)
        }

    def _checks(self, heads: list[str]) -> dict[str, list[Check]]:
        """Pipelines come in bulk. Other services' results, and older pipelines, come in turns."""
        if not heads:
            return {}
        recent = self._recent_pipelines()
        for head in sorted(set(heads), key=lambda each: self._turn(each, recent))[:SINGLES]:
            found = self._each(f"commit/{head}/statuses", f"commit {head}") if head else []
            self._statuses[head] = time.monotonic(), [_status_check(each) for each in found]
        checks = {}
        for head in heads:
            fresh = list(recent.get(head[:12], {}).values())
            _, known = self._statuses.get(head, (0, [] if fresh else [UNREAD]))
            checks[head] = fresh + [each for each in known if not (fresh and each.id.isdecimal())]
        return checks

    def _turn(self, head: str, recent: dict[str, dict[str, Check]]) -> tuple[float, bool]:
        return self._statuses.get(head, (0, []))[0], head[:12] in recent

    def _recent_pipelines(self) -> dict[str, dict[str, Check]]:
        recent: dict[str, dict[str, Check]] = {}
        try:
            runs = self._each("pipelines/", self._what, sort="-created_on", pagelen=100)
            for run in islice(runs, 100):
                head, number = dig(run, "target", "commit", "hash") or "", run["build_number"]
                selector = dig(run, "target", "selector") or {}
                name = " ".join(filter(None, ["Pipeline", *map(selector.get, ("type", "pattern"))]))
                state = CHECK_STATES.get(dig(run, "state", "result", "name"), "failed")
                url = f"{self.project.url}/pipelines/results/{number}"
                check = Check(id=str(number), name=name, state=state, url=url)
                recent.setdefault(head[:12], {}).setdefault(name, check)
        except OrcaError as error:
            # Pipelines may be off, or outside the token's scopes. Build statuses still tell.
            if error.code not in ("not_found", "forbidden"):
                raise
        return recent

    def check_log(self, check: str) -> str:
        if not check.isdecimal():
            return summary(check)
        logs, what = [], f"pipeline {check}"
        for step in self._each(f"pipelines/{check}/steps/", what):
            if dig(step, "state", "result", "name") in ("FAILED", "ERROR"):
                logs.append(dig(step, "state", "result", "error", "message"))
                if step.get("started_on"):
                    path = f"{self._root}/pipelines/{check}/steps/{quote(step['uuid'])}/log"
                    logs.append(log_text(self._api.request("GET", path, None, what).body))
        return summary(*logs)

    def review_comments(self, number: int) -> list[ReviewComment]:
        found = list(self._each(f"pullrequests/{number:d}/comments", self._named(number)))
        # Only a thread's first comment says that it is resolved.
        resolved: set[int] = set()
        for each in found:
            if each.get("resolution") is not None or dig(each, "parent", "id") in resolved:
                resolved.add(each["id"])
        return [
            ReviewComment(
                id=str(each["id"]),
                author=_name(each.get("user")),
                body=each["content"]["raw"],
                path=dig(each, "inline", "path"),
                line=dig(each, "inline", "to") or dig(each, "inline", "from"),
                resolved=each["id"] in resolved,
                url=dig(each, "links", "html", "href"),
            )
            for each in found
            if not each.get("deleted") and not each.get("pending")
        ]

    def submit_review(
        self, number: int, head: str, verdict: Verdict, body: str, comments: Sequence[LineComment]
    ) -> None:
        self._require_head(number, head)
        root, what = f"{self._root}/pullrequests/{number:d}", self._named(number)

        def post(path: str, **request: object) -> Callable[[], object]:
            return partial(self._api.write, "POST", f"{root}/{path}", request or None, what)

        writes = [] if verdict == "comment" else [post(verdict.replace("_", "-"))]
        for each in comments:
            place = {"path": each.path, "to" if each.side == "new" else "from": each.line}
            writes.append(post("comments", content={"raw": each.body}, inline=place))
        writes += [post("comments", content={"raw": body})] if body.strip() else []
        self._api.in_turn(writes, "the review")

    def merge(self, number: int, head: str, method: MergeMethod) -> Pull:
        self._require_head(number, head)
        request = {
            "type": "pullrequest",
            "merge_strategy": STRATEGIES[method],
            "close_source_branch": False,
        }
        path = f"{self._root}/pullrequests/{number:d}/merge"
        done = self._api.write("POST", path, request, self._named(number))
        if dig(done, "state") == "MERGED":
            return _pull(done)
        raise OrcaError("interrupted", "Bitbucket is still merging it. Refresh in a moment.")

    def _require_head(self, number: int, head: str) -> None:
        """Bitbucket takes no commit to hold a write to, so we look just before."""
        now = self.get_pull(number).head
        if not now or now[:12] != head[:12]:
            raise OrcaError(
                "stale", f"The {self._named(number)} has new commits. Fetch and review them first."
            )

    def _named(self, number: int) -> str:
        return f"pull request {self.project.path}#{number}"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _name(user: Any) -> str:
    return dig(user, "nickname") or dig(user, "display_name") or "ghost"


def _status_check(status: Any) -> Check:
    # A pipeline is known by its number. Of another service's check, this text is all there is.
    run = re.search(r"/pipelines/(?:home#!/)?results/(\d+)", status.get("url") or "")
    return Check(
        id=run[1] if run else f"{status.get('description') or ''}\n{status.get('url') or ''}",
        name=status.get("name") or status["key"],
        state=CHECK_STATES.get(status["state"], "failed"),
        url=status.get("url"),
    )


def _pull(node: Any) -> Pull:
    source, branch = node["source"], node["source"]["branch"]["name"]
    fork = dig(source, "repository", "full_name") or "ghost/deleted"
    own = fork == dig(node, "destination", "repository", "full_name")
    return Pull(
        number=node["id"],
        url=node["links"]["html"]["href"],
        title=node["title"],
        body=node.get("description") or "",
        state=next((state for state, names in STATES.items() if node["state"] in names), "open"),
        draft=bool(node.get("draft")),
        author=_name(node.get("author")),
        branch=branch,
        head=dig(source, "commit", "hash") or "",
        base=node["destination"]["branch"]["name"],
        fork=None if own else fork,
        ref=f"refs/heads/{branch}" if own else None,
        merge_commit=dig(node, "merge_commit", "hash"),
        updated=node["updated_on"],
    )
