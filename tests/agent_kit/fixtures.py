"""Fixtures for `*_scenarios.py` files, which tests/agents/test_real_clis.py runs in isolation.

Such a file takes them with `stub, trusted = fixtures.stub, fixtures.trusted`.
"""

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.client.connection import subscribe
from tests.agent_kit.agent_home import AGENTS, prepare
from tests.agent_kit.model_stub import ModelStub

PINNED = Path(__file__).with_name("node_modules") / ".bin"


@pytest.fixture
def trusted(repo):
    return [repo]


@pytest.fixture
def stub(repo, tmp_path, monkeypatch, trusted):
    # Other interfaces may exist in a new namespace, but none is up and none has a route.
    assert os.getppid() == 1, "run these through test_real_clis.py"
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1
    assert socket.if_nameindex()[0][1] == "lo"
    user, path = tmp_path / "agent-home", f"{PINNED}:{os.environ['PATH']}"
    with ModelStub() as server:
        for env in [prepare(name, user, server.url, trusted=trusted, path=path) for name in AGENTS]:
            for key, value in env.items():
                monkeypatch.setenv(key, value)
        monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
        # Gemini and Pi spend much of their start compiling themselves.
        monkeypatch.setenv("NODE_COMPILE_CACHE", str(Path(sys.prefix, "node-cache")))
        # Codex leaves /tmp writable, where these tests live, and that would hide its sandbox.
        with (user / ".codex/config.toml").open("a") as config:
            config.write("\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
        yield server
        for agent in orca.agents.list():
            print(agent, orca.terminals.read(agent.terminal).text, sep="\n")


def prompts(stub):
    return [request["prompt"] for request in stub.requests if request["tools"]]


def record_statuses():
    """Each agent's statuses from now on, as they are pushed, until the engine ends."""
    seen = {}

    def follow():
        with suppress(OrcaError, OSError):
            for event in subscribe(lambda: False):
                for agent in (event or {}).get("agents", []):
                    history = seen.setdefault(agent["id"], [])
                    history += [agent["status"]] if history[-1:] != [agent["status"]] else []

    threading.Thread(target=follow, daemon=True).start()
    return seen
