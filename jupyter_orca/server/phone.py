"""The phone page's routes: the page, its files, and the address to reach it at."""

import asyncio
import ipaddress
import json
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web
from tornado.escape import xhtml_escape

from jupyter_orca.server.access import authorize

FILES = Path(__file__).with_name("phone_page")
TYPES = {".js": "text/javascript", ".css": "text/css", ".png": "image/png"}
POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">
<meta name="color-scheme" content="light dark">
<title>Orca</title>
<link rel="manifest" href="manifest.json?_xsrf={xsrf}" crossorigin="use-credentials">
<link rel="icon" href="icon.png">
<link rel="apple-touch-icon" href="icon.png">
<link rel="stylesheet" href="built/main.css">
<script id="jupyter-config-data" type="application/json">{config}</script>
<script src="built/main.js" defer></script>
<body class="jp-orca"><div id="page"></div></body>
</html>
"""


class PhonePage(JupyterHandler):
    """Like JupyterLab's own page it needs a login, and unlike it, it never holds the token."""

    @property
    def content_security_policy(self) -> str:
        return POLICY

    @web.authenticated
    async def get(self, name: str) -> None:
        await authorize(self, "read")
        self.set_header("Cache-Control", "private, no-cache")
        if not name:
            # JupyterHub wants this of the requests for a manifest and a service worker.
            xsrf = quote(self.xsrf_token, safe="")
            config = json.dumps({"baseUrl": self.base_url, "xsrf": xsrf}).replace("<", r"\u003c")
            self.finish(PAGE.format(config=config, xsrf=xhtml_escape(xsrf)))
        elif name == "manifest.json":
            self.finish(_manifest(self.base_url))
        else:
            # A service worker has a say only in the folder that it comes from.
            path = FILES / ("built/worker.js" if name == "worker.js" else name)
            self.set_header("Content-Type", TYPES[path.suffix])
            self.finish(await asyncio.to_thread(path.read_bytes))


class WithoutSlash(JupyterHandler):
    @web.authenticated
    def get(self) -> None:
        self.redirect("phone/")


def _manifest(base_url: str) -> dict[str, object]:
    return {
        "name": "Orca",
        "start_url": url_path_join(base_url, "orca/phone/"),
        "scope": url_path_join(base_url, "orca/phone/"),
        "display": "standalone",
        "icons": [{"src": "icon.png", "sizes": "512x512", "type": "image/png"}],
    }


class PhoneAddress(APIHandler):
    """`origin` is where the browser has JupyterLab, which behind a proxy we can't know."""

    @web.authenticated
    async def get(self) -> None:
        await authorize(self, "read")
        origin, server = urlsplit(self.get_argument("origin")), self.settings["serverapp"]
        place = f"{origin.scheme}://{origin.netloc.rpartition('@')[2]}"
        if _is_loopback(origin.hostname or ""):
            if server.sock or _is_loopback(server.ip):
                self.finish({"address": None, "code": None})
                return
            host = socket.gethostname() if server.ip in ("", "*", "0.0.0.0", "::") else server.ip
            scheme = "https" if server.certfile else "http"
            place = f"{scheme}://{f'[{host}]' if ':' in host else host}:{server.port}"
        address = place + url_path_join(self.base_url, "orca/phone/")
        self.finish({"address": address, "code": await asyncio.to_thread(_code, address)})


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.rpartition(".")[2] == "localhost"


def _code(address: str) -> str:
    import segno

    return str(segno.make_qr(address).png_data_uri(scale=6))


ROUTES = [
    (r"/orca/phone", WithoutSlash),
    (r"/orca/phone/(|manifest\.json|worker\.js|icon\.png|built/main\.(?:js|css))", PhonePage),
    (r"/orca/phone-address", PhoneAddress),
]
