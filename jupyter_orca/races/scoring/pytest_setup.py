"""The files by which pytest can be told to skip protected tests."""

import os
import re
import tomllib

from jupyter_orca.git.files import is_within, parents
from jupyter_orca.store.races import Rules
from jupyter_orca.worktrees.sides import Side

OWN = ("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
# Lanes have other business in these, so only pytest's section counts.
SHARED = ("pyproject.toml", "setup.cfg", "tox.ini")
SECTION = re.compile(rb"(?ms)^(?:\xef\xbb\xbf)?\[(?:tool[:.])?pytest(?:\.\w+)*\].*?(?=^\[|\Z)")


def is_pytests_own(path: str) -> bool:
    return os.path.basename(path) in OWN


def setup_places(rules: Rules) -> set[str]:
    """Where pytest would look, whether or not a file is there. Empty unless it is protected."""
    if "pytest.ini" not in map(os.path.basename, rules.protected):
        return set()
    folders = {"", *(folder for path in rules.protected for folder in parents(path))}
    return {os.path.join(folder, name) for folder in folders for name in OWN + SHARED}


def altered_setup(rules: Rules, base: Side, lane: Side) -> list[str]:
    """The files in which a lane sets pytest up otherwise than its base does."""
    places = setup_places(rules)
    places = {path for path in places if not is_within(path, rules.protected)}
    changed = (path for path in places if base.versions.get(path) != lane.versions.get(path))
    return [
        path
        for path in sorted(changed)
        if is_pytests_own(path)
        or lane.is_link(path)
        or _differs(path, base.read(path) or b"", lane.read(path) or b"")
    ]


def with_users_section(path: str, base: Side, lane: Side) -> bytes | None:
    """The rest of a lane's altered file, with the base's section. None if they can't be parted."""
    if is_pytests_own(path) or lane.is_link(path) or (theirs := lane.read(path)) is None:
        return None
    users = base.read(path) or b""
    joined = b"\n".join([SECTION.sub(b"", theirs), *SECTION.findall(users)])
    return None if _differs(path, users, joined) else joined


def _differs(path: str, *contents: bytes) -> bool:
    if not path.endswith(".toml"):
        old, new = ([section.split() for section in SECTION.findall(text)] for text in contents)
        return old != new
    try:
        tools = [tomllib.loads(text.decode()).get("tool", {}) for text in contents]
        return bool(tools[0].get("pytest") != tools[1].get("pytest"))
    except (ValueError, AttributeError):
        return False  # pytest fails on it, as the lane deserves
