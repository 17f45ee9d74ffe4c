"""Notice that the user's data has been written to since a race began."""

import json
from pathlib import Path

from jupyter_orca.store.provisions import Provisions
from jupyter_orca.worktrees.copies import fingerprint, walk

RECORD = "originals.json"


def record_originals(provisions: Provisions, folder: Path) -> None:
    prints = {path: fingerprint(walk(Path(provisions.source, path))) for path in provisions.given}
    (folder / RECORD).write_text(json.dumps(prints))


def changed_originals(provisions: Provisions, folder: Path) -> list[str]:
    prints: dict[str, str] = json.loads((folder / RECORD).read_text())
    return [p for p in prints if fingerprint(walk(Path(provisions.source, p))) != prints[p]]
