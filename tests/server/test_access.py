import http.cookiejar
import json
import re
import urllib.request

import pytest
import websocket

from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.server import phone
from jupyter_orca.server.app import OrcaApp
from jupyter_orca.server.drive import OnDrive
from jupyter_orca.server.handlers import OperationHandler
from tests.support import write
from tests.support.jupyter import Jupyter

PAGES = ["orca/phone", "orca/phone/", "orca/phone/worker.js", "orca/phone-address"]
FOREIGN = "http://elsewhere.invalid"
READ_ONLY = """
from jupyter_server.auth import Authorizer
class ReadOnly(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return action == "read"
c.ServerApp.authorizer_class = ReadOnly
"""


def routes(terminal, file):
    """Every path that the extension mounts, and its kind."""
    app = OrcaApp()
    app.initialize_handlers()
    for pattern, handler, *_ in app.handlers:
        if handler.__module__ == phone.__name__:
            yield from ((path, "page") for path in PAGES if re.fullmatch(pattern, f"/{path}"))
            continue
        kind, values = "socket", [terminal]
        if handler is OperationHandler:
            kind, values = "operation", OPERATIONS
        elif issubclass(handler, OnDrive):
            kind, values = "drive", [f"/{file}"]
        for value in values:
            yield re.sub(r"\(.*\)", value, pattern).lstrip("/"), kind


def socket_status(server, path, headers):
    try:
        websocket.create_connection(
            server.ws_url + path, header=headers, suppress_origin=True
        ).close()
    except websocket.WebSocketBadStatusException as error:
        return error.status_code
    return 101


def login_headers(server):
    jar = http.cookiejar.CookieJar()
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(jar)
    urllib.request.build_opener(*handlers).open(f"{server.url}lab?token={server.token}").close()
    cookies = {cookie.name: cookie.value for cookie in jar}
    return {
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
        "X-XSRFToken": cookies["_xsrf"],
    }


def test_every_route_refuses_strangers_and_foreign_origins(jupyter):
    worktree = jupyter.call("worktree.create", name="task")["id"]
    terminal = jupyter.call("terminal.create", worktree="task")["id"]
    token, cookie = {"Authorization": f"token {jupyter.token}"}, login_headers(jupyter)
    strangers = [{}, {"Authorization": "token wrong"}, {"Cookie": "_xsrf=x", "X-XSRFToken": "x"}]
    foreigners = [token | {"Origin": FOREIGN}, cookie | {"Origin": FOREIGN}]
    users = [token, cookie | {"Origin": jupyter.origin}]
    walked = list(routes(terminal, f"{worktree}/model.py"))
    assert len(walked) == len(OPERATIONS) + len(PAGES) + 6
    for path, kind in walked:
        if kind == "page":
            for who in strangers:
                status, body = jupyter.request("GET", path, None, who)
                assert status == 403 or b"password_input" in body, path
            assert jupyter.request("GET", f"{path}?origin={jupyter.origin}")[0] == 200
            continue
        if kind == "drive":
            for who in strangers + foreigners:
                for method in ("GET", "PUT", "POST", "PATCH", "DELETE"):
                    assert jupyter.request(method, path, None, who)[0] in (403, 404, 405)
            for who in users:
                assert b"ERROR = 10.0" in jupyter.request("GET", path, None, who)[1]
            continue
        if path.endswith("kernel.prepare"):
            body = {"args": {"worktree": worktree, "argv": ["true"]}}
            assert jupyter.request("POST", path, body)[0] == 403
            continue
        if kind == "socket":
            assert {socket_status(jupyter, path, who) for who in strangers + foreigners} == {403}
            assert {socket_status(jupyter, path, who) for who in users} == {101}
            continue
        # The unknown argument keeps an accepted request from doing anything.
        for who in strangers + foreigners + users:
            status, body = jupyter.request("POST", path, {"args": {"unknown": 1}}, who)
            if who in users:
                assert (status, json.loads(body)["error"]["code"]) == (400, "invalid_argument")
            else:
                assert status in (403, 404), (path, who)
                assert b"invalid_argument" not in body
        for method in ("GET", "PUT", "PATCH", "DELETE"):
            assert jupyter.request(method, path)[0] == 405


@pytest.mark.parametrize("restriction", ["read-only", "no terminals"])
def test_nothing_starts_for_a_restricted_user(repo, tmp_path, restriction):
    write(tmp_path, {"read_only.py": READ_ONLY})
    options = {
        "read-only": f"--config={tmp_path / 'read_only.py'}",
        "no terminals": "--ServerApp.terminals_enabled=False",
    }
    barred = ("execute", "write") if restriction == "read-only" else ("execute",)
    with Jupyter(repo, tmp_path / "log", options[restriction]) as server:
        for name, operation in OPERATIONS.items():
            status, _ = server.request("POST", f"orca/api/{name}", {"args": {"unknown": 1}})
            refused = operation.access in barred or name == "kernel.prepare"
            assert status == (403 if refused else 400), name
        status, _ = server.request("DELETE", "orca/drive/api/contents/wt_0/model.py")
        assert status == (403 if "write" in barred else 404)
        token = {"Authorization": f"token {server.token}"}
        assert socket_status(server, "orca/terminals/any", token) == 403
        assert socket_status(server, "orca/viewer", token) == 403
        assert server.call("worktree.list") == []
