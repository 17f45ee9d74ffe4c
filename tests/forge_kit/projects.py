"""What the three forges have in common: bare repositories, issues and pull requests."""

import os
import subprocess
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace

from tests.forge_kit.network import Answer, Service
from tests.support import git

WHEN = "2026-01-02T03:04:05Z"
ids = count(1000)


def new_issue(title, body="", labels=(), mine=False, closed=False, **more):
    given = {"title": title, "body": body, "labels": list(labels), "mine": mine, "closed": closed}
    return SimpleNamespace(id=next(ids), comments=[], **given, **more)


def comment_on(issue, body, author="colleague", hidden=False):
    """On a forge, `reporter` wrote the issue and only `colleague` belongs to the project."""
    issue.comments.append(SimpleNamespace(id=next(ids), body=body, author=author, hidden=hidden))


def mentions(item, words):
    return all(word.lower() in f"{item.title} {item.body}".lower() for word in words)


@dataclass
class Pull:
    number: int
    url: str
    # The project that holds the branch.
    source: "Project"
    branch: str
    base: str
    title: str
    body: str = ""
    draft: bool = False
    author: str = "me"
    state: str = "open"
    head: str = ""
    merge_commit: str | None = None
    reviews: list = field(default_factory=list)
    comments: list = field(default_factory=list)


class Project:
    def __init__(self, forge, path):
        self.forge, self.path, self.id = forge, path, next(ids)
        self.url, self.bare = f"https://{forge.host}/{path}", forge.folder / f"{path}.git"
        self.issues, self.pulls, self.boards = {}, {}, {}
        # For each commit, its checks by name.
        self.checks, self._conflicts = {}, {}
        self._numbers = count(1)
        self.bare.mkdir(parents=True)
        git(self.bare, "init", "-q", "--bare", "--template=")
        git(self.bare, "config", "http.receivepack", "true")

    def add_issue(self, title, body="", column=None, **more):
        """`column` is its place on every board of `boards`, which maps names to columns."""
        number = next(self._numbers)
        url = self.url + self.forge.issue_page.format(number)
        self.issues[number] = new_issue(title, body, number=number, url=url, column=column, **more)
        return self.issues[number]

    def add_pull(self, branch, title="A change", base="main", source=None, **more):
        """The branch must have been pushed, here or to the project `source`."""
        number = next(self._numbers)
        url = self.url + self.forge.pull_page.format(number)
        self.pulls[number] = Pull(number, url, source or self, branch, base, title, **more)
        self.follow_branches()
        return self.pulls[number]

    def set_check(self, number, name, state, log="", external=False):
        """On the pull request's present head. `state` is pending, passed or failed."""
        check = SimpleNamespace(id=next(ids), name=name, state=state, log=log, external=external)
        self.checks.setdefault(self.pulls[number].head, {})[name] = check

    def add_review(self, number, verdict, body="", comments=(), author="reviewer"):
        """`verdict` is approve, request_changes or comment, and a comment (path, line, text)."""
        review = SimpleNamespace(id=next(ids), author=author, verdict=verdict, body=body)
        self.pulls[number].reviews.append(review)
        for path, line, text in comments:
            self.add_comment(number, text, path, line, author=author)
        return review

    def add_comment(
        self, number, body, path=None, line=None, side="new", resolved=False, author="reviewer"
    ):
        place = {"path": path, "line": line, "side": side, "resolved": resolved}
        comment = SimpleNamespace(id=next(ids), author=author, body=body, **place)
        self.pulls[number].comments.append(comment)
        return comment

    def tip(self, branch):
        """None for a branch that doesn't exist. Nothing here packs its refs."""
        file = self.bare / "refs/heads" / branch
        return file.read_text().strip() if file.is_file() else None

    def follow_branches(self):
        for pull in self.pulls.values():
            if pull.state == "open" and (tip := pull.source.tip(pull.branch)) not in (
                None,
                pull.head,
            ):
                pull.head = tip
                if pull.source is not self:
                    git(self.bare, "fetch", "-q", str(pull.source.bare), pull.branch)
                if self.forge.pull_ref:
                    file = self.bare / self.forge.pull_ref.format(pull.number)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_text(f"{tip}\n")

    def open_pull_of(self, source, branch, base):
        wanted = ("open", source, branch, base)
        pulls = self.pulls.values()
        return next((p for p in pulls if (p.state, p.source, p.branch, p.base) == wanted), None)

    def merged_tree(self, pull):
        """None if it conflicts."""
        pair = self.tip(pull.base), pull.head
        if pair not in self._conflicts:
            command = ["git", "-C", self.bare, "merge-tree", "--write-tree", *pair]
            done = subprocess.run(command, capture_output=True, text=True)
            self._conflicts[pair] = None if done.returncode else done.stdout.strip()
        return self._conflicts[pair]

    def can_merge(self, pull):
        return pull.state == "open" and not pull.draft and bool(self.merged_tree(pull))

    def merge(self, number, method="squash"):
        """A rebase is made as one commit, like a squash."""
        pull = self.pulls[number]
        parents = ["-p", self.tip(pull.base), *(["-p", pull.head] if method == "merge" else [])]
        message = f"{pull.title} (#{number})"
        commit = git(self.bare, "commit-tree", *parents, "-m", message, self.merged_tree(pull))
        git(self.bare, "update-ref", f"refs/heads/{pull.base}", commit)
        pull.state, pull.merge_commit = "merged", commit

    def shown_lines(self, pull, path):
        """The (old, new) numbers of the lines in a file's diff. A changed line has only one."""
        diff = git(self.bare, "diff", f"{pull.base}...{pull.head}", "--", path)
        pairs, old, new = [], None, None
        for line in diff.split("\n"):
            if line.startswith("@@"):
                old, new = (abs(int(part.split(",")[0])) for part in line.split()[1:3])
            elif old is not None and line[:1] in "+- ":
                pairs.append((None if line[:1] == "+" else old, None if line[:1] == "-" else new))
                old, new = old + (line[:1] != "+"), new + (line[:1] != "-")
        return pairs


class Forge(Service):
    pull_ref = None

    def __init__(self, folder):
        self.folder, self.projects = folder, {}

    def project(self, repo=None, path="acme/models", remote="origin"):
        """A new project. The repository, if given, gets it as a remote and pushes its main."""
        self.projects[path] = project = Project(self, path)
        if repo:
            git(repo, "remote", "add", remote, f"{project.url}.git")
            git(repo, "push", "-q", remote, "main")
        return project

    def find(self, path, number=None):
        """The project, and with a number its pull request too."""
        project = self.projects.get(path)
        if not project or (number and int(number) not in project.pulls):
            raise self.refusal(404)
        return (project, project.pulls[int(number)]) if number else project

    def check(self, id):
        everywhere = (named for each in self.projects.values() for named in each.checks.values())
        return next((c for named in everywhere for c in named.values() if c.id == int(id)), None)

    def serve_git(self, request):
        variables = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        command, env = ["git", "http-backend"], os.environ | variables
        output = subprocess.run(command, input=request.body, capture_output=True, env=env).stdout
        for project in list(self.projects.values()) if "receive-pack" in request.path else []:
            project.follow_branches()
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Answer(int(headers.pop("Status", "200")[:3]), body, headers)
