"""Jupyter's contents manager, confined to worktrees. A path starts with a worktree's id."""

# mypy: allow-untyped-calls

import asyncio
import os
import shutil
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.checkpoints import AsyncCheckpoints
from jupyter_server.services.contents.fileio import path_to_intermediate
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado.web import HTTPError

from jupyter_orca.api.operations.kernels import Folder


def split(path: str) -> tuple[str, str]:
    """The worktree's id, and the path in it."""
    worktree, _, rest = path.strip("/").partition("/")
    return worktree, rest


def is_inside(worktree: Folder, path: str | Path) -> bool:
    """Whether the path leads to the worktree's files, or to what its declared links share."""
    real, root = Path(os.path.realpath(path)), Path(worktree["path"])
    if real.is_relative_to(root):
        return not real.is_relative_to(root / ".git")
    # By where a link should lead, since whatever runs in the worktree can point it elsewhere.
    return any(map(real.is_relative_to, worktree["shared"]))


def confined(worktree: Folder, relative: str) -> Path:
    path = Path(worktree["path"], relative)
    if "\0" in relative or ".." in relative.split("/") or not is_inside(worktree, path):
        raise HTTPError(404, "%r is not among the files of %s.", relative, worktree["name"])
    return path


class NoCheckpoints(AsyncCheckpoints):
    """Jupyter's would litter the worktree, which has checkpoints of its own."""

    async def create_checkpoint(self, contents_mgr: Any, path: str) -> None:
        return None

    async def list_checkpoints(self, path: str) -> list[Any]:
        return []


class WorktreeContents(AsyncLargeFileManager):
    """It serves one request, and knows only the worktrees that this names."""

    def __init__(self, worktrees: dict[str, Folder], server: Any) -> None:
        super().__init__(
            parent=server,
            log=server.log,
            notary=server.contents_manager.notary,
            event_logger=server.event_logger,
            root_dir=server.root_dir,
            allow_hidden=True,
            # Where there is no trash, deleting fails.
            delete_to_trash=True,
        )
        self.checkpoints = NoCheckpoints()
        self._worktrees = worktrees
        self._listing = ""

    def _worktree(self, path: str) -> Folder:
        if not (worktree := self._worktrees.get(split(path)[0])):
            raise HTTPError(404, "%r is not in a worktree.", path)
        return worktree

    def _get_os_path(self, path: str) -> str:
        return str(confined(self._worktree(path), split(path)[1]))

    async def _dir_model(self, path: str, content: bool = True) -> Any:
        if content:
            self._listing = path
        return await super()._dir_model(path, content)

    def should_list(self, name: str) -> bool:
        entry = Path(self._get_os_path(self._listing), name)
        return bool(super().should_list(name)) and is_inside(self._worktree(self._listing), entry)

    def atomic_writing(self, os_path: str, *args: Any, **kwargs: Any) -> Any:
        # Jupyter copies the old text to this name first, and would follow a link there.
        if os.path.islink(backup := path_to_intermediate(os.path.realpath(os_path))):
            raise HTTPError(403, "The link %s is in the way of saving. Delete it.", backup)
        return super().atomic_writing(os_path, *args, **kwargs)

    async def _copy_dir(
        self, from_path: str, to_path_original: str, to_name: str, to_path: str
    ) -> Any:
        source, target = self._get_os_path(from_path), self._get_os_path(to_path)
        with self.perm_to_403():
            await asyncio.to_thread(shutil.copytree, source, target, symlinks=True)
        return await self.get(to_path, content=False)

    async def delete_file(self, path: str) -> None:
        self._require_below_top(path)
        await super().delete_file(path)

    async def rename_file(self, old_path: str, new_path: str) -> None:
        self._require_below_top(old_path)
        await super().rename_file(old_path, new_path)

    def _require_below_top(self, path: str) -> None:
        if os.path.realpath(self._get_os_path(path)) == self._worktree(path)["path"]:
            raise HTTPError(400, "Rename or remove a worktree in the Orca panel.")

    def mark_trusted_cells(self, nb: Any, path: str = "") -> None:
        if self._worktree(path)["is_lane"]:
            self.notary.mark_cells(nb, False)
        else:
            super().mark_trusted_cells(nb, path)

    def emit(self, data: Any) -> None:
        """Listeners would take our paths for paths in the server's root folder."""
