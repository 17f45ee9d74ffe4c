"""The queue and the real CLIs' usage limits. tests/agents/test_real_clis.py runs this."""

import dataclasses
import json
import time

import pytest

import jupyter_orca as orca
from tests.agent_kit import fixtures, model_stub
from tests.support import wait_for, write

stub, trusted = fixtures.stub, fixtures.trusted


def resets():
    return {one.account: one.until for one in orca.queue.list().cooldowns if one.known}


def test_a_limit_is_waited_out_and_routed_round(stub, home, monkeypatch):
    # Only a subscription has a time at which it resets.
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "not-a-secret")
    spent_until = {"/messages": time.time() + 3600, "/responses": time.time() + 7200}
    for path in spent_until:
        api = model_stub.APIS[path]

        def turn(body, path=path, usual=api.turn):
            left = int(spent_until[path] - time.time())
            model_stub.RESET_SECONDS = left + 1
            prompt = "LIMIT" if left > 0 else "SAY: counted"
            return dataclasses.replace(usual(body), prompt=prompt)

        monkeypatch.setitem(model_stub.APIS, path, dataclasses.replace(api, turn=turn))

    def asked():
        return [request["path"].rpartition("/")[2] for request in stub.requests if request["tools"]]

    def start(name):
        orca.automations.create(name, "Count the rows", "claude", "daily", disabled=True)
        return orca.automations.run(name)

    run = start("first")
    assert wait_for(resets) == {"claude/default": pytest.approx(spent_until["/messages"], abs=5)}
    wait_for(lambda: "usage limit, and resets on" in orca.automations.runs()[0].detail)
    assert asked() == ["messages"]

    write(home, {"config.yaml": "fleet: {spare_agents: [codex]}"})
    # Codex tells it to the minute.
    until = wait_for(lambda: resets().get("codex/default"))
    assert until == pytest.approx(spent_until["/responses"], abs=65)
    assert "Count the rows" in json.dumps(
        [one["body"] for one in stub.requests if one["tools"]][-1]
    )
    # The time is known a moment before the turn has ended, and that end would undo a retry.
    wait_for(lambda: "codex/default has reached" in orca.automations.runs()[0].detail)
    spent_until["/responses"] = 0
    orca.queue.retry("codex/default")
    run = orca.automations.wait(run, timeout=90)
    assert (run.status, run.output) == ("completed", "counted")
    assert asked() == ["messages", "responses", "responses"]

    write(home, {"config.yaml": "fleet: {}"})
    orca.queue.retry("claude/default")
    spent_until["/messages"] = time.time() + 20
    run = orca.automations.wait(start("second"), timeout=120)
    assert (run.status, run.output, run.tokens["input"]) == ("completed", "counted", 120)
    # On a slow machine the limit may be over before it first asks.
    assert asked()[3:] in (["messages"], ["messages", "messages"])
