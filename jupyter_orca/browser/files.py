"""Answer a browser's request for one of its site's files."""

import asyncio
import mimetypes
from http import HTTPStatus

from tornado.httputil import HTTPHeaders, HTTPInputError, parse_request_start_line

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.browser.addresses import file_of, files_host
from jupyter_orca.browser.sites import Site
from jupyter_orca.worktrees.inside import read_inside

FILE_LIMIT = 500 * 10**6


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
    status, kind, body = await asyncio.to_thread(_answer, site, request.path)
    # Without this, a report that doesn't name its encoding would be read as Latin-1.
    if kind.startswith("text/") and b"charset" not in body[:1024].lower():
        kind += "; charset=utf-8"
    writer.write(
        f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: {kind}\r\n"
        f"Content-Length: {len(body)}\r\nCross-Origin-Resource-Policy: same-origin\r\n"
        "Cache-Control: no-store\r\nConnection: close\r\n\r\n".encode()
    )
    writer.write(body)
    await writer.drain()


def _answer(site: Site, target: str) -> tuple[HTTPStatus, str, bytes]:
    try:
        path = file_of(site, target)
        path = path / "index.html" if path.is_dir() else path
        body = read_inside(site.folder, path, FILE_LIMIT)
    except OrcaError as error:
        return HTTPStatus.FORBIDDEN, "text/plain", error.message.encode(errors="replace")
    except (OSError, ValueError):
        return HTTPStatus.NOT_FOUND, "text/plain", b"There is no such file."
    return HTTPStatus.OK, mimetypes.guess_type(path.name)[0] or "text/plain", body
