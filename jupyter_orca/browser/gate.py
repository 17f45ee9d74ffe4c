"""The only way out of a sandboxed agent's browser: a SOCKS5 proxy that knows what it may reach.

Every connection passes here, whether for a page, a redirect, a worker or a WebSocket, and names
are resolved here alone.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from ipaddress import IPv6Address, ip_address
from typing import NamedTuple

import psutil

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import ListeningPort
from jupyter_orca.browser.addresses import files_host
from jupyter_orca.browser.files import serve_file
from jupyter_orca.browser.sites import Site

THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
CONNECT_SECONDS = 20
BY_NAME = 3
GRANTED, REFUSED = (bytes([5, answer, 0, 1]) + bytes(6) for answer in (0, 2))


class Rules(NamedTuple):
    own_ports: Callable[[], list[ListeningPort]]
    network: bool
    allow: list[str]

    def addresses(self, host: str, port: int) -> list[str]:
        """Where to connect for this host. Empty if it isn't allowed."""
        host = host.lower().rstrip(".")
        name = f"[{host}]" if ":" in host else host
        local = host in THIS_MACHINE or host.endswith(".localhost")
        for own in self.own_ports() if local or ":" in host or host[-1:].isdigit() else ():
            # Its own address, since another program may have the same port on another.
            if port == own["port"] and (local or host == own["address"]):
                return [own["address"]]
        entries, names = [entry.lower() for entry in self.allow], (name, f"{name}:{port}")
        if any(each in entries for each in names):
            return _lookup(host, port)
        patterns = [entry for entry in entries if "*" in entry]
        matched = any(fnmatchcase(each, pattern) for pattern in patterns for each in names)
        if local or not (matched or self.network):
            return []
        return [found for found in _lookup(host, port) if is_elsewhere(found, private=matched)]


def _lookup(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def is_elsewhere(text: str, private: bool) -> bool:
    """Whether it is another machine's: on the internet, or with `private` on a private network."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    ours = {each.address for card in psutil.net_if_addrs().values() for each in card}
    if address.is_loopback or address.is_link_local or address.is_unspecified:
        return False
    return str(address) not in ours and (private or address.is_global)


class Gate:
    def __init__(
        self, site: Site, rules: Callable[[], Rules], on_refusal: Callable[[str], None]
    ) -> None:
        self._site = site
        self._rules = rules
        self._on_refusal = on_refusal

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\5\0")
        # Chromium always gives the host as text.
        _, command, _, kind, length = await reader.readexactly(5)
        if (command, kind) != (1, BY_NAME):
            return
        host = (await reader.readexactly(length)).decode("ascii").strip("[]")
        port = int.from_bytes(await reader.readexactly(2))
        if (host, port) == (files_host(self._site), 80):
            writer.write(GRANTED)
            await serve_file(self._site, reader, writer)
        elif far := await asyncio.wait_for(self._connect(host, port), CONNECT_SECONDS):
            writer.write(GRANTED)
            await asyncio.gather(_pump(reader, far[1]), _pump(far[0], writer))
        else:
            writer.write(REFUSED)

    async def _connect(
        self, host: str, port: int
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        try:
            addresses = await asyncio.to_thread(lambda: self._rules().addresses(host, port))
        except OrcaError as error:
            self._on_refusal(error.message)
            return None
        if not addresses:
            self._on_refusal(
                f"Refused {host}:{port}. A sandboxed agent reaches the ports that its worktree's "
                "programs listen on now, and the hosts under `browser.allow` in config.yaml."
            )
        for address in addresses:
            with suppress(OSError):
                return await asyncio.open_connection(address, port)
        return None


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while chunk := await reader.read(1 << 16):
                writer.write(chunk)
                await writer.drain()
    finally:
        writer.close()
