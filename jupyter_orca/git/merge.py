"""Three-way merge of text."""

import tempfile
from pathlib import Path

from jupyter_orca.git.command import GitFolder


def merge_text(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits together, as git merges them; None on a conflict or for binary files."""
    with tempfile.TemporaryDirectory(prefix="orca-merge-") as folder:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        outcome = GitFolder(Path(folder)).attempt("merge-file", "--stdout", *sides)
    return None if outcome.code else outcome.stdout
