"""What agent CLIs write: hooks' input and transcripts."""

import json
from contextlib import closing

import msgspec

from jupyter_orca.agents import machine
from jupyter_orca.agents.status import agent_view
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.conversations.archive import Archive
from jupyter_orca.conversations.transcripts import READERS
from jupyter_orca.conversations.transcripts.reader import Source
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.conversations import ConversationRecord, Cursor
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.events import HookEvent, append_event, read_events
from jupyter_orca.terminals.hooks import hook_payload
from tests.conversations import scripted_claude as claude
from tests.fuzz.seeds import for_each_seed, with_junk, with_noise

QUESTIONS = [{"options": [{"label": "Yes"}, {"label": "No"}], "multiSelect": False}]
HOOKS = [
    {"hook_event_name": "SessionStart", "session_id": "s", "transcript_path": "/t.jsonl"},
    {"hook_event_name": "PreToolUse", "tool_name": "Ask", "tool_input": {"questions": QUESTIONS}},
    {"hook_event_name": "Report", "state": "blocked", "kind": "question", "questions": QUESTIONS},
    {"hook_event_name": "Stop", "last_assistant_message": "Done", "error": "rate_limit"},
]
WHEN = {"timestamp": "2026-01-01T00:00:00Z", "id": "1"}
TEXT = [{"type": "text", "text": "Hello"}]
CALL = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "ls"}}
USAGE = {"input": 1, "output": 2, "input_tokens": 1, "cost": {"total": 0.1}}
LIMITS = {"primary": {"used_percent": 5.0, "window_minutes": 300, "resets_at": 1800000000}}
ROWS = {
    "claude": [
        claude.reply("Hello", quotaLimits={"status": "rejected", "resetsAt": 1}) | WHEN,
        *(row | WHEN for row in claude.tool_call("ls", "a")),
        {"type": "cost-state", "sessionId": "s", "modelUsage": {"m": {"costUSD": 1.5}}},
    ],
    "codex": [
        WHEN | {"type": kind, "payload": payload}
        for kind, payload in [
            ("token_usage_record", {"response_id": "r", "model": "m", "usage": USAGE}),
            ("event_msg", {"type": "token_count", "rate_limits": LIMITS}),
            ("response_item", {"type": "message", "role": "assistant", "id": "a", "content": TEXT}),
            ("response_item", CALL | {"type": "function_call", "call_id": "c", "arguments": "{}"}),
            ("response_item", {"type": "function_call_output", "call_id": "c", "output": "a"}),
        ]
    ],
    "gemini": [
        WHEN
        | {"type": "gemini", "content": TEXT, "model": "m", "tokens": USAGE}
        | {"toolCalls": [CALL | {"args": {"path": "a"}, "status": "error", "result": [{}]}]}
    ],
    "pi": [
        WHEN | {"type": "message", "message": message}
        for message in [
            {"role": "assistant", "model": "m", "usage": USAGE, "content": [*TEXT, CALL]},
            {"role": "toolResult", "toolCallId": "c", "content": TEXT, "isError": True},
        ]
    ],
}


def line(chance, row):
    written = json.dumps(with_junk(chance, row) if chance.random() < 0.8 else row).encode()
    return (with_noise(chance, written) if chance.random() < 0.1 else written) + b"\n"


def test_any_hook_leaves_a_record_that_can_be_stored_and_shown(tmp_path):
    def trial(chance):
        preset = chance.choice(["claude", "codex", "opencode", None])
        launch = Launch(name="a", preset=preset, command=["a"], trust="auto-edit")
        agent = AgentRecord(id="a", worktree="w", launch=launch, started_at=0, process="live")
        for hook in chance.choices(HOOKS, k=4):
            if (payload := hook_payload(line(chance, hook))) is not None:
                append_event(tmp_path, HookEvent(1, payload))
        for event in read_events(tmp_path, 0)[0]:
            agent = machine.after_event(agent, event)
        for log in tmp_path.iterdir():
            log.unlink()
        assert msgspec.json.decode(msgspec.json.encode(agent), type=AgentRecord) == agent
        msgspec.convert(agent_view(agent), Agent)

    for_each_seed(400, trial)


def test_whatever_is_read_from_a_transcript_can_be_archived(tmp_path):
    path = tmp_path / "transcript.jsonl"
    names = dict.fromkeys(["id", "agent", "name", "preset", "repo", "worktree_name"], "a")
    record = ConversationRecord(**names, race=None, race_name=None, started_at=0)
    found = set()

    def trial(chance):
        preset = chance.choice(list(ROWS))
        path.write_bytes(b"".join(line(chance, row) for row in chance.choices(ROWS[preset], k=5)))
        items, cursor = READERS[preset].read(Source(path), Cursor())
        found.update((preset, type(item).__name__) for item in items)
        with store.transaction():
            archive.add(record, items)
        assert msgspec.convert(msgspec.to_builtins(cursor), Cursor).offset <= path.stat().st_size

    with closing(Store(tmp_path / "state.sqlite")) as store:
        archive = Archive(store)
        for_each_seed(400, trial)
    assert {(preset, kind) for preset in ROWS for kind in ("Step", "Output", "Charge")} <= found
