"""The REST route for operations and the WebSocket for events. Both only forward."""

import asyncio
import json
import os
import sys
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

import msgspec
from jupyter_client.kernelspec import NoSuchKernel
from jupyter_server.base.handlers import APIHandler
from tornado import web
from tornado.websocket import WebSocketClosedError

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, SUBSCRIBE, Caller, Request
from jupyter_orca.api.operations.kernels import PrepareKernel
from jupyter_orca.server.access import GuardedSocket, SameOrigin, authorize
from jupyter_orca.server.link import EngineLink, failure_of, has_key

HTTP_STATUS = {"not_found": 404, "forbidden": 403, "internal": 500, "unavailable": 503}


class Body(msgspec.Struct, forbid_unknown_fields=True):
    args: dict[str, Any] = {}
    cwd: str | None = None
    kernel: str | None = None
    call: str | None = None


class OperationHandler(SameOrigin, APIHandler):
    def initialize(self, link: EngineLink) -> None:
        self._link = link
        self._forwarding: asyncio.Task[bytes] | None = None

    @web.authenticated
    async def post(self, name: str) -> None:
        from jupyter_orca.api.table import OPERATIONS  # too slow for Jupyter's start

        declared = OPERATIONS.get(name)
        await authorize(self, declared.access if declared else "read")
        # An open panel reads by itself, which must not keep an idle server from being culled.
        self._track_activity = bool(declared and declared.access != "read" and name != "repo.show")
        try:
            if not declared:
                raise OrcaError("not_found", f"There is no operation {name!r}.")
            if declared is PrepareKernel:
                raise OrcaError("forbidden", f"{name} is for the Jupyter server alone.")
            request = self._request(name, declared.access == "execute")
            self._forwarding = asyncio.create_task(
                self._link.answer(request, declared.access == "read")
            )
            line = await self._forwarding
        except OrcaError as error:
            line = json.dumps(error.envelope()).encode()
        except asyncio.CancelledError:
            return
        if failure := failure_of(line):
            self.set_status(HTTP_STATUS.get(failure["code"], 400))
        self.finish(line)

    def on_connection_close(self) -> None:
        if self._forwarding:
            self._forwarding.cancel()

    def _request(self, name: str, runs_programs: bool) -> Request:
        try:
            body = msgspec.convert(json.loads(self.request.body or b"{}"), Body)
        except (ValueError, msgspec.ValidationError) as error:
            raise OrcaError("invalid_argument", f"The request's body is wrong: {error}.") from error
        root = self.settings["serverapp"].root_dir
        caller = Caller(cwd=os.path.join(root, (body.cwd or "").strip("/")))
        if runs_programs:
            python, variables = self._kernel(body.kernel)
            caller["python"], caller["env"] = python, dict(os.environ) | variables
            caller["borrowed"] = not body.kernel
        request = Request(protocol=PROTOCOL, operation=name, args=body.args, caller=caller)
        if body.call:
            request["call"] = body.call
        return request

    def _kernel(self, name: str | None) -> tuple[str, dict[str, str]]:
        """The interpreter and variables of a Python kernel, or else this server's interpreter."""
        with suppress(NoSuchKernel):
            spec = self.kernel_spec_manager.get_kernel_spec(name) if name else None
            program = spec.argv[0] if spec and spec.argv else ""
            if spec and os.path.isabs(program) and Path(program).name.startswith("python"):
                return program, {key: os.path.expandvars(value) for key, value in spec.env.items()}
        return sys.executable, {}


class EventSocket(GuardedSocket):
    access = "read"

    def initialize(self, link: EngineLink, has_documents: bool = True) -> None:
        self._link = link
        self._has_documents = has_documents
        self._relay: asyncio.Task[None] | None = None

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self._relay = asyncio.create_task(self._run())

    def on_message(self, message: str | bytes) -> None:
        """Events go one way."""

    def on_close(self) -> None:
        if self._relay:
            self._relay.cancel()

    async def _run(self) -> None:
        from jupyter_orca.api.events import ServerInfo, Unavailable  # too slow for Jupyter's start

        root = os.path.realpath(self.settings["serverapp"].root_dir)
        request = Request(
            protocol=PROTOCOL,
            operation=SUBSCRIBE,
            args={"editor": self._has_documents and await self._may_edit()},
            caller={"cwd": root},
        )
        with suppress(WebSocketClosedError):
            await self.write_message(json.dumps(ServerInfo(type="server", root=root)))
            while True:
                try:
                    await self._relay_events(request)
                    await asyncio.sleep(0.1)
                except OrcaError as error:
                    event = Unavailable(type="unavailable", message=error.message)
                    await self.write_message(json.dumps(event))
                    await asyncio.sleep(2)

    async def _may_edit(self) -> bool:
        try:
            await authorize(self, "write")
        except web.HTTPError:
            return False
        return True

    async def _relay_events(self, request: Request) -> None:
        async with aclosing(self._link.exchange(request)) as lines:
            async for line in lines:
                if failure := failure_of(line):
                    raise OrcaError(failure["code"], failure["message"])
                if has_key(line, "type"):
                    await self.write_message(line)
