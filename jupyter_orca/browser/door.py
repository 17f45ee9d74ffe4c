"""A port on loopback for our own browsers. Other users can connect to it, and get nothing."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import psutil

Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
BROKEN = (OSError, EOFError, UnicodeError, asyncio.LimitOverrunError, asyncio.CancelledError)


class Door:
    def __init__(self, serve: Serve) -> None:
        self._serve = serve
        self._client: psutil.Process | None = None

    async def open(self) -> asyncio.Server:
        return await asyncio.start_server(self._admit, "127.0.0.1", 0)

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(*BROKEN):
                if await asyncio.to_thread(self._is_ours, writer.get_extra_info("peername")):
                    await self._serve(reader, writer)
        finally:
            writer.close()

    def _is_ours(self, peer: tuple[str, int]) -> bool:
        def owns(process: psutil.Process) -> bool:
            with suppress(psutil.Error):
                return any(each.laddr == peer for each in process.net_connections("tcp4"))
            return False

        if not (self._client and owns(self._client)):
            if not (client := next(filter(owns, psutil.Process().children(recursive=True)), None)):
                return False
            self._client = client
        return True
