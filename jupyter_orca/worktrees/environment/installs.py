"""The packages that were installed into a worktree's own environment."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.worktrees.copies import clone_file
from jupyter_orca.worktrees.environment.venvs import conda_prefix, probe

# An agent wrote these, and they go into a command that the user will run.
PLAIN = re.compile(r"[A-Za-z0-9][\w.!+-]*")


class Installs(NamedTuple):
    packages: list[str]
    commands: list[str]


def _pinned(package: Distribution) -> str | None:
    name, version = package.name or "", package.version or ""
    return f"{name}=={version}" if PLAIN.fullmatch(name) and PLAIN.fullmatch(version) else None


def _requirement(package: Distribution, pinned: str, lane: str) -> str | None:
    """None for the lane's own code, which lands with its files."""
    match json.loads(package.read_text("direct_url.json") or "null"):
        case {"url": str(url), "dir_info": _} if url.startswith(Path(lane).as_uri()):
            return None
        case {"url": str(url), "vcs_info": {"vcs": str(vcs), "commit_id": str(commit)}}:
            return f"{package.name} @ {vcs}+{url}@{commit}"
        case {"url": str(url)} if not url.startswith(Path(lane).as_uri()):
            return f"{package.name} @ {url}"
    return pinned


def added_packages(venv: Path, python: str, lane: str) -> Iterator[tuple[Distribution, str]]:
    """Each with the requirement that would install it."""
    parent = probe(python)
    own = list(distributions(path=[str(venv / parent.own_packages)]))
    # uv doesn't see the user's packages, and installs them again.
    users = set(map(_pinned, distributions(path=parent.packages))) if own else set()
    for package in own:
        with suppress(OSError, ValueError, KeyError):
            pinned = _pinned(package)
            if pinned and pinned not in users and (found := _requirement(package, pinned, lane)):
                yield package, found


def _conda_packages(venv: Path) -> Iterator[str]:
    """Those that were asked for, without all that they depend on."""
    folder = conda_prefix(venv) / "conda-meta"
    if not (folder / "history").is_file():
        return
    lines = (folder / "history").read_text(errors="replace").splitlines()
    specs = " ".join(line for line in lines if re.match("# (update|install) specs:", line))
    asked = set(re.findall(r"""["'](?:[^"']*::)?(\w[\w.-]*)""", specs)) - {"python"}
    for record in folder.glob("*-*-*.json"):
        name, version, _ = record.stem.rsplit("-", 2)
        if name in asked and PLAIN.fullmatch(version):
            yield f"{name}={version}"


def installs_of(venv: Path, python: str, lane: str) -> Installs:
    pip = sorted(requirement for _, requirement in added_packages(venv, python, lane))
    conda = sorted(_conda_packages(venv))
    tools = ((["pip", "install"], pip), (["conda", "install"], conda))
    return Installs(pip + conda, [shlex.join(tool + names) for tool, names in tools if names])


def copy_installs(source: Path, target: Path, moves: dict[str, str]) -> None:
    """Into an environment that has yet to be created. `moves` are the paths that differ there."""
    moves = moves | {str(source): str(target)}
    pattern = re.compile(
        b"|".join(re.escape(os.fsencode(old)) for old in sorted(moves, key=len)[::-1])
    )

    def copy(old: str, new: str) -> None:
        folder, name = os.path.split(old)
        # Scripts name their interpreter, and editable installs their sources.
        names_paths = folder == str(source / "bin") or name.endswith(".pth") or "editable" in name
        if names_paths and b"\0" not in (content := Path(old).read_bytes()):
            moved = pattern.sub(lambda old: os.fsencode(moves[os.fsdecode(old[0])]), content)
            Path(new).write_bytes(moved)
            shutil.copymode(old, new)
        else:
            clone_file(Path(old), Path(new))

    ours = shutil.ignore_patterns("_orca_*", "zz_orca.pth", "__pycache__")
    for name in ("bin", "lib", "share", conda_prefix(source).name):
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, True, ours, copy, dirs_exist_ok=True)
