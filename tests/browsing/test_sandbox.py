import os
import socket
from contextlib import suppress
from itertools import product
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.browser.gate import Rules, is_elsewhere
from tests.support import shell_agents, wait_for, write
from tests.support.pages import bystander, engine_children, serve

EVERY_WAY = """async host => {
  const url = `http://${host}/`;
  const ended = it => new Promise(done => (it.onload = it.onerror = it.onmessage = done));
  const add = tag =>
    document.body.appendChild(Object.assign(document.createElement(tag), {src: url}));
  const worker = `fetch('${url}').finally(() => postMessage(1))`;
  await Promise.allSettled([
    fetch(url), fetch(`/to?${url}`), ended(new WebSocket(`ws://${host}/`)),
    ...['img', 'script', 'iframe'].map(tag => ended(add(tag))),
    ended(new Worker(URL.createObjectURL(new Blob([worker]))))
  ]);
}"""
CALL = """async port => {
  const call = new RTCPeerConnection({iceServers: [{urls: `stun:127.0.0.1:${port}`}]});
  call.createDataChannel('');
  await call.setLocalDescription();
  // With no way out, the search for one may never end.
  await new Promise(done => setTimeout(done, 500));
}"""


def forbidden(function, *args, **named):
    with pytest.raises(orca.OrcaError) as caught:
        function(*args, **named)
    assert caught.value.code == "forbidden", caught.value


def test_a_sandboxed_agent_gets_only_what_the_user_allowed(repo, home, tmp_path, monkeypatch):
    shell_agents(home, sleeper="sleep 600")
    folder, other = (Path(orca.worktrees.create(name).path) for name in ("mine", "other"))
    secret = tmp_path / "private/secret.html"
    write(tmp_path, {"private/secret.html": "<title>Secret</title>Secret"})
    write(folder, {"index.html": "<title>Mine</title><body>", "model.bin": b"\0"})
    write(other, {"index.html": "<title>Other</title>"})
    (folder / "linked").symlink_to(secret.parent)
    own_url, other_url = serve("mine"), serve("other")
    agent = orca.agents.run("mine", agent="sleeper", prompt="Rest")
    orca.goto(own_url, "mine")
    orca.eval("document.cookie = 'login=user'", worktree="mine")
    assert orca.goto(secret.as_uri(), "mine").title == "Secret"

    monkeypatch.chdir(folder)
    monkeypatch.setenv(AGENT_VARIABLE, agent.id)
    assert orca.snapshot().url == "about:blank"
    forbidden(orca.snapshot, worktree="other")
    forbidden(orca.goto, other_url)
    for url in (secret.as_uri(), str(secret), "linked/secret.html", f"view-source:{own_url}"):
        forbidden(orca.goto, url)
    for start in ("about:blank", "index.html"):
        orca.goto(start)
        orca.eval(f"void (location = '{secret.as_uri()}')")
        assert "Secret" not in orca.snapshot().snapshot
    assert orca.eval("fetch('linked/secret.html').then(answer => answer.status)").value == 403

    assert orca.goto(own_url).title == "Mine"
    assert orca.eval("document.cookie").value == ""
    with bystander() as server, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        orca.eval(f"({CALL})({datagrams.getsockname()[1]})")
        with pytest.raises(BlockingIOError):
            datagrams.recv(1, socket.MSG_DONTWAIT)
        orca.eval(f"({EVERY_WAY})('{server.host}')")
        forbidden(orca.goto, f"{own_url}to?http://{server.host}/")
        assert server.connections == 0
        assert any(server.host in e.text for e in orca.console() if e.level == "refused")

        # A repository can't allow a host. The user can.
        write(repo, {"orca.yaml": f"browser: {{allow: ['{server.host}']}}"})
        forbidden(orca.goto, server.host)
        with (home / "config.yaml").open("a") as config:
            config.write(f"browser: {{allow: ['{server.host}']}}\n")
        assert orca.goto(server.host).title == "Bystander"

    with pytest.raises(orca.OrcaError, match="download"):
        orca.goto(f"{own_url}model.bin")
    assert not [path for path in tmp_path.rglob("model*.bin") if path.parent != folder]
    os.link(secret, folder / "hard.png")
    orca.screenshot("hard.png")
    for output in (str(tmp_path / "a.png"), "../a.png", "linked/a.png"):
        forbidden(orca.screenshot, output)
        forbidden(orca.snapshot, output)
    assert [(path, path.read_text()[-6:]) for path in secret.parent.iterdir()] == [
        (secret, "Secret")
    ]
    forbidden(orca.browsers.annotate, "As the user", selector="body")

    # The proxy and the server of files are for our browsers alone.
    monkeypatch.delenv(AGENT_VARIABLE)
    host = f"{agent.worktree.replace('_', '-')}.localhost"
    engine = psutil.Process(orca.status()["engine_pid"])
    doors = [each.laddr for each in engine.net_connections() if each.status == "LISTEN"]
    assert len(doors) == 2
    for door, greeting in product(doors, ("\5\1\0", f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n")):
        with socket.create_connection(door) as stranger, suppress(ConnectionResetError):
            stranger.sendall(greeting.encode())
            assert stranger.recv(2) == b""

    orca.worktrees.remove("mine")
    wait_for(lambda: not engine_children("chromium"))


def test_neither_the_network_nor_a_wildcard_opens_this_machine():
    for rules in (Rules(list, True, []), Rules(list, False, ["*"])):
        for host in ("localhost", "a.localhost", "127.0.0.2", "::1", "::ffff:7f00:1", "0.0.0.0"):
            assert rules.addresses(host, 8888) == []
    assert Rules(list, False, ["127.0.0.1:80"]).addresses("127.0.0.1", 8888) == []
    assert not is_elsewhere("fe80::1", private=True)
    assert is_elsewhere("198.51.100.7", private=True)
    assert not is_elsewhere("198.51.100.7", private=False)
