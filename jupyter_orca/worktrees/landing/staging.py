"""Take an uncommitted landing out of the index too. `source` is the landing's folder."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git import commits
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import file_stat
from jupyter_orca.git.index import staged
from jupyter_orca.git.raw import Version
from jupyter_orca.store.records import LandingRecord
from jupyter_orca.worktrees.landing.plan import Conflicts, plan_landing


def note_index(record: LandingRecord, source: Path, checkout: Checkout) -> None:
    """So that `undo` can tell what was staged later, and so holds the change."""
    folder = source / "index"
    folder.mkdir(parents=True)
    versions = staged(checkout)
    entries = {path: versions[path] for path in record.paths if path in versions}
    (folder / "entries").write_text(json.dumps(msgspec.to_builtins(entries)))


def plan_unstaging(
    landing: LandingRecord, source: Path, checkout: Checkout, scratch: Path
) -> Callable[[], None] | None:
    """How to take an uncommitted change out of the index, once it is out of the files."""
    if not (source / "index").exists():
        return None
    noted = json.loads((source / "index/entries").read_text())
    then = msgspec.convert(noted, dict[str, Version])
    now = staged(checkout)
    paths = commits.staged_paths(checkout) & {p for p in landing.paths if now.get(p) != then.get(p)}
    unlike_disk = set(checkout.fields("diff", "-z", "--name-only", "--no-renames")) & paths
    unlike_disk |= {p for p in paths - now.keys() if file_stat(checkout.path, p)}
    exported, result = scratch / "staged", scratch / "unstaged"
    commits.export_staged(checkout, unlike_disk & now.keys(), exported)
    try:
        plan_landing(exported, unlike_disk, source / "after", source / "before", result)
    except Conflicts as error:
        raise OrcaError(
            "conflict",
            f"Nothing was changed: what you staged in {listed(c.path for c in error.clashes)} "
            "conflicts with taking the change out. Unstage it, and undo again.",
        ) from error
    roots = {path: result if path in unlike_disk else checkout.path for path in paths}
    return partial(commits.stage, checkout, roots) if roots else None
