"""Approval of what orca.yaml would run. It covers the exact text and the files that it names."""

import hashlib
import json
from collections.abc import Container
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.system import Approval
from jupyter_orca.config.commands import named_paths

SHOWN_BYTES = 100_000


def describe(
    subject: str, text: str, words: list[str], root: Path, approved: Container[str]
) -> Approval:
    """What approving would cover, with the named files as they are under `root`."""
    shown, digests = {}, {}
    for path in named_paths(words, root, globs=True):
        if not (root / path).is_file():
            continue
        with (root / path).open("rb") as file:
            digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            start = file.read(SHOWN_BYTES)
            shown[path] = start.decode(errors="replace") + ("\n[cut here]" if file.read(1) else "")
    digest = hashlib.sha256(json.dumps([subject, text, digests]).encode()).hexdigest()
    return Approval(
        digest=digest, subject=subject, text=text, files=shown, approved=digest in approved
    )


def require(approval: Approval, source: str = "orca.yaml") -> None:
    if not approval["approved"]:
        files = f" (with {', '.join(approval['files'])})" if approval["files"] else ""
        raise OrcaError(
            "approval_required",
            f"{source} sets {approval['subject']} to `{approval['text']}`{files}, which is new "
            "or has changed. Read and approve it with `jupyter-orca approve`, or "
            "`orca.approve()` in a cell.",
        )
