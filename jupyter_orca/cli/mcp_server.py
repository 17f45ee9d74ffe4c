"""The operations as MCP tools, on standard input and output."""

import asyncio
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import msgspec
import psutil
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from jupyter_orca import __version__
from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.client.connection import call
from jupyter_orca.client.nesting import refuse_inside_lane


def serve(guide: str, everything: bool) -> None:
    _restore_agent_variables()
    # This process runs outside its agent's sandbox, and must be no way out of it.
    everything = everything and AGENT_VARIABLE not in os.environ
    offered = {
        name.replace(".", "_").replace("-", "_"): declaration
        for name, declaration in OPERATIONS.items()
        if not declaration.internal and (declaration.sandbox or everything)
    }

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(*each) for each in offered.items()])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            if request.name not in offered:
                raise OrcaError("not_found", f"There is no tool {request.name!r}.")
            operation = offered[request.name](**request.arguments or {})
            refuse_inside_lane(operation)
            if not everything:
                _refuse_commands(vars(operation))
            if "inline" in vars(operation):
                # Its file lies where the agent can swap it for a link, so we never open that.
                vars(operation)["inline"] = True
            return _result(await _perform(operation, _reporter(context), not everything))
        except OrcaError as error:
            return types.CallToolResult(content=[_text(error.envelope())], is_error=True)

    server = Server(
        "jupyter-orca",
        version=__version__,
        instructions=f"Each `orca` command below is a tool here.\n{guide}",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


def _refuse_commands(arguments: dict[str, Any]) -> None:
    """The engine doesn't know the trust of an agent that we didn't start."""
    if arguments.get("command") or arguments.get("trust") == "full":
        raise OrcaError(
            "forbidden", "These tools take no command and grant no `full` trust. Ask the user."
        )


def _restore_agent_variables() -> None:
    """Some agents give their MCP servers few variables, and we would pass for the user."""
    for process in [] if AGENT_VARIABLE in os.environ else psutil.Process().parents():
        with suppress(psutil.Error):
            if AGENT_VARIABLE in (variables := process.environ()):
                os.environ.update(variables)
                return


def _tool(name: str, declaration: type[Operation[Any]]) -> types.Tool:
    arguments = [argument for argument in declaration.arguments() if argument.flag]
    schemas, definitions = msgspec.json.schema_components([each.type for each in arguments])
    properties = {
        argument.name: schema
        | {"description": argument.help}
        | ({} if argument.required or argument.default is None else {"default": argument.default})
        for argument, schema in zip(arguments, schemas, strict=True)
    }
    return types.Tool(
        name=name,
        description=declaration.__doc__,
        input_schema={
            "type": "object",
            "properties": properties,
            "required": [argument.name for argument in arguments if argument.required],
            **({"$defs": definitions} if definitions else {}),
        },
        annotations=types.ToolAnnotations(read_only_hint=declaration.access == "read"),
    )


def _reporter(context: ServerRequestContext[Any]) -> Callable[[str], None]:
    loop, steps = asyncio.get_running_loop(), 0

    def report(message: str) -> None:
        nonlocal steps
        steps += 1
        asyncio.run_coroutine_threadsafe(
            context.session.report_progress(steps, message=message), loop
        )

    return report


async def _perform(
    operation: Operation[Any], progress: Callable[[str], None], limited: bool
) -> Any:
    over = threading.Event()
    try:
        return await anyio.to_thread.run_sync(
            lambda: call(operation, progress=progress, cancelled=over.is_set, outsider=limited),
            abandon_on_cancel=True,
        )
    finally:
        over.set()


def _result(result: Any) -> types.CallToolResult:
    pictures = []
    if isinstance(result, dict) and (png := result.get("png")):
        result, pictures = (
            result | {"png": None},
            [types.ImageContent(data=png, mime_type="image/png")],
        )
    return types.CallToolResult(content=[_text({"ok": True, "result": result}), *pictures])


def _text(envelope: dict[str, Any]) -> types.TextContent:
    return types.TextContent(text=json.dumps(envelope))
