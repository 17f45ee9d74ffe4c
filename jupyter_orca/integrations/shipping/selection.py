"""The next commit: the worktree's files, less what the user wouldn't expect to be in it."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.shipping import Exposure, ShippedFile, Treatment
from jupyter_orca.api.wording import listed
from jupyter_orca.git.authoring import store_blob
from jupyter_orca.git.commits import stored_version
from jupyter_orca.git.files import Region, file_stat, is_within, parents
from jupyter_orca.git.raw import Version
from jupyter_orca.git.rewriting import tree_with
from jupyter_orca.git.snapshot import LARGE_FILE, Snapshot, tree_files
from jupyter_orca.integrations.shipping.inspection import Finding, Inspector, too_large
from jupyter_orca.integrations.shipping.own import Entangled, OwnWork
from jupyter_orca.integrations.shipping.secrets import Secrets
from jupyter_orca.integrations.shipping.work import Work

ENTANGLED = Finding("own", "builds on uncommitted work from your own checkout")
OWN_EDITS = "your uncommitted edits; the rest of its change is shipped"
MIXED = Finding("own", "has uncommitted work from your own checkout")


@dataclass(frozen=True)
class Choice:
    """What the user asked to commit. Paths are relative to the worktree."""

    paths: list[str] | None = None
    exclude: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    staged: bool = False
    squash: bool = False


@dataclass(frozen=True)
class Selection:
    parent: str
    tree: str
    files: list[ShippedFile]
    exposures: list[Exposure]
    notes: list[str]


def named_paths(given: Iterable[str], known: Iterable[str]) -> set[str]:
    """A misspelt `exclude` must not let the file through, so each has to name something."""
    if not (paths := {posixpath.normpath(path) for path in given}):
        return paths
    names = {name for path in known for name in (path, *parents(path))}
    if "." in paths:
        return {name for name in names if "/" not in name}
    if unknown := paths - names:
        raise OrcaError(
            "not_found",
            f"Git sees no file or folder {listed(map(repr, sorted(unknown)))} there. "
            "Give paths from the top of the worktree.",
        )
    return paths


class Selector:
    def __init__(self, work: Work, own: OwnWork, secrets: Secrets, choice: Choice) -> None:
        self._work, self._own, self._secrets, self._choice = work, own, secrets, choice
        self._exposures: list[Exposure] = []
        self._included: set[str] = set()

    def select(self, now: Snapshot, parent: str) -> Selection:
        work, choice = self._work, self._choice
        before, after = tree_files(work.git, parent), tree_files(work.git, now.tree)
        known = {*before, *after, *now.raw}
        only = None if choice.paths is None else named_paths(choice.paths, known)
        excluded = named_paths(choice.exclude, known)
        self._included = named_paths(choice.include, known)
        ours = Region(work.record.provisions.left_out)

        def is_chosen(path: str) -> bool:
            return (only is None or is_within(path, only)) and not is_within(path, excluded)

        differing = {path for path, _ in before.items() ^ after.items()}
        wanted = {
            path: after.get(path)
            for path in sorted(filter(is_chosen, differing))
            if not (path in ours and path in before)
        }
        unheld = self._unheld(now, filter(is_chosen, now.raw.keys() - after.keys()), wanted)
        changes = self._inspected(self._without_own(wanted, before), before)
        if (replay := work.link.replay) and parent == replay.commit:
            # What a hook made of a lane's file stands until the lane changes it again.
            given = tree_files(work.git, replay.tree)
            changes = {path: new for path, new in changes.items() if new != given.get(path)}
        files = [
            ShippedFile(
                path=path,
                status="deleted" if not new else "modified" if path in before else "added",
            )
            for path, new in changes.items()
        ]
        note = f"Git doesn't hold {listed(unheld)}, so what changed there stays here."
        tree = tree_with(work.git, parent, changes)
        return Selection(parent, tree, files, self._exposures, [note] if unheld else [])

    def _expose(self, path: str, finding: Finding, treatment: Treatment) -> None:
        kind, detail = finding
        self._exposures.append(
            Exposure(kind=kind, path=path, detail=detail, treatment=treatment, commits=[])
        )

    def _unheld(
        self, now: Snapshot, paths: Iterable[str], wanted: dict[str, Version | None]
    ) -> list[str]:
        """Deal with large untracked files. Returns the others that a snapshot's tree lacks."""
        work, others = self._work, []
        began = work.record.base_files.raw if work.record.base_files else {}
        for path in sorted(path for path in paths if now.raw[path] != began.get(path)):
            status = file_stat(work.git.path, path) if work.record.state == "ready" else None
            if not status or status.st_size <= LARGE_FILE:
                others.append(path)
            elif is_within(path, self._included):
                wanted[path] = stored_version(work.git, work.git.path, path)
            else:
                self._expose(path, too_large(status.st_size), "left_out")
        return others

    def _without_own(
        self, wanted: dict[str, Version | None], before: dict[str, Version]
    ) -> dict[str, Version | None]:
        own, result = self._own, {}
        for path, version in wanted.items():
            if own.is_in(path, before.get(path)):
                pass  # it was committed with that work before
            elif is_within(path, self._included):
                if own.is_in(path, version):
                    self._expose(path, MIXED, "published")
            else:
                try:
                    bare = own.without(path, version)
                except Entangled:
                    self._expose(path, ENTANGLED, "left_out")
                    continue
                if path in own.edited and version == own.began.get(path):
                    self._expose(path, Finding("own", "is your own uncommitted work"), "cleaned")
                elif own.is_in(path, version):
                    self._expose(path, Finding("own", OWN_EDITS), "cleaned")
                version = bare
            if version != before.get(path):
                result[path] = version
        return result

    def _inspected(
        self, wanted: dict[str, Version | None], before: dict[str, Version]
    ) -> dict[str, Version | None]:
        inspector = Inspector(self._work, self._secrets, [before])
        result = dict(wanted)
        verdicts = inspector.verdicts((path, new) for path, new in wanted.items() if new)
        for (path, version), (findings, cleaned) in verdicts.items():
            treatment: Treatment = "published"
            if not is_within(path, self._included):
                treatment = "left_out" if cleaned is None else "cleaned"
                bare = cleaned and Version(version.mode, store_blob(self._work.git, cleaned))
                if bare and bare != before.get(path):
                    result[path] = bare
                else:
                    del result[path]
            for finding in findings:
                self._expose(path, finding, treatment)
        return result
