"""The commits that a push would carry, and what each of them writes."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jupyter_orca.git.checkout import PRIVATE_IDENTITY, Checkout
from jupyter_orca.git.command import GitFolder, line_joined
from jupyter_orca.git.raw import Version

# A push sends the real objects, whatever `git replace` shows in their place.
AS_STORED = {"GIT_NO_REPLACE_OBJECTS": "1"}


class Commit(NamedTuple):
    id: str
    author: str
    email: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_snapshot(self) -> bool:
        return self.email == PRIVATE_IDENTITY["GIT_AUTHOR_EMAIL"]


class Outgoing(NamedTuple):
    """`commits`, oldest first, stand on the excluded commits in `boundary`."""

    commits: list[Commit]
    boundary: list[str]


def present_commits(git: GitFolder, ids: Iterable[str]) -> set[str]:
    """Those that this repository has. A partial clone must not fetch the others."""
    asked = git.with_env({"GIT_NO_LAZY_FETCH": "1"})
    answer = asked.line("cat-file", "--batch-check", stdin=line_joined(set(ids)))
    return set(re.findall(r"(?m)^(\w+) commit ", answer))


def outgoing(git: GitFolder, head: str, excluded: Iterable[str]) -> Outgoing:
    options = ("-z", "--stdin", "--boundary", "--reverse", "--no-show-signature")
    entries = git.with_env(AS_STORED).fields(
        "log",
        *options,
        "--format=%m%H%n%an%n%ae%n%B",
        stdin=line_joined([head, *(f"^{id}" for id in excluded)]),
    )
    commits = [Commit(*entry[1:].split("\n", 3)) for entry in entries if entry[0] != "-"]
    boundary = [entry[1:].partition("\n")[0] for entry in entries if entry[0] == "-"]
    return Outgoing(commits, boundary if commits else [head])


def independent(git: GitFolder, commits: list[str]) -> list[str]:
    """Those that no other of them descends from."""
    return git.line("merge-base", "--independent", *commits).split() if commits else []


def written(git: GitFolder, commits: Iterable[str]) -> Iterator[tuple[str, str, Version | None]]:
    """Each commit with each path and version that none of its parents has."""
    options = ("--stdin", "-r", "-c", "-z", "--raw", "--root", "--no-renames", "--no-abbrev")
    fields = iter(git.with_env(AS_STORED).fields("diff-tree", *options, stdin=line_joined(commits)))
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        words = field.lstrip(":").split(" ")
        mode = words[field.count(":")]
        yield commit, next(fields), Version(mode, words[-2]) if int(mode) else None


def renames(git: GitFolder, old: str, new: str) -> dict[str, str]:
    """The former path of each file that was moved or copied from a changed one, by its new one."""
    fields = git.fields(
        "diff-tree", "-r", "-z", "-C", "--name-status", "--diff-filter=RC", old, new
    )
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def patch(git: GitFolder, old: str, new: str, *paths: str) -> str:
    """As a forge shows it, whatever the user's settings for `git diff`."""
    literal = (f":(literal){path}" for path in paths)
    return os.fsdecode(git.run("diff-tree", "-r", "-p", "-M", "-U3", old, new, "--", *literal))


def adds_nothing(repo: Checkout, commit: str, to: str) -> bool:
    """Whether the commit's line has a change and `to` has it too, as after a squash or a rebase."""
    fork = repo.merge_base(commit, to)
    if not fork or fork == commit or repo.tree(fork) == repo.tree(commit):
        return fork == commit
    merged = repo.line_or_none("merge-tree", "--write-tree", "--no-messages", to, commit)
    return merged == repo.tree(to)
