"""Which files a site's pages may have: its own and its data, but for hidden ones."""

import os
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.browser.sites import Site
from jupyter_orca.git.files import parents
from jupyter_orca.worktrees.environment.attachments import FOLDER as ATTACHMENTS


class Located(NamedTuple):
    # Its path in the site, where it really is, and the folder that reading it must not leave.
    name: Path
    real: Path
    root: Path


def locate(site: Site, path: Path) -> Located:
    """For a folder, its index.html."""
    found = _locate(site, path)
    return _locate(site, path / "index.html") if os.path.isdir(found.real) else found


def _locate(site: Site, path: Path) -> Located:
    source, given, beyond = site.given
    name = os.path.relpath(path, site.folder)
    places: list[tuple[Path | None, Path]]
    # By where a link of ours should lead, since whatever runs in the worktree can change it.
    if top := next((each for each in (*parents(name), name) if each in given), None):
        real, places = _real(source / name), [(Path(top), source / top)]
        places += [(None, Path(each)) for each in beyond]
    else:
        real, places = _real(path), [(Path(), site.folder)]
        places += [(Path(each), source / each) for each in given]
    for start, place in places:
        if real.is_relative_to(root := _real(place)):
            rest = real.relative_to(root)
            found = start / rest if start else Path(name)
            # A report's scripts could send .env, or the tokens in .git/config, anywhere.
            if any(
                part.startswith(".") and part != ATTACHMENTS for part in (*found.parts, *rest.parts)
            ):
                raise OrcaError("forbidden", f"Pages get no hidden files, and {name} is one.")
            inside = root if rest.parts else root.parent
            return Located(found, real, inside)
    raise OrcaError("forbidden", f"Only the files in {site.folder}, and its data, are in reach.")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
