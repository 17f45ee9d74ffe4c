"""What of a lane's folder and environment travels, in either direction."""

import os
import re
import stat
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import blocking_parent
from jupyter_orca.git.parcels import Depot
from jupyter_orca.remote.dask.messages import FOLDER, LINK, Area

LEFT_BEHIND = {".git", "__pycache__", ".ipynb_checkpoints"}
# What every environment of ours has anyway.
OUR_MODULES = re.compile(r"_orca_.*|zz_orca\.pth")
INSTALLED_SCRIPT = re.compile(rb"^(?:\.\./)+bin/([^/,]+),", re.MULTILINE)

Places = dict[Area, Path]
Found = dict[str, os.stat_result]


def places(root: Path, venv: Path, packages: Path) -> Places:
    for folder in (packages, venv / "bin"):
        # An agent may write there, and a link could lead to anything of the user's.
        if link := blocking_parent(venv, f"{folder.relative_to(venv)}/*"):
            raise OrcaError("refused", f"{venv / link} was replaced by a link or a file.")
    return {"work": root, "packages": packages, "scripts": venv / "bin"}


def walk(root: Path, skipped: Container[str] = (), folder: str = "") -> Found:
    """Files, links and empty folders. No link is followed."""
    return dict(_walk(root, skipped, folder)) if (root / folder).is_dir() else {}


def _walk(root: Path, skipped: Container[str], folder: str) -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(root / folder) as scan:
        entries = [entry for entry in scan if entry.name not in LEFT_BEHIND]
    if folder and not entries:
        yield folder, (root / folder).stat()
    for entry in entries:
        if (path := f"{folder}/{entry.name}" if folder else entry.name) in skipped:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(root, skipped, path)
        elif entry.is_symlink() or entry.is_file():
            yield path, entry.stat(follow_symlinks=False)


def survey(where: Places, unsent: Container[str]) -> dict[Area, Found]:
    packages = walk(where["packages"])
    records = (where["packages"] / path for path in packages if path.endswith(".dist-info/RECORD"))
    scripts = {name for record in records for name in INSTALLED_SCRIPT.findall(record.read_bytes())}
    commands = walk(where["scripts"]) if scripts else {}
    return {
        "work": walk(where["work"], unsent),
        "packages": {path: s for path, s in packages.items() if not OUR_MODULES.fullmatch(path)},
        "scripts": {name: s for name, s in commands.items() if os.fsencode(name) in scripts},
    }


def mode_of(status: os.stat_result) -> str:
    if stat.S_ISREG(status.st_mode):
        return "100755" if status.st_mode & stat.S_IXUSR else "100644"
    return LINK if stat.S_ISLNK(status.st_mode) else FOLDER


def is_blob(entry: list[str] | None) -> bool:
    return entry is not None and entry[0] not in (LINK, FOLDER)


def identify(depot: Depot, root: Path, found: Found, *, keep: bool = False) -> dict[str, str]:
    """The blob ids of the files among them."""
    files = [path for path, status in found.items() if stat.S_ISREG(status.st_mode)]
    return dict(zip(files, depot.identify([root / path for path in files], keep=keep), strict=True))


def entry(root: Path, path: str, status: os.stat_result, blob: str) -> list[str]:
    """A link into the folder leads there wherever the folder is."""
    if blob:
        return [mode_of(status), blob]
    if mode_of(status) == FOLDER:
        return [FOLDER, ""]
    target = os.readlink(root / path)
    inward = os.path.isabs(target) and Path(target).is_relative_to(root)
    return [LINK, os.path.relpath(target, (root / path).parent) if inward else target]


def make_plain(target: Path, entry: list[str]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if entry[0] == LINK:
        target.symlink_to(entry[1])
    else:
        target.mkdir(exist_ok=True)


def relocate(area: Area, folder: Path, paths: Iterable[str], moves: Mapping[str, str]) -> None:
    """Scripts name their interpreter, and editable installs their sources."""
    names = (re.escape(os.fsencode(old)) for old in sorted(moves, key=len, reverse=True))
    pattern = re.compile(b"|".join(names))
    for path in paths if area != "work" else ():
        if area == "scripts" or re.search(r"\.pth$|^[^/]*editable[^/]*$|/direct_url\.json$", path):
            file = folder / path
            if b"\0" not in (content := file.read_bytes()):
                moved = pattern.sub(lambda old: os.fsencode(moves[os.fsdecode(old[0])]), content)
                file.write_bytes(moved)
