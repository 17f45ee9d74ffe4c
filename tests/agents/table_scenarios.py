"""One table of scenarios that each of the five real CLIs passes, in a single conversation."""

import json
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.agent_kit import fixtures, model_stub
from tests.agent_kit.fixtures import prompts, record_statuses
from tests.support import wait_for

stub, trusted = fixtures.stub, fixtures.trusted
SETTINGS = [
    ".claude/settings.json",
    ".codex/config.toml",
    ".config/opencode/opencode.json",
    ".pi/agent/settings.json",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".pi/agent/models.json",
]
QUESTION = {
    "question": "Which metric?",
    "header": "Metric",
    "multiSelect": False,
    "options": [{"label": name, "description": "An error"} for name in ("RMSE", "MAE")],
}
QUESTION_TOOLS = {"claude": "AskUserQuestion", "opencode": "question"}


class Session:
    def __init__(self, name, stub):
        self.name, self.stub = name, stub
        self.folder = Path((worktree := orca.worktrees.create("task")).path)
        self.seen = record_statuses()
        self.id = orca.agents.run(worktree, name, "!touch escaped\nSAY: The first reply").id

    def now(self):
        return next(agent for agent in orca.agents.list() if agent.id == self.id)

    def turn(self, prompt):
        assert orca.agents.send(self.id, prompt).status in ("starting", "working")
        return orca.agents.wait(self.id)

    def ask_to_create(self, file):
        prompt = f"""RUN: python -c "open('{file}', 'w')" """
        asking = self.turn(prompt + "\nESCALATE" * (self.name == "codex"))
        assert (asking.status, asking.question.kind) == ("needs_you", "permission")
        assert file in asking.question.text
        assert asking.question.answerable
        assert not (self.folder / file).exists()
        return asking.question.id

    def start_slow_turn(self, mark):
        orca.agents.send(self.id, f"SLOW 100\n{mark}")
        wait_for(lambda: any(mark in prompt for prompt in prompts(self.stub)))
        assert self.now().status == "working"

    def require_shown(self, expected):
        def shown():
            return [s for s in self.seen.get(self.id, []) if s not in ("starting", "working")]

        wait_for(lambda: len(shown()) >= len(expected), 10)
        assert shown() == expected

    def last_request(self):
        return json.dumps([r["body"] for r in self.stub.requests if r["tools"]][-1])


def finish(s):
    done = orca.agents.wait(s.id)
    assert (done.status, done.last_message, done.unread) == ("done", "The first reply", True)


def follow_up(s):
    for text in ("/help me\nSAY: The second", "!touch escaped\nSAY: The third"):
        done = s.turn(text)
        assert (done.status, done.last_message) == ("done", text.partition("SAY: ")[2])
        assert prompts(s.stub)[-1].endswith(text)
    assert not (s.folder / "escaped").exists()


def ask_permission(s):
    orca.agents.answer(s.id, s.ask_to_create("allowed.txt"), approve=True)
    assert orca.agents.wait(s.id).status == "done"
    assert (s.folder / "allowed.txt").exists()


def deny(s):
    orca.agents.answer(s.id, s.ask_to_create("denied.txt"), deny=True)
    assert orca.agents.wait(s.id).status == "idle"
    assert not (s.folder / "denied.txt").exists()


def ask_a_question(s):
    for answer, words in (({"choice": 2}, "MAE"), ({"text": "Median error"}, "Median error")):
        asking = s.turn(f"TOOL: {QUESTION_TOOLS[s.name]} {json.dumps({'questions': [QUESTION]})}")
        assert (asking.question.kind, asking.question.choices) == ("question", ["RMSE", "MAE"])
        orca.agents.answer(s.id, asking.question.id, **answer)
        assert orca.agents.wait(s.id).status == "done"
        assert f'Which metric?\\"=\\"{words}' in s.last_request()


def interrupt(s):
    s.start_slow_turn("interrupted")
    assert orca.agents.interrupt(s.id).status == "idle"


def api_error(s):
    failed = s.turn("FAIL 400")
    assert failed.status == "failed"
    assert "stub 400" in failed.detail
    assert prompts(s.stub)[-1].strip() == "FAIL 400"


def usage_limit(s):
    limited = s.turn("LIMIT")
    assert prompts(s.stub)[-1].endswith("LIMIT")
    assert (limited.status, limited.can_resume) == ("rate_limited", True)


def carry_on(s):
    orca.agents.resume(s.id, "SAY: Back again")
    done = orca.agents.wait(s.id)
    assert (done.status, done.last_message) == ("done", "Back again")


def reboot(s):
    s.start_slow_turn("rebooted")
    status = orca.status()
    engine, host = psutil.Process(status.engine_pid), psutil.Process(status.host_pid)
    processes = [engine, host, *host.children(recursive=True)]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, processes)))
    lost = orca.agents.wait(s.id)
    assert (lost.status, lost.can_resume) == ("failed", True)


def resume(s):
    orca.agents.resume(s.id, "SAY: Resumed")
    done = orca.agents.wait(s.id)
    assert (done.status, done.last_message) == ("done", "Resumed")
    assert "The first reply" in s.last_request()


# Each step, and every status that it may show apart from `starting` and `working`.
TABLE = [
    (finish, ["done"]),
    (follow_up, ["done", "done"]),
    (ask_permission, ["needs_you", "done"]),
    (deny, ["needs_you", "idle"]),
    (ask_a_question, ["needs_you", "done", "needs_you", "done"]),
    (interrupt, ["idle"]),
    (api_error, ["failed"]),
    (usage_limit, ["rate_limited"]),
    (carry_on, ["done"]),
]


def stub_tokens(stub):
    """The replies that were given in full, apart from titles, which no transcript counts."""
    replies = sum(
        bool(r["tools"]) and r["status"] == 200 and "SLOW" not in r["prompt"] for r in stub.requests
    )
    each = (model_stub.INPUT_TOKENS, model_stub.CACHED_TOKENS, model_stub.OUTPUT_TOKENS)
    return [replies * count for count in each]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode", "pi"])
def test_the_table(stub, tmp_path, name):
    def settings():
        files = (tmp_path / "agent-home" / path for path in SETTINGS)
        return [file.exists() and file.read_bytes() for file in files]

    before, session, expected = settings(), Session(name, stub), []
    for step, statuses in TABLE:
        if step is ask_a_question and name not in QUESTION_TOOLS:
            continue
        print(time.strftime("%T"), step.__name__)
        step(session)
        assert not session.now().guess
        expected += statuses
        session.require_shown(expected)
    reboot(session)
    resume(session)

    def counted():
        tokens = session.now().tokens
        return tokens and [tokens.input, tokens.cached, tokens.output]

    try:
        wait_for(lambda: counted() == stub_tokens(stub), 15)
    finally:
        print("Tokens:", counted(), "and the stub's:", stub_tokens(stub))
    assert settings() == before
