"""Starts the kernels of documents on the `orca:` drive in their worktrees, and ends them with it.

Jupyter has no hook for this that leaves the user's own kernel manager class in place, so the
running manager is wrapped. Left alone, it would start these kernels in the server's root folder.
"""

import asyncio
import json
import os
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async
from tornado.web import HTTPError

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, SUBSCRIBE, Caller, Request
from jupyter_orca.api.operations.kernels import LocateWorktree, PrepareKernel
from jupyter_orca.server.contents import confined, split
from jupyter_orca.server.link import EngineLink, has_key

DRIVE = "orca:"
NOTEBOOK_VARIABLE = "JPY_SESSION_NAME"


class WorktreeKernels:
    def __init__(self, server: Any, link: EngineLink) -> None:
        self._server, self._link = server, link
        self._manager = manager = server.kernel_manager
        self._worktree_of: dict[str, str] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._plain_start, manager.start_kernel = manager.start_kernel, self._start
        self._plain_create, manager.pre_start_kernel = manager.pre_start_kernel, self._create

    def stop(self) -> None:
        if self._watcher:
            self._watcher.cancel()

    async def _start(self, *, path: str | None = None, **options: Any) -> Any:
        if not (path and path.startswith(DRIVE)):
            return await ensure_async(self._plain_start(path=path, **options))
        if self._server.gateway_config.gateway_enabled:
            raise HTTPError(400, "A gateway's kernels can't run in a worktree.")
        worktree, relative = split(path.removeprefix(DRIVE))
        folder = confined(await self._link.call(LocateWorktree(worktree)), relative)
        while not folder.is_dir():
            folder = folder.parent
        kernel = await ensure_async(
            self._plain_start(cwd=str(folder), orca_worktree=worktree, **options)
        )
        self._worktree_of[kernel] = worktree
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        return kernel

    def _create(self, name: str | None, options: dict[str, Any]) -> Any:
        worktree = options.pop("orca_worktree", None)
        created = self._plain_create(name, options)
        if worktree:
            self._redirect(created[0], worktree)
        return created

    def _redirect(self, kernel: Any, worktree: str) -> None:
        """Every launch passes here, restarts too, with the kernelspec already applied."""
        plain_launch = kernel._async_launch_kernel

        async def launch(argv: list[str], *, env: dict[str, str], cwd: str, **rest: Any) -> None:
            caller = Caller(cwd=cwd, env=env)
            if Path(argv[0]).name.startswith("python") and os.path.isabs(argv[0]):
                caller["python"] = argv[0]
            prepared = await self._link.call(PrepareKernel(worktree, argv), caller)
            variables = prepared["env"] | {"PWD": cwd}
            if notebook := env.get(NOTEBOOK_VARIABLE):
                variables[NOTEBOOK_VARIABLE] = os.path.join(cwd, os.path.basename(notebook))
            await plain_launch(prepared["argv"], env=variables, cwd=cwd, **rest)

        kernel._async_launch_kernel = launch

    async def _watch(self) -> None:
        request = Request(protocol=PROTOCOL, operation=SUBSCRIBE, args={}, caller={"cwd": "/"})
        while self._worktree_of:
            with suppress(OrcaError):
                async with aclosing(self._link.exchange(request)) as lines:
                    async for line in lines:
                        if has_key(line, "type"):
                            await self._end_orphans(json.loads(line))
                        if not self._worktree_of:
                            break
            await asyncio.sleep(1)

    async def _end_orphans(self, event: dict[str, Any]) -> None:
        states = {worktree["id"]: worktree["state"] for worktree in event.get("worktrees", [])}
        for kernel, worktree in list(self._worktree_of.items()):
            gone = worktree in event.get("gone", [])
            if kernel not in self._manager:
                del self._worktree_of[kernel]
            elif gone or states.get(worktree) in ("removed", "archived"):
                del self._worktree_of[kernel]
                await ensure_async(self._manager.shutdown_kernel(kernel, now=True))
