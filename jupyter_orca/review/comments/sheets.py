"""Copies of what was commented on: texts, from which a place is followed, and pictures."""

import hashlib
import json
from collections.abc import Container
from pathlib import Path

from jupyter_orca.git.files import write_whole
from jupyter_orca.notebooks.document import Cell
from jupyter_orca.review.comments.places import Sheet


class Sheets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, sheet: Sheet) -> str:
        """Returns the name to load it by. Outputs are left out."""
        cells = [{"id": c.id, "cell_type": c.type, "source": c.source} for c in sheet.cells]
        content = json.dumps({"cells": cells, "is_notebook": sheet.is_notebook}).encode()
        return self.keep_file(content, "")

    def keep_file(self, content: bytes, suffix: str) -> str:
        name = hashlib.sha256(content).hexdigest() + suffix
        self._folder.mkdir(exist_ok=True)
        write_whole(self._folder / name, content)
        return name

    def path(self, name: str) -> Path:
        return self._folder / name

    def load(self, name: str) -> Sheet:
        stored = json.loads((self._folder / name).read_bytes())
        return Sheet(list(map(Cell, stored["cells"])), stored["is_notebook"])

    def sweep(self, needed: Container[str | None]) -> None:
        for copy in self._folder.glob("*"):
            if copy.name not in needed:
                copy.unlink()
