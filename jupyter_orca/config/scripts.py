"""The configuration's scripts, tabs and writable links, and their approval."""

import filecmp
import re
from collections.abc import Container
from pathlib import Path
from typing import Literal

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.system import Approval
from jupyter_orca.api.wording import listed
from jupyter_orca.config.approval import describe, require
from jupyter_orca.config.commands import named_paths, split_command
from jupyter_orca.config.machines import recipe_subject
from jupyter_orca.config.schema import data_modes
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.index import ignored_among

ROOTS = re.compile(r"\$\{?(\w+_ROOT_PATH|ORCA_WORKTREE_PATH|PWD)\}?")
TAB_SUBJECT = "the command of a tab"


def script_subject(kind: Literal["setup", "archive"]) -> str:
    return f"the {kind} script"


def _named_files(text: str, root: Path) -> list[str]:
    """Those that git ignores, such as `.env`, are the user's own and need no approval."""
    text = ROOTS.sub(".", text)
    try:
        words = split_command(text, operators=True)
    except OrcaError:  # a here-document may hold a lone quote
        words = text.split()
    paths = [path for path in named_paths(words, root, globs=True) if (root / path).is_file()]
    return sorted(set(paths) - ignored_among(GitFolder(root), paths))


def script_approval(subject: str, text: str, root: Path, approved: Container[str]) -> Approval:
    return describe(subject, text, [f"./{p}" for p in _named_files(text, root)], root, approved)


def require_script(
    subject: str, text: str, root: Path, folder: Path, approved: Container[str]
) -> None:
    """It may run in `folder` if the files that it names there are the approved ones."""
    names = sorted({*_named_files(text, root), *_named_files(text, folder)})
    here = describe(subject, text, [f"./{name}" for name in names], folder, approved)
    # Through that variable, it is the checkout's copy that runs.
    if here["approved"] and "_ROOT_PATH" not in text:
        return
    require(script_approval(subject, text, root, approved))
    if changed := [
        name
        for name in names
        if (folder / name).is_file()
        and not ((root / name).is_file() and filecmp.cmp(root / name, folder / name, False))
    ]:
        raise OrcaError(
            "refused",
            f"{subject.capitalize()} names {listed(changed)}, and in {folder.name} that is not "
            "what you approved. Make them the same as in your checkout.",
        )


def links_approval(settings: Settings, root: Path, approved: Container[str]) -> Approval | None:
    section = settings.repository.worktree
    linked = [path for path, mode in data_modes(section.data or [], root) if mode == "link"]
    if not (paths := section.shared_directories + linked):
        return None
    return describe("writable links to your files", ", ".join(paths), [], root, approved)


def approvals(settings: Settings, root: Path, approved: Container[str]) -> list[Approval]:
    config = settings.repository
    texts = [
        (script_subject("setup"), config.scripts.setup),
        (script_subject("archive"), config.scripts.archive),
        *((TAB_SUBJECT, tab.command) for tab in config.default_tabs or []),
    ]
    for recipe in (recipe for recipe in config.environment_recipes if recipe.is_usable):
        texts += [(recipe_subject(recipe.id, recipe.most), recipe.create)]
        texts += [(recipe_subject(recipe.id, None), recipe.destroy)]
    items = [script_approval(subject, text, root, approved) for subject, text in texts if text]
    links = links_approval(settings, root, approved)
    return [*items, links] if links else items
