"""The real CLIs as workers, at the default trust. test_real_clis.py runs these."""

import json
import re
import shlex

import pytest

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.agent_kit.agent_home import AGENTS
from tests.agent_kit.fixtures import prompts
from tests.support import wait_for

o = orca.orchestration
stub, trusted = fixtures.stub, fixtures.trusted
# As a model writes.
REPORT = "Fixed `load()` (two cases); RMSE < 0.5 & it's $3 | see notes.md. #done!"


@pytest.fixture
def impatient(stub, tmp_path, monkeypatch):
    """Each CLI gives up on a command after seconds. Codex does so anyway, and Pi never."""
    monkeypatch.setenv("BASH_DEFAULT_TIMEOUT_MS", "5000")
    monkeypatch.setenv("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", "5000")
    path = tmp_path / "agent-home/.gemini/settings.json"
    tools = {"tools": {"shell": {"inactivityTimeout": 5}}}
    path.write_text(json.dumps(json.loads(path.read_text()) | tools))


@pytest.mark.parametrize("name", list(AGENTS))
def test_a_worker_asks_and_reports_without_a_dialog(name, stub, impatient, repo):
    o.run_create("Audit")
    ask = "orca orchestration ask --question 'Which (of two)?' --options 'A,B' --json"
    task = o.task_create(f"RUN: {ask}")
    agent = o.worker_start(task, name)["agent_id"]

    def until(condition):
        def met():
            (now,) = orca.agents.list()
            assert now.status != "needs_you", now.detail
            return condition()

        return wait_for(met, 240)

    def has_seen(text):
        return any(text in json.dumps(request["body"]) for request in stub.requests)

    (question,) = until(lambda: o.run_show()["questions"])
    if name != "pi":
        until(lambda: len(prompts(stub)) > 1)
    o.reply(question, "the-second")
    until(lambda: has_seen("the-second") or has_seen("You have mail"))
    told = o.dispatch_show(task, preamble=True)["preamble"]
    check, report = (
        re.search(f"orca orchestration {verb}.*", told)[0] for verb in ("check", "send --type")
    )
    if not has_seen("the-second"):
        orca.agents.send(agent, f"RUN: {check}")
        until(lambda: has_seen("the-second"))

    orca.agents.send(agent, "RUN: " + report.replace("'REPORT'", shlex.quote(REPORT)))
    assert until(lambda: o.task_show(task)["result"]) == f"ONE LINE\n{REPORT}"
