"""An HTTPS proxy on loopback that is itself every host. It connects to nothing."""

import datetime
import gzip
import json
import re
import socket
import ssl
import threading
import traceback
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@dataclass
class Request:
    host: str
    method: str
    target: str
    headers: object
    body: bytes

    def __post_init__(self):
        self.path, _, self.query_string = self.target.partition("?")
        self.query = {name: values[0] for name, values in parse_qs(self.query_string).items()}
        self.is_git = bool(re.search(r"/(info/refs|git-\w+-pack)$", self.path))
        self.json = json.loads(self.body) if self.body and not self.is_git else None

    @property
    def is_write(self):
        if self.path.endswith("/graphql"):
            return self.json["query"].lstrip().startswith("mutation")
        return self.method != "GET"


@dataclass
class Answer(Exception):
    """Returned, or raised from deep inside a service."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


class Service:
    """A method whose docstring is `VERB /path` answers that, and is given the path's groups."""

    page_size, subfolder = 100, ""

    @property
    def hosts(self):
        return [self.host]

    def authorized(self, request):
        return request.headers.get("Authorization", "").split(" ")[-1] == self.token

    def answer(self, request):
        assert request.path.startswith(self.subfolder)
        request = replace(request, target=request.target.removeprefix(self.subfolder))
        if not self.authorized(request):
            return self.refusal(401)
        for name in dir(type(self)):
            pattern = getattr(type(self), name).__doc__ or ""
            if re.match("(GET|POST|PUT) /", pattern) and (
                found := re.fullmatch(pattern, f"{request.method} {request.path}")
            ):
                result = getattr(self, name)(request, *map(unquote, found.groups()))
                return result if isinstance(result, Answer) else Answer(200, result)
        raise AssertionError(f"{self.host} has no {request.method} {request.path}")

    def page(self, items, start, wanted):
        """A page, and where the next one starts, if there is one."""
        end = start + min(int(wanted), self.page_size)
        return items[start:end], end if end < len(items) else None

    def connection(self, items):
        """A GraphQL field that pages through the items."""

        def resolve(_=None, first=None, last=None, after=None, **other):
            assert (first or last or 100) <= 100
            nodes, end = self.page(items, int(after or 0), first or last or 100)
            return {"nodes": nodes, "pageInfo": {"hasNextPage": bool(end), "endCursor": str(end)}}

        return resolve


class Network:
    def __init__(self, folder, services):
        # API requests, and what makes the test fail: a schema's complaint, or an unknown host.
        self.requests, self.faults = [], []
        self.services = {host: service for service in services for host in service.hosts}
        self.certificate = folder / "certificate.pem"
        self.tls = _tls(self.certificate, self.services)
        self._troubles, self._closed, self.lock = [], threading.Event(), threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.network = self
        self.proxy = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, how, headers=None, times=1, when=lambda request: True):
        """Spoil the next API requests with a status, an Answer, "hang", or "drop", which does
        the work and loses the answer."""
        self._troubles += [(how, headers or {}, when)] * times

    def calm(self):
        """Drop the troubles that no request has met yet."""
        self._troubles.clear()

    @contextmanager
    def closed_proxy(self):
        """The address of a port of ours that takes no connection."""
        with socket.socket() as reserved:
            reserved.bind(("127.0.0.1", 0))
            yield f"http://127.0.0.1:{reserved.getsockname()[1]}"

    def answer(self, request):
        service, how = self.services[request.host], None
        if request.is_git:
            return service.serve_git(request)
        with self.lock:
            self.requests.append(request)
            if trouble := next((each for each in self._troubles if each[2](request)), None):
                self._troubles.remove(trouble)
                how = trouble[0]
            if isinstance(how, int):
                refusal = service.refusal(how)
                return Answer(refusal.status, refusal.body, refusal.headers | trouble[1])
            if isinstance(how, Answer):
                return how
            if how != "hang":
                answer = self._served(service, request)
                return None if how == "drop" else answer
        self._closed.wait()
        return None

    def _served(self, service, request):
        try:
            return service.answer(request)
        except Answer as answer:
            return answer
        except Exception:
            self.faults.append(f"{request.method} {request.target}: {traceback.format_exc()}")
            return Answer(500, {"message": traceback.format_exc(limit=0)})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_CONNECT(self):
        network, self.host = self.server.network, self.path.rpartition(":")[0]
        if self.host not in network.services:
            if "Chrome" not in self.headers.get("User-Agent", ""):
                network.faults.append(f"A request was made to {self.host}")
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        with network.tls.wrap_socket(self.connection.dup(), server_side=True) as self.request:
            self.setup()
            self.handle()
        self.close_connection = True

    def do_GET(self):
        request = Request(self.host, self.command, self.path, self.headers, self._body())
        if not (answer := self.server.network.answer(request)):
            self.close_connection = True
            return
        raw = isinstance(answer.body, bytes)
        body = answer.body if raw else json.dumps(answer.body).encode()
        kind = "text/plain" if raw else "application/json; charset=utf-8"
        self.send_response(answer.status)
        for name, value in ({"Content-Type": kind} | answer.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def _body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        size = self.headers.get("Transfer-Encoding") == "chunked"
        while size:
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:-2]
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def log_message(self, *message):
        pass


def _tls(file, hosts):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=forge kit"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(list(map(x509.DNSName, hosts))), critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    file.write_bytes(certificate.public_bytes(pem))
    secret = file.with_suffix(".key")
    secret.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, secret)
    return context
