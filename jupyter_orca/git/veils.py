"""Have git, in one worktree, show a placeholder for files that the shared repository holds.

A veil is a set of replacement refs (see git-replace) that are private to the worktree. They apply
only to programs with `VEIL_VARIABLES`, and never to the user's checkout or to a push.
"""

import os
from collections.abc import Collection, Iterable

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import line_joined
from jupyter_orca.git.files import is_notebook
from jupyter_orca.git.raw import blob_id
from jupyter_orca.git.snapshot import LARGE_FILE

REFS = "refs/worktree/veil/"
VEIL_VARIABLES = {"GIT_REPLACE_REF_BASE": REFS}
PLACEHOLDER = b"This content is withheld from the race's lanes.\n"


def _history(checkout: Checkout, pathspecs: Iterable[str]) -> dict[str, str]:
    """The objects that these paths, and the folders above them, have ever had."""
    walk = ("rev-list", "--objects", "--all", "--reflog", "--full-history")
    lines = os.fsdecode(checkout.run(*walk, "--", *pathspecs)).split("\n")
    return dict(line.split(" ", 1) for line in lines if " " in line)


def versions_of(checkout: Checkout, paths: Collection[str]) -> set[str]:
    """Of files and folders. A file's present one counts too: git may have it by another name."""
    history = _history(checkout, (f":(literal){path}" for path in paths)) if paths else {}
    files = [file for path in paths if (file := checkout.path / path).is_file()]
    present = {blob_id(file) for file in files if file.stat().st_size <= LARGE_FILE}
    return present | {id for id, path in history.items() if path in paths}


def notebook_versions(checkout: Checkout) -> set[str]:
    history = _history(checkout, [":(icase)*.ipynb"])
    return {id for id, path in history.items() if is_notebook(path)}


def weave(checkout: Checkout, pin: str, hidden: set[str], tree: str) -> bytes:
    """A veil for `draw`. It leaves out what `tree` has too, and the empty file."""
    nothing, blob = checkout.line("mktree"), checkout.line("hash-object", "--stdin")
    note = checkout.line("hash-object", "-w", "--stdin", stdin=PLACEHOLDER)
    checkout.pin(pin, checkout.line("mktree", stdin=f"100644 blob {note}\tnote\n".encode()), [])
    shown = checkout.line("ls-tree", "-r", "-t", "--object-only", tree).split()
    ids = sorted(hidden - {nothing, blob, note, *shown})
    asked = line_joined(ids)
    kinds = checkout.line("cat-file", "--batch-check=%(objecttype)", stdin=asked).splitlines()
    return "".join(
        f"update {REFS}{id} {nothing if kind == 'tree' else note}\n"
        for id, kind in zip(ids, kinds, strict=True)
    ).encode()


def draw(worktree: Checkout, veil: bytes) -> None:
    worktree.run("update-ref", "--stdin", stdin=veil)
