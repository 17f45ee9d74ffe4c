"""Stands in for conda, mamba and micromamba, so that they change only a worktree's own prefix.

It is run as a file by the user's interpreter: GUARD PROGRAM PREFIX ARGUMENT...
"""

from __future__ import annotations

import argparse
import os
import sys

CHANGING = ("install", "update", "upgrade", "remove", "uninstall")


def guarded(arguments: list[str], prefix: str) -> list[str]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-n", "--name")
    parser.add_argument("-p", "--prefix")
    target, rest = parser.parse_known_args(arguments)
    verbs = (*CHANGING, "create", "rename", "run", "search", "list", "config")
    verb = next((word for word in rest if word in verbs), None)
    if verb not in (*CHANGING, "create", "rename") or {"-h", "--help"} & set(rest):
        return arguments
    if not (target.name or target.prefix) and verb in CHANGING:
        return [*arguments, "--prefix", prefix]
    ours = (os.path.realpath(f) + os.sep for f in (prefix, os.environ["ORCA_WORKTREE_PATH"]))
    if target.prefix and (os.path.realpath(target.prefix) + os.sep).startswith(tuple(ours)):
        return arguments
    sys.exit(
        "That would change an environment outside this worktree. Use `install` without --name or "
        "--prefix to install for the worktree alone, or give a --prefix inside it."
    )


if __name__ == "__main__":
    program, own, *given = sys.argv[1:]
    os.execv(program, [program, *guarded(given, own)])
