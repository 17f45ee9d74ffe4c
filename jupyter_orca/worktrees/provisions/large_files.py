"""Git LFS and DVC: vet what they need, and check DVC's files out from the user's cache."""

import configparser
import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import format_size
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.files import Region, file_stat
from jupyter_orca.worktrees.calls import Call

DVC_SECONDS = 3600
ADDED, PIPELINES = "*.dvc", "*dvc.lock"


def _uses_lfs(source: Checkout) -> bool:
    attributes = source.path / ".gitattributes"
    declared = attributes.is_file() and b"filter=lfs" in attributes.read_bytes()
    return declared or (source.common_dir / "lfs/objects").exists()


def uses_dvc(git: GitFolder) -> bool:
    return (git.path / ".dvc/config").is_file()


def dvc_outputs(
    git: GitFolder, taken: Iterable[str], records: Iterable[str] = (ADDED, PIPELINES)
) -> dict[str, int]:
    """The size of each path that DVC keeps, apart from those that are provided otherwise."""
    if not uses_dvc(git):
        return {}
    region, sizes = Region(taken), {}
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in git.fields(*listing, "--", *records):
        for path, size in _outputs_in(git.path / name):
            path = os.path.normpath(os.path.join(os.path.dirname(name), path))
            if path not in region and not path.startswith(("/", "../")):
                sizes[path] = size
    return sizes


def _outputs_in(file: Path) -> list[tuple[str, int]]:
    try:
        content: Any = yaml.safe_load(file.read_bytes())
        return [
            (os.path.join(stage.get("wdir", ""), out["path"]), int(out.get("size", 0)))
            for stage in content.get("stages", {"": content}).values()
            for out in stage.get("outs", [])
        ]
    except (OSError, yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
        return []  # DVC itself says best what is wrong with it


def _dvc_program(env: Mapping[str, str], python: str) -> str | None:
    beside = shutil.which(Path(python).with_name("dvc"))
    return beside or shutil.which("dvc", path=env.get("PATH", os.defpath))


def vet(call: Call, source: Checkout, dvc: dict[str, int], copies: int, home: Path) -> list[str]:
    """Refuse what lacks a tool or the room. Returns notes."""
    size, notes = sum(dvc.values()), []
    if dvc and not _dvc_program(call.env, call.python):
        size = 0
        notes.append("`dvc` isn't on PATH, so DVC's files are left out. Install it, or use `data`.")
    git = source.with_env(call.env)
    if _uses_lfs(source) and (paths := git.fields("ls-files", "-z", ":(attr:filter=lfs)")):
        size += sum(status.st_size for path in paths if (status := file_stat(source.path, path)))
        if not git.line_or_none("config", "--get-regexp", r"^filter\.lfs\."):
            notes.append("Git LFS files are only pointers. Install git-lfs: `git lfs install`.")
        elif not git.line_or_none("lfs", "version"):
            raise OrcaError(
                "unavailable", "The repository uses Git LFS, but git-lfs isn't on PATH. Install it."
            )
    if size and size * copies > (free := shutil.disk_usage(home).free):
        raise OrcaError(
            "too_large",
            f"The files in LFS or DVC need {format_size(size * copies)}, but {home} has "
            f"{format_size(free)} free. Make room, or give them as `data` to mount or link.",
        )
    return notes


def _share_dvc_cache(source: Path, folder: Path) -> None:
    shared, local = (configparser.RawConfigParser(strict=False) for _ in range(2))
    shared.read([source / ".dvc/config", source / ".dvc/config.local"], "utf-8-sig")
    local.read(source / ".dvc/config.local", "utf-8-sig")
    cache = os.path.expanduser(shared.get("cache", "dir", fallback="cache").strip("\"'"))
    # Through a hard or symbolic link, a write would reach the cache and the user's file.
    local.read_dict({"cache": {"dir": f'"{source / ".dvc" / cache}"', "type": '"reflink,copy"'}})
    (folder / ".dvc/config.local").unlink(missing_ok=True)
    with (folder / ".dvc/config.local").open("w", encoding="utf-8") as file:
        local.write(file)


def _run_dvc(
    git: GitFolder, command: list[str], targets: list[str], env: Mapping[str, str], python: str
) -> str:
    """Its output, which is empty without targets or without DVC."""
    if not (targets and (dvc := _dvc_program(env, python))):
        return ""
    return subprocess.run(
        [dvc, *command, "--", *targets],
        cwd=git.path,
        env={**env, "DVC_NO_ANALYTICS": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=DVC_SECONDS,
        check=True,
    ).stdout


def unrecorded_edits(
    git: GitFolder, taken: Iterable[str], env: Mapping[str, str], python: str
) -> list[str] | None:
    """What differs from its `.dvc` file, or None if DVC can't say.

    A pipeline's outputs are meant to be built anew.
    """
    added = [path for path in dvc_outputs(git, taken, [ADDED]) if (git.path / path).exists()]
    # Or it would ask where an import came from. Older versions lack the option.
    imports = git.attempt("grep", "--quiet", "--untracked", "^deps:", "--", ADDED).code == 0
    command = ["status", "--json", *["--no-updates"] * imports]
    try:
        status = json.loads(_run_dvc(git, command, added, env, python) or "{}")
    except (subprocess.SubprocessError, ValueError):
        return None
    return sorted(
        path
        for findings in status.values()
        for finding in findings
        if isinstance(finding, dict)
        for path, state in finding.get("changed outs", {}).items()
        if state == "modified"
    )


def check_out_dvc(
    git: GitFolder, source: Path, taken: Iterable[str], env: Mapping[str, str], python: str
) -> list[str]:
    """Returns notes on what could not be checked out."""
    if not uses_dvc(git) or (git.path / ".dvc").is_symlink():
        return []
    try:
        _share_dvc_cache(source, git.path)
        wanted = [path for path in dvc_outputs(git, taken) if not (git.path / path).exists()]
        _run_dvc(git, ["checkout"], wanted, env, python)
    except subprocess.CalledProcessError as error:
        return [f"`dvc checkout` failed: {' '.join(error.stderr.split())[-400:]}"]
    except (subprocess.TimeoutExpired, configparser.Error) as error:
        return [f"DVC's files were not checked out: {error}"]
    return []
