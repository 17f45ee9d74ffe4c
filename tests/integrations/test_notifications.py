"""Notifications, to a loopback server that plays both a push service and Apprise's JSON target."""

import base64
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import http_ece
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid01

import jupyter_orca as orca
from jupyter_orca.api.operations.notifications import ShowPushKey, SubscribeToPush
from jupyter_orca.client.connection import call
from tests.browser.lab import REPORTING
from tests.support import shell_agents, wait_for
from tests.support.plans import propose, task
from tests.support.races import SCORED, gate, refused, run_race, set_error


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Inbox)
        self.place = f"127.0.0.1:{self.server_port}"
        self.requests, self.status = [], 200
        self.key, self.secret = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)

    def subscribe(self, **options):
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": point, "auth": self.secret}
        keys = {name: base64.urlsafe_b64encode(key).decode() for name, key in keys.items()}
        return call(SubscribeToPush(f"http://{self.place}/push", keys, "Phone", **options))

    def pushes(self):
        return [
            json.loads(http_ece.decrypt(body, private_key=self.key, auth_secret=self.secret))
            for path, _, body in self.requests
            if path == "/push"
        ]

    def messages(self):
        posted = (json.loads(body) for path, _, body in self.requests if path != "/push")
        return [(each["title"], each["message"]) for each in posted]


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, body))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_each_event_is_told_once(home, repo, receiver):
    def told(count):
        wait_for(lambda: len(receiver.pushes()) >= count and len(receiver.messages()) >= count)

    asks = f"{REPORTING} ask permission 'Run secret.py?'; say done 'Ran it'"
    shell_agents(home, early="exit 1", asks=asks)
    worktree = orca.worktrees.create("fix")
    orca.agents.wait(orca.agents.run(worktree, "early", "Before anyone listens"))
    receiver.subscribe()
    orca.notifications.add(f"json://{receiver.place}/hook", details=True)

    agent = orca.agents.wait(orca.agents.run(worktree, "asks", "A secret prompt"))
    told(1)
    wait_for(lambda: all(each.sent_at for each in orca.notifications.list()))
    orca.shutdown()
    orca.agents.answer(agent, agent.question.id, approve=True)
    told(2)
    run_race(home, {"a": set_error(1.0), "b": set_error(2.0)}, name="rmse", **SCORED)
    told(3)
    orca.orchestration.run_create("A secret objective")
    orca.orchestration.gate_create(orca.orchestration.task_create("Publish"), "May it go out?")
    told(4)

    headlines = [
        "asks in fix needs you",
        "asks in fix has finished",
        "The race rmse has finished",
        f"A run in {repo.name} needs you",
    ]
    assert [(push["title"], push["body"]) for push in receiver.pushes()] == [
        (headline, "") for headline in headlines
    ]
    assert "secret" not in json.dumps(receiver.pushes())
    assert [title for title, _ in receiver.messages()] == headlines
    assert receiver.messages()[0][1] == "Run secret.py?"
    headers = next(headers for path, headers, _ in receiver.requests if path == "/push")
    token, key = headers["Authorization"].removeprefix("vapid t=").split(",k=")
    assert key == call(ShowPushKey())["text"]
    assert Vapid01.verify(key, f"WebPush {token}")


def test_a_plan_tells_what_it_waits_for_and_its_helpers_say_nothing(home, repo, receiver, tmp_path):
    headlines = []

    def told(what):
        headlines.append(f"A plan in {repo.name} {what}")
        wait_for(lambda: len(receiver.pushes()) >= len(headlines))
        assert [push["title"] for push in receiver.pushes()] == headlines

    later = f"{gate(tmp_path / 'go')}; {set_error(4)}; touch broken"
    propose(home, [task("three", set_error(3)), task("four", later)])
    receiver.subscribe()
    plan = orca.plan("A secret", agents=["worker"], planner="planner", check="! ls broken")
    told("is ready to start")
    plan.start()
    wait_for(lambda: plan["three"].status == "merged")
    (tmp_path / "go").touch()
    told("has a conflict")
    plan.integrate(resolve={"model.py": "theirs"})
    told("fails its check")
    plan.integrate(accept=True)
    told("is ready for review")


def test_a_coordinator_has_finished_only_when_its_workers_have(home, repo, receiver, tmp_path):
    lead = """
        orca orchestration run-create --objective Secret
        task=$(orca orchestration task-create --spec Secret --json |
            python -c 'import json, sys; print(json.load(sys.stdin)["result"]["id"])')
        orca orchestration worker-start --task $task --agent slow
    """
    shell_agents(home, lead=lead, slow=gate(tmp_path / "go"))
    receiver.subscribe()
    orca.agents.wait(orca.agents.run(orca.worktrees.create("fix"), "lead", "Go"))
    orca.race("A secret prompt", agents=["slow"]).stop()
    wait_for(receiver.pushes)
    (tmp_path / "go").touch()

    wait_for(lambda: len(receiver.pushes()) > 1)
    assert [push["title"] for push in receiver.pushes()] == [
        f"A race in {repo.name} has finished",
        "lead in fix has finished",
    ]


def test_failures_are_shown_and_addresses_are_not(home, repo, receiver, monkeypatch):
    with refused("invalid_argument", "Apprise can't use"):
        orca.notifications.add("carrier-pigeon://loft")
    hook = orca.notifications.add(f"json://{receiver.place}/secret-path")
    assert orca.notifications.add(f"json://{receiver.place}/secret-path").id == hook.id
    phone = receiver.subscribe()

    receiver.status = 410
    with refused("unavailable", "did not take the notification"):
        orca.notifications.test(hook)
    with refused("unavailable", "subscription has ended"):
        orca.notifications.test(phone)
    assert all(each.problem for each in orca.notifications.list())
    assert receiver.place not in json.dumps(orca.notifications.list())
    assert "secret-path" not in (home / "engine.log").read_text()

    receiver.status = 200
    assert orca.notifications.test(hook).problem == ""
    orca.notifications.remove(phone)
    assert [each.id for each in orca.notifications.list()] == [hook.id]
    monkeypatch.setenv("ORCA_AGENT_ID", "agent_1")
    with refused("forbidden", "Only the user"):
        orca.notifications.add(f"json://{receiver.place}/other")
