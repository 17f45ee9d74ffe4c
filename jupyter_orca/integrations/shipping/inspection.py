"""What a version of a file would give away, beyond what its earlier versions have."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from jupyter_orca.api.results.shipping import Exposure, ExposureKind
from jupyter_orca.api.wording import count, format_size
from jupyter_orca.git.files import is_notebook, is_within
from jupyter_orca.git.objects import batches, blob_sizes, read_blobs
from jupyter_orca.git.outgoing import Outgoing, written
from jupyter_orca.git.raw import SUBMODULE, Version
from jupyter_orca.git.snapshot import LARGE_FILE, tree_files
from jupyter_orca.integrations.shipping.outputs import may_have_outputs, without_new_outputs
from jupyter_orca.integrations.shipping.own import OwnWork
from jupyter_orca.integrations.shipping.secrets import Secrets
from jupyter_orca.integrations.shipping.work import Work
from jupyter_orca.worktrees.provisions.ignored import SECRET_FILE
from jupyter_orca.worktrees.sides import BATCH, NOTEBOOK_LIMIT

Files = Mapping[str, Version]


class Finding(NamedTuple):
    kind: ExposureKind
    detail: str


class Verdict(NamedTuple):
    findings: list[Finding]
    # The file without what was found, where that is only a notebook's outputs.
    cleaned: bytes | None = None


def too_large(size: int) -> Finding:
    return Finding("large", f"is {format_size(size)}")


class Inspector:
    """Compares with the `earlier` files: what those have is no news."""

    def __init__(self, work: Work, secrets: Secrets, earlier: Sequence[Files]) -> None:
        self._git, self._secrets, self._earlier = work.git, secrets, earlier
        self._copied = set(work.record.provisions.included)
        self._given = set(work.record.provisions.left_out)

    @cached_property
    def _known(self) -> set[str]:
        return {version.digest for files in self._earlier for version in files.values()}

    def verdicts(self, files: Iterable[tuple[str, Version]]) -> dict[tuple[str, Version], Verdict]:
        """Of those that give something away."""
        new = [(p, v) for p, v in files if v.mode != SUBMODULE and v.digest not in self._known]
        sizes = blob_sizes(self._git, {version.digest for _, version in new})
        found = {}
        for batch in batches(new, lambda file: sizes[file[1].digest], BATCH):
            readable = [v.digest for _, v in batch if sizes[v.digest] <= NOTEBOOK_LIMIT]
            contents = dict(zip(readable, read_blobs(self._git, readable), strict=True))
            for path, version in batch:
                digest = version.digest
                verdict = self._judge(path, contents.get(digest, b""), sizes[digest])
                if verdict.findings:
                    found[path, version] = verdict
        return found

    def _before(self, path: str) -> list[bytes]:
        versions = {files[path] for files in self._earlier if path in files}
        digests = [version.digest for version in versions if version.mode != SUBMODULE]
        return read_blobs(self._git, digests) if digests else []

    def _judge(self, path: str, content: bytes, size: int) -> Verdict:
        findings = self._by_name(path) + self._by_content(path, content, size)
        if not (is_notebook(path) and may_have_outputs(content)):
            return Verdict(findings)
        if not (stripped := without_new_outputs(content, self._before(path))):
            return Verdict([*findings, Finding("outputs", "has outputs, and is not valid JSON")])
        bare, cells = stripped
        if bare == content:
            return Verdict(findings)
        what = f"new outputs in {count(cells, 'cell')}" if cells else "the state of its widgets"
        rest = self._by_name(path) + self._by_content(path, bare, len(bare))
        return Verdict([*findings, Finding("outputs", f"has {what}")], None if rest else bare)

    def _by_name(self, path: str) -> list[Finding]:
        if any(path in files for files in self._earlier):
            return []
        if is_within(path, self._copied):
            return [Finding("secret", "is an ignored file of yours, copied by .worktreeinclude")]
        if is_within(path, self._given):
            return [Finding("data", "was given to the worktree as data")]
        if SECRET_FILE.search(path):
            return [Finding("secret", "is named like a file of secrets")]
        return []

    def _by_content(self, path: str, content: bytes, size: int) -> list[Finding]:
        secrets = self._secrets.found_in(content)
        if not secrets and size <= LARGE_FILE:
            return []
        before = self._before(path)
        labels = {label for hit, label in secrets.items() if not any(hit in b for b in before)}
        findings = [Finding("secret", f"holds {label}") for label in sorted(labels)]
        if size > LARGE_FILE and all(len(version) <= LARGE_FILE for version in before):
            findings.append(too_large(size))
        return findings


def history_exposures(work: Work, own: OwnWork, secrets: Secrets, out: Outgoing) -> list[Exposure]:
    """In every commit: a later one that takes a thing out again doesn't unpublish it."""
    if not out.commits:
        return []
    public = [tree_files(work.git, commit) for commit in out.boundary]
    writes = list(written(work.git, (commit.id for commit in out.commits)))
    verdicts = Inspector(work, secrets, public).verdicts({(p, v) for _, p, v in writes if v})
    found: dict[tuple[str | None, str, str], Exposure] = {}

    def add(commit: str, path: str | None, finding: Finding) -> None:
        # Sizes and counts differ from commit to commit; the latest stands for all.
        key = path, finding.kind, finding.detail if finding.kind == "secret" else ""
        commits = found[key]["commits"] if key in found else []
        found[key] = Exposure(
            kind=finding.kind,
            path=path,
            detail=finding.detail,
            treatment="published",
            commits=[*commits, commit],
        )

    for commit, path, version in writes:
        if own.is_in(path, version) and not any(own.is_in(path, f.get(path)) for f in public):
            add(commit, path, Finding("own", "has uncommitted work from your own checkout"))
        verdict = verdicts.get((path, version)) if version else None
        for finding in verdict.findings if verdict else []:
            add(commit, path, finding)
    for each in out.commits:
        for label in secrets.found_in(each.message.encode(errors="replace")).values():
            add(each.id, None, Finding("secret", f"A commit's message holds {label}"))
    return list(found.values())
