import json
import queue
import shlex
import subprocess
import sys

import pytest

from jupyter_orca.terminals.events import Exited, HookEvent, PasteReady, StatusSignal
from jupyter_orca.terminals.hooks import MAX_STRING, hook_command
from tests.terminals.programs import ENV, wait_for


def test_a_stored_log_is_read_without_a_host(host):
    log = host.home / "terminals/t/events.jsonl"
    log.parent.mkdir(parents=True)
    complete = (
        b'{"type":"status","time":1,"state":"blocked","kind":"question","message":"m","id":"i"}\n'
        b'{"type":"from_a_later_release","time":2}\n'
        b'{"type":"hook","time":3,"payload":{"a":[1]}}\n'
        b'{"type":"paste_ready","time":4,"later_field":1}\n'
    )
    log.write_bytes(complete + b'{"type":"exited",')
    events, offset = host.events("t", 0)
    assert events == [
        StatusSignal(1, "blocked", "question", "m", "i"),
        HookEvent(3, {"a": [1]}),
        PasteReady(4),
    ]
    assert offset == len(complete)
    log.write_bytes(complete + b'{"type":"exited","time":5,"code":2}\n')
    assert host.events("t", offset) == ([Exited(5, 2)], log.stat().st_size)
    assert host.events("unknown", 0) == ([], 0)
    assert host.pid() is None


def test_signals_are_logged_in_order_without_repeats(host):
    host.python(
        "t",
        r"""
        for state in (b"idle", b"idle", b"working:msg=aGk=", b"idle"):
            say(b"\x1b[?2004h\x1b]7501;state=%s\x07" % state)
        """,
    )
    host.wait_for_exit("t")
    ready, *signals, exited = host.all_events("t")
    assert isinstance(ready, PasteReady)
    assert [(s.state, s.message) for s in signals] == [
        ("idle", ""),
        ("working", "hi"),
        ("idle", ""),
    ]
    assert exited.code == 0


def test_a_hook_logs_a_short_payload_and_prints_nothing(host):
    payload = {
        "hook_event_name": "PostToolUse",
        "prompt": "é" * 300_000,
        "half": "\ud83d",
        "tool_response": "secret",
        "tool_calls": [{"tool_name": "Bash", "tool_response": "secret"}],
    }
    (host.cwd / "input").write_text(json.dumps(payload))
    hook = f"sh -c {shlex.quote(hook_command())}"
    host.shell("t", f"echo broken | {hook} && echo [1] | {hook} && {hook} < input")
    assert host.wait_for_exit("t") == 0
    assert host.text("t") == ""
    assert [event.payload for event in host.all_events("t", HookEvent)] == [
        {
            "hook_event_name": "PostToolUse",
            "prompt": "é" * MAX_STRING,
            "half": "?",
            "tool_calls": [{"tool_name": "Bash"}],
        }
    ]


def test_a_hook_is_harmless_outside_a_terminal_and_without_a_host(host):
    host.shell("t", "true")
    host.shutdown()
    for env in (ENV, {**ENV, "ORCA_TERMINAL_FOLDER": str(host.home / "terminals/t")}):
        ran = subprocess.run(hook_command(), shell=True, env=env, input=b"{}", capture_output=True)
        assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    assert host.all_events("t", HookEvent) == []


def test_a_watch_follows_hosts_as_they_come_and_go(host):
    changes = queue.Queue()
    host.watch(changes.put)
    assert host.pid() is None
    for terminal in ("first", "second"):
        host.shell(terminal, "read line")
        assert changes.get(timeout=10) is None
        host.write(terminal, b"\n")
        assert changes.get(timeout=10) == terminal
        assert host.all_events(terminal, Exited)
        host.shutdown()
        assert changes.get(timeout=10) is None


def test_a_watch_survives_its_callback_failing(host):
    seen = []

    def fail(terminal):
        seen.append(terminal)
        raise RuntimeError

    host.watch(fail)
    host.shell("t", "read line")
    wait_for(lambda: seen)
    host.stop("t")
    wait_for(lambda: seen == [None, "t"])


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full")
def test_events_wait_for_room_on_a_full_disk(host):
    host.shell("t", r"read go; printf '\033]7501;state=done\007'; exit 3")
    log = host.home / "terminals/t/events.jsonl"
    log.symlink_to("/dev/full")
    host.write("t", b"\n")
    wait_for(lambda: not host.inspect("t"))
    assert host.running() == {"t"}
    log.unlink()
    wait_for(lambda: not host.running())
    done, exited = host.events("t", 0)[0]
    assert (done.state, exited.code) == ("done", 3)
