"""Git's settings for a checkout. Every look at its files needs them, so they are remembered."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import stamp

# A git that is installed elsewhere may come to have a system file that we don't know to look at.
KEPT_SECONDS = 10
DECIDING_VARIABLES = ("GIT_CONFIG", "HOME", "XDG_CONFIG_HOME")


class Setting(NamedTuple):
    key: str
    value: str
    # Empty for one that a variable gives.
    file: str


class _Reading(NamedTuple):
    inputs: object
    until: float
    settings: list[Setting]


_latest: dict[Path, _Reading] = {}


def attribute_files(checkout: Checkout) -> list[Path]:
    """Those that there are, beside the ones among a checkout's own files."""
    config = {key: value for key, value, _ in configuration(checkout)}
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/attributes")
    files = [
        Path(config.get("core.attributesfile", xdg)).expanduser(),
        checkout.common_dir / "info/attributes",
        Path("/etc/gitattributes"),
    ]
    return [file for file in files if file.is_file()]


def is_on(checkout: Checkout, key: str) -> bool:
    values = [setting.value for setting in configuration(checkout) if setting.key == key]
    return bool(values) and values[-1].lower() not in ("false", "no", "off", "0")


def may_convert(checkout: Checkout, paths: Iterable[str]) -> bool:
    """Whether git might write one of a tree's files with other bytes than its blob has."""
    return (
        any(key == "core.autocrlf" and v != "input" for key, v, _ in configuration(checkout))
        or bool(attribute_files(checkout))
        # Git falls back on the checkout's own, where the tree has none.
        or (checkout.path / ".gitattributes").exists()
        or any(path.endswith(".gitattributes") for path in paths)
    )


def configuration(checkout: Checkout) -> list[Setting]:
    """In git's order, so the last one of a key counts."""
    env = {k: v for k, v in checkout.variables().items() if k.startswith(DECIDING_VARIABLES)}
    home = env.get("HOME", "")
    files = [
        env.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"),
        env.get("GIT_CONFIG_GLOBAL", f"{home}/.gitconfig"),
        f"{env.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config",
        f"{checkout.common_dir}/config",
        f"{checkout.git_dir}/config.worktree",
    ]
    inputs = env, list(map(stamp, files))
    known = _latest.get(checkout.common_dir)
    if known and known.inputs == inputs and time.monotonic() < known.until:
        return known.settings
    settings, fields = [], checkout.fields("config", "-z", "--list", "--show-origin")
    for origin, entry in zip(fields[::2], fields[1::2], strict=True):
        key, _, value = entry.partition("\n")
        kind, _, file = origin.partition(":")
        path = os.path.join(checkout.path, file) if kind == "file" else ""
        settings.append(Setting(key, value, path))
    # What is included can depend on the branch, or on a file that has yet to appear.
    if all(one.file in ("", *files) and not one.key.startswith("include") for one in settings):
        _latest[checkout.common_dir] = _Reading(inputs, time.monotonic() + KEPT_SECONDS, settings)
    return settings
