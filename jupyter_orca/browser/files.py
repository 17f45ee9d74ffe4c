"""Answer a browser's request for one of its site's files."""

import asyncio
import io
import mimetypes
from http import HTTPStatus
from typing import BinaryIO

from tornado.httputil import HTTPHeaders, HTTPInputError, parse_request_start_line

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.browser.addresses import file_of, files_host
from jupyter_orca.browser.reach import locate
from jupyter_orca.browser.sites import Site
from jupyter_orca.worktrees.inside import open_inside

FILE_LIMIT = 500 * 10**6
CHUNK = 1 << 20
# No page of another origin may load, run or frame one of these files.
HEADERS = (
    "Cross-Origin-Resource-Policy: same-origin\r\nX-Frame-Options: SAMEORIGIN\r\n"
    "Cache-Control: no-store\r\nConnection: close\r\n"
)


async def serve_file(
    site: Site, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    first, _, rest = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").partition("\r\n")
    try:
        request, headers = parse_request_start_line(first), HTTPHeaders.parse(rest)
    except HTTPInputError:
        return
    # A page may find this port, but gets nothing under another name.
    if headers.get("Host") != files_host(site):
        return
    status, kind, file = await asyncio.to_thread(_answer, site, request.path)
    with file:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        chunk = await asyncio.to_thread(file.read, CHUNK)
        # Without this, a report that doesn't name its encoding would be read as Latin-1.
        if kind.startswith("text/") and b"charset" not in chunk[:1024].lower():
            kind += "; charset=utf-8"
        writer.write(
            f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: {kind}\r\n"
            f"Content-Length: {size}\r\n{HEADERS}\r\n".encode()
        )
        while chunk:
            writer.write(chunk)
            await writer.drain()
            chunk = await asyncio.to_thread(file.read, CHUNK)


def _answer(site: Site, target: str) -> tuple[HTTPStatus, str, BinaryIO]:
    try:
        _, path, root = locate(site, file_of(site, target))
        file = open_inside(root, path, FILE_LIMIT)
    except OrcaError as error:
        text = error.message.encode(errors="replace")
        return HTTPStatus.FORBIDDEN, "text/plain", io.BytesIO(text)
    except (OSError, ValueError):
        return HTTPStatus.NOT_FOUND, "text/plain", io.BytesIO(b"There is no such file.")
    return HTTPStatus.OK, mimetypes.guess_type(path.name)[0] or "text/plain", file
