"""Journeys to services, hosts and clusters. The tests' own stand on loopback for them."""

import base64
import json
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unittest import mock

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from benchmarks.harness import run
from benchmarks.sweep.interfaces import Stopwatch
from benchmarks.sweep.shapes import WORK
from jupyter_orca.api.home import home_folder
from tests.forge_kit import PROGRAMS, Forges
from tests.support.clusters import Cluster
from tests.support.sshd import ADDRESS, Sshd


@contextmanager
def services(scratch: Path) -> Iterator[Any]:
    """None until scripts/test has installed `gh`."""
    if not (PROGRAMS / "gh").exists():
        yield None
        return
    (folder := scratch / "forges").mkdir()
    with (
        Forges(folder, Path(home_folder())) as forges,
        mock.patch.dict(os.environ, forges.log_in(Path.home())),
    ):
        yield forges


def tickets(do: Stopwatch, forges: Any) -> None:
    """From a ticket to a merged pull request."""
    run("git", "remote", "remove", "origin")
    hub = forges.github.project(Path.cwd(), f"acme/{Path.cwd().name}")
    hub.boards = {"Sprint": ["Todo", "Done"]}
    issues = [hub.add_issue(f"Fault {number}", column="Todo") for number in range(50)]
    for name in ("sources", "list", "board"):
        do(f"ticket.{name}", **({} if name == "sources" else {"service": "github"}))
    do("ticket.show", ticket=issues[0].url)
    do("ticket.set", progress=True)
    do("worktree.from_issue", issue=str(issues[1].number))
    task = forges.linear.add_issue(f"Tune {Path.cwd().name}")
    do("ticket.report", work=do("worktree.from_linear", task=task.key).id, progress="in_review")
    it = {"worktree": (made := do("worktree.from_ticket", ticket=issues[0].url)).id}
    do("ticket.prompt", **it)
    do("agent.wait", id=do.untimed("agent.run", **it, agent="writer", prompt="Write").id)
    run("sh", "-c", WORK, cwd=Path(made.path))
    do("ship.draft", **it, agent="drafter")
    number = do("pull.create", **it, title="Work", message="Work").number
    hub.set_check(number, "tests", "failed", "FAILED test_floor")
    hub.add_review(number, "comment", "", [("model.py", 31, "Why?")])
    do("pull.list")
    do("pull.watch", worktrees=[made.id])
    do("pull.show", **it)
    do("pull.log", **it, check="tests")
    do("agent.wait", id=do("pull.send", **it).id)
    do("pull.review", **it, body="Fine")
    do("pull.merge", **it, despite_checks=True)
    do("pull.clean", **it)
    run("git", "commit", "--quiet", "--allow-empty", "--message", "Theirs")
    run("git", "push", "--quiet", "origin", "HEAD:theirs")
    do("pull.checkout", pull=hub.add_pull("theirs", author="colleague").url)


class _Inbox(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def notifications(do: Stopwatch) -> None:
    key = ec.generate_private_key(ec.SECP256R1()).public_key()
    point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    secrets = {"p256dh": point, "auth": os.urandom(16)}
    keys = {name: base64.urlsafe_b64encode(value).decode() for name, value in secrets.items()}
    with HTTPServer(("127.0.0.1", 0), _Inbox) as inbox:
        threading.Thread(target=inbox.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{inbox.server_port}"
        do("notification.key")
        phone = do("notification.subscribe", endpoint=f"http://{place}/", keys=keys, name="Phone")
        for receiver in (phone, do("notification.add", url=f"json://{place}/")):
            do("notification.test", id=receiver.id)
            do("notification.remove", id=receiver.id)
        inbox.shutdown()


@contextmanager
def cluster() -> Iterator[str]:
    """Gives its scheduler's address."""
    with Cluster(Path.home() / "cluster", os.environ["PATH"]) as made:
        made.add_workers(one="")
        yield made.address


def is_isolated() -> bool:
    """An sshd is started only where nobody else can reach it."""
    return [name for _, name in socket.if_nameindex()] == ["lo"] and os.getppid() == 1


def hosts(do: Stopwatch) -> None:
    scratch = Path.cwd().parent
    sshd = Sshd(Path(mkdtemp(dir=scratch)), scratch).start()
    try:
        do("host.add", name="box", ssh_config=str(sshd.config))
        do("host.connect", name="box")
        it = {"worktree": do("worktree.create", name="moved").id}
        do("worktree.move", **it, host="box")
        do("worktree.move", **it, host="local")
        do("host.remove", name="box")
        target = {"host": ADDRESS, "port": 2222, "hostKey": sshd.host_key, "python": sys.executable}
        made = {"connection": {"target": target | {"configFile": str(sshd.config)}}}
        recipe = {"id": "cloud", "create": f"echo '{json.dumps(made)}'", "destroy": "true"}
        Path("orca.yaml").write_text(json.dumps({"environmentRecipes": [recipe]}))
        do.untimed("approve", yes=True)
        do("host.remove", name=do("host.start", recipe="cloud").name, force=True)
    finally:
        sshd.power_off()
