"""What a typed address means.

A site's files are served under a web origin of their own, and never as `file:`. A report can then
fetch its data, and the browser itself keeps it from every other file.
"""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.browser.reach import locate
from jupyter_orca.browser.sites import Site

BLANK = "about:blank"
URL_LIMIT = 100_000
LOCAL = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\]|[\w.-]+:\d+)(:\d+)?([/?#].*)?", re.IGNORECASE)
FILE_NAME = re.compile(r"[./~].*|[^/]*\.(html?|svg|png)|[^./]*/.*", re.IGNORECASE)


def files_host(site: Site) -> str:
    return f"{site.id.replace('_', '-')}.localhost"


def files_origin(site: Site) -> str:
    return f"http://{files_host(site)}/"


def file_of(site: Site, target: str) -> Path:
    return site.folder / unquote(target.partition("?")[0], errors="surrogateescape").lstrip("/")


def shown(site: Site, url: str) -> str:
    rest = url.removeprefix(files_origin(site))
    return url if rest == url else f"{site.folder.as_uri()}/{rest}"


def resolve(site: Site, typed: str, cwd: Path) -> str:
    typed = typed.strip()
    if len(typed) > URL_LIMIT:
        raise OrcaError("too_large", f"A URL has at most {URL_LIMIT:,} characters. Open a file.")
    if not typed or "\0" in typed:
        raise OrcaError("invalid_argument", "Give a URL, a port or the path of an HTML file.")
    if typed == BLANK or re.match(r"https?://|data:", typed, re.IGNORECASE):
        return typed
    if re.fullmatch(r":?\d{1,5}", typed):
        return f"http://localhost:{typed.lstrip(':')}/"
    if typed.lower().startswith("file:"):
        path, rest = re.findall(r"(?is)file:(?://(?:localhost)?)?([^?#]*)(.*)", typed)[0]
        return _file_url(site, site.folder / unquote(path, errors="surrogateescape")) + str(rest)
    base = cwd if cwd.is_relative_to(site.folder) else site.folder
    candidates = [folder / os.path.expanduser(typed) for folder in (base, site.folder)]
    if found := next((each for each in candidates if _exists(site, each)), None):
        return _file_url(site, found)
    if LOCAL.fullmatch(typed):
        return f"http://{typed}"
    if re.match(r"[a-z][\w+.-]*:", typed, re.IGNORECASE):
        raise OrcaError("forbidden", "The browser opens http, https and data URLs, and files.")
    return _file_url(site, candidates[0]) if FILE_NAME.fullmatch(typed) else f"https://{typed}"


def _file_url(site: Site, path: Path) -> str:
    try:
        found = locate(site, path)
    except OrcaError:
        if site.agent:
            raise
        real = Path(os.path.realpath(path / "index.html" if path.is_dir() else path))
        url = real.as_uri()
    else:
        real, url = found.real, files_origin(site) + quote(os.fsencode(found.name))
    if not real.exists():
        raise OrcaError("not_found", f"There is no file {str(path)!r}.")
    return url


def _exists(site: Site, path: Path) -> bool:
    """Mounted data is not there for us."""
    try:
        return locate(site, path).real.exists() or path.is_dir()
    except OrcaError:
        return os.path.exists(path)
    except OSError:
        return False
