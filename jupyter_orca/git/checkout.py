"""A checkout's place, branches and state."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Self

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.command import QUIET, GitFolder, Outcome
from jupyter_orca.git.files import stamp

# Our private commits must not depend on the user having an identity or a signing key at hand.
PRIVATE_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "jupyter-orca"), ("EMAIL", "jupyter-orca@localhost"))
}
UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
# A commit's ancestors change only with one of these: the ends of a shallow clone, and replacements.
REWRITES = ("shallow", "info/grafts", "refs/replace", "packed-refs", "reftable/tables.list")
OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
PLAIN_BRANCH = re.compile(r"refs/heads(/\w[\w-]*)+", re.ASCII)


@lru_cache(maxsize=1024)
def _tree_of(git_dir: Path, commit: str) -> str:
    return GitFolder(git_dir).line(f"--git-dir={git_dir}", "rev-parse", f"{commit}^{{tree}}")


@lru_cache(maxsize=64)
def _main_places(root: str, _settings: tuple[int, ...]) -> tuple[Path, Path, Path]:
    checkout = Checkout.containing(Path(root))
    return checkout.path, checkout.git_dir, checkout.common_dir


@lru_cache(maxsize=2048)
def _ancestry_of(git_dir: Path, question: tuple[str, ...], _rewrites: int) -> Outcome:
    outcome = GitFolder(git_dir).attempt(f"--git-dir={git_dir}", "merge-base", *question)
    if outcome.code not in (0, 1) or outcome.stderr:
        raise LookupError  # so that it isn't remembered: a missing commit may yet be fetched
    return outcome


class Checkout(GitFolder):
    """A main checkout or a linked worktree."""

    def __init__(self, path: Path, git_dir: Path, common_dir: Path) -> None:
        super().__init__(path)
        self.git_dir = git_dir
        self.common_dir = common_dir

    @classmethod
    def containing(cls, folder: Path) -> Self:
        outcome = GitFolder(folder).attempt(
            "rev-parse",
            "--path-format=absolute",
            "--show-toplevel",
            "--git-dir",
            "--git-common-dir",
        )
        if outcome.code:
            raise OrcaError(
                "not_a_repository",
                f"{folder} is not in a git repository ({outcome.message}). Go to one, name it "
                "with `repo`, or run `git init` there and commit.",
            )
        return cls(*map(Path, os.fsdecode(outcome.stdout).removesuffix("\n").split("\n")))

    @classmethod
    def at(cls, root: str | Path) -> Self:
        """The checkout rooted here: never an outer one that merely contains the folder."""
        if not Path(root, ".git").exists():
            raise OrcaError("not_a_repository", f"{root} was moved or deleted. Put it back first.")
        # A linked worktree has no such file, and is asked about each time.
        if settings := stamp(f"{root}/.git/config"):
            return cls(*_main_places(os.path.realpath(root), settings))
        return cls.containing(Path(root))

    def relative(self, folder: Path) -> str:
        """A folder's path in this checkout; empty for its root."""
        real = folder.resolve()
        return "" if real == self.path else real.relative_to(self.path).as_posix()

    def _ref_file(self, ref: str) -> str:
        """What git's file for HEAD or a branch says, which spares a process. Empty if unknown."""
        if ref == "HEAD" or PLAIN_BRANCH.fullmatch(ref):
            file = f"{self.git_dir if ref == 'HEAD' else self.common_dir}/{ref}"
            with suppress(OSError), open(file, "rb", buffering=0) as opened:
                return os.fsdecode(opened.read()).removesuffix("\n")
        return ""

    def resolve(self, revision: str) -> str | None:
        if (said := self._ref_file(revision)).startswith("ref: "):
            said = self._ref_file(said.removeprefix("ref: "))
        if OBJECT_ID.fullmatch(said):
            return said
        return self.line_or_none(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )

    def head(self) -> str:
        if commit := self.resolve("HEAD"):
            return commit
        raise OrcaError(
            "no_commits",
            f"{self.path} has no commits yet. Make one first: "
            '`git add -A && git commit -m "First commit"`.',
        )

    def tree(self, commit: str) -> str:
        if OBJECT_ID.fullmatch(commit):
            return _tree_of(self.common_dir, commit)
        return self.line("rev-parse", f"{commit}^{{tree}}")

    def branch(self) -> str | None:
        if OBJECT_ID.fullmatch(said := self._ref_file("HEAD")):
            return None
        ref: str | None = said.removeprefix("ref: ")
        if not OBJECT_ID.fullmatch(self._ref_file(ref or "")):
            ref = self.line_or_none("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    def branches(self) -> dict[str, str]:
        """Each local branch, with the folder where it is checked out or an empty string."""
        listing = self.line(
            "for-each-ref", "--format=%(refname:lstrip=2) %(worktreepath)", "refs/heads"
        )
        return dict(line.split(" ", 1) for line in listing.split("\n") if line)

    def tip(self, branch: str) -> str | None:
        return self.resolve(f"refs/heads/{branch}")

    def is_valid_branch(self, name: str) -> bool:
        return self.line_or_none("check-ref-format", "--branch", name) == name != "@"

    def is_ancestor(self, commit: str, descendant: str) -> bool:
        return commit == descendant or not self._ancestry(commit, descendant, "--is-ancestor").code

    def merge_base(self, one: str, other: str) -> str | None:
        return one if one == other else self._ancestry(one, other).stdout.decode().strip() or None

    def _ancestry(self, one: str, other: str, *options: str) -> Outcome:
        """Remembered, since each commit on a branch has all its worktrees ask the same again."""
        commits = [self.resolve(c) or c if c == "HEAD" else c for c in (one, other)]
        if self.env == QUIET and all(map(OBJECT_ID.fullmatch, commits)):
            rewrites = hash(tuple(stamp(f"{self.common_dir}/{name}") for name in REWRITES))
            with suppress(LookupError):
                return _ancestry_of(self.common_dir, (*options, *commits), rewrites)
        return self.attempt("merge-base", *options, *commits)

    def is_pushed(self, commit: str) -> bool:
        return bool(self.line("for-each-ref", "--count=1", "--contains", commit, "refs/remotes"))

    def unfinished_operation(self) -> str | None:
        found = (name for file, name in UNFINISHED.items() if (self.git_dir / file).exists())
        return next(found, None)

    def pin(self, name: str, tree: str, parents: list[str]) -> str:
        """Keep a tree and commits from `git gc`, under a ref that is no branch and isn't pushed."""
        options = [word for parent in parents for word in ("-p", parent)]
        commit = self.with_env(PRIVATE_IDENTITY).line(
            "commit-tree", "--no-gpg-sign", *options, "-m", "jupyter-orca snapshot", tree
        )
        self.run("update-ref", f"refs/orca/{name}", commit)
        return commit

    def unpin(self, name: str) -> None:
        """Drop a pin, or all pins beneath that name."""
        deletions = self.run("for-each-ref", "--format=delete %(refname)", f"refs/orca/{name}")
        self.run("update-ref", "--stdin", stdin=deletions)

    @contextmanager
    def scratch_index(self, *, copy: bool) -> Iterator[GitFolder]:
        """Git with a throwaway index, so that what the user staged stays as it is."""
        # A TemporaryDirectory goes when Python exits, and a git that outlives us would take the
        # missing index for an empty one.
        folder = tempfile.mkdtemp(prefix="orca-index-")
        try:
            index = Path(folder, "index")
            if copy:
                with suppress(FileNotFoundError):
                    # The copy keeps its time: git needs it to notice edits of the same instant.
                    shutil.copy2(self.git_dir / "index", index)
            yield self.with_env({"GIT_INDEX_FILE": str(index)})
        finally:
            shutil.rmtree(folder, ignore_errors=True)
