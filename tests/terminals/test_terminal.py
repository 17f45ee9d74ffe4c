import hashlib
import os
import stat

import psutil
import pytest

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.terminals.output import SEGMENT_BYTES, SEGMENTS
from jupyter_orca.terminals.protocol import MAX_INPUT
from tests.terminals.programs import ENV, alive, wait_for


def test_the_program_gets_the_given_environment_and_little_else(host):
    host.spawn("t", ["env"], host.cwd, {**ENV, "A": "b c", "LINES": "1", "COLUMNS": "1"})
    host.wait_for_exit("t")
    assert dict(line.split("=", 1) for line in host.text("t").splitlines()) == {
        **ENV,
        "A": "b c",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "ORCA_TERMINAL_FOLDER": str(host.home / "terminals/t"),
    }


def test_a_terminal_has_the_default_size(host):
    host.shell("t", "read line; stty size")
    host.write("t", b"\n")
    host.wait_for_text("t", "32 120")


@pytest.mark.parametrize("program", ["agent", "bin/agent"])
def test_arguments_reach_a_program_on_the_given_path_unchanged(host, program):
    script = host.cwd / "bin/agent"
    script.parent.mkdir()
    script.write_text('#!/bin/sh\nprintf %s "$1" > got')
    script.chmod(0o700)
    prompt = b"-x `id` $HOME 'a' \"b\"\n!\xff" + b"p" * 100_000
    host.spawn("t", [program, os.fsdecode(prompt)], host.cwd, {"PATH": str(script.parent)})
    assert host.wait_for_exit("t") == 0
    assert (host.cwd / "got").read_bytes() == prompt


@pytest.mark.parametrize(
    ("argv", "folder", "code", "cause"),
    [
        (["no-such-agent"], ".", "not_found", "not on the PATH"),
        (["./plain"], ".", "not_found", "not executable"),
        (["./orphan"], ".", "unavailable", "interpreter"),
        (["true"], "missing", "not_found", "no folder"),
        (["true", "x" * 3_000_000], ".", "too_large", "too long"),
        (["true", "a\0b"], ".", "invalid_argument", "null"),
        ([], ".", "invalid_argument", "needs a command"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_start_gives_the_cause_and_frees_the_id(host, argv, folder, code, cause):
    (host.cwd / "plain").touch()
    (host.cwd / "orphan").write_text("#!/no/such/interpreter\n")
    (host.cwd / "orphan").chmod(0o700)
    with pytest.raises(OrcaError, match=cause) as raised:
        host.spawn("t", argv, host.cwd / folder, ENV)
    assert raised.value.code == code
    host.shell("t", "exit 7")
    assert host.wait_for_exit("t") == 7


@pytest.mark.parametrize("name", ["", "..", "a/b", "a\n", "x" * 300])
def test_an_id_cannot_name_another_folder(host, name):
    for call in (host.forget, host.text, host.stop, lambda name: host.shell(name, "true")):
        with pytest.raises(OrcaError, match="not a terminal id"):
            call(name)


@pytest.mark.parametrize(("ending", "code"), [("exit 3", 3), ("kill -9 $$", 137)])
def test_the_exit_comes_after_the_last_output(host, ending, code):
    host.shell("t", f"seq 20000; {ending}")
    assert host.wait_for_exit("t") == code
    assert host.text("t").endswith("19999\n20000")
    assert host.running() == set()
    with pytest.raises(OrcaError) as raised:
        host.write("t", b"x")
    assert raised.value.code == "refused"


def test_the_exit_is_seen_while_a_child_holds_the_pty(host):
    host.shell("t", "trap '' HUP; sleep 600 & echo $! > child; exit 4")
    assert host.wait_for_exit("t") == 4
    assert alive(host.pid_in("child"))


def test_a_program_that_closes_its_pty_is_still_running(host):
    host.shell("t", "exec <&- >&- 2>&-; echo $$ > pid; until [ -e go ]; do sleep 0.02; done")
    host.pid_in("pid")
    assert host.running() == {"t"}
    (host.cwd / "go").touch()
    assert host.wait_for_exit("t") == 0


@pytest.mark.parametrize("piece", [1, 100])
def test_queries_are_answered_in_order_without_a_viewer(host, piece):
    host.python(
        "t",
        rf"""
        asked = b"\x1b[>0q\x1b[?u\x1b]7501;?\x07\x1b[c\r\nab\x1b[6n\x1b]11;?\x07\x1b[?25$p\x1b[5n"
        for start in range(0, len(asked), {piece}):
            say(asked[start : start + {piece}])
            time.sleep(0.002)
        open("answers", "wb").write(read_until(b"0n"))
        """,
    )
    assert host.wait_for_exit("t") == 0
    answers = (host.cwd / "answers").read_bytes()
    assert answers == b"\x1b]7501;?\x1b\\\x1b[?1;2c\x1b[2;3R\x1b[?25;1$y\x1b[0n"


def test_a_paste_into_a_program_that_is_not_reading_holds_nothing_up(host):
    host.python(
        "deaf",
        """
        import hashlib
        say(b"ready")
        while not os.path.exists("go"):
            time.sleep(0.01)
        say(hashlib.sha256(read_until(b"!")).hexdigest().encode())
        """,
    )
    host.wait_for_text("deaf", "ready")
    paste = b"".join(b"%d\n" % n for n in range(170_000)) + b"!"
    host.write("deaf", paste)
    with pytest.raises(OrcaError, match="isn't reading"):
        host.write("deaf", b"x" * MAX_INPUT)
    host.shell("other", "read line; echo got $line")
    host.write("other", b"this\n")
    host.wait_for_text("other", "got this")
    (host.cwd / "go").touch()
    host.wait_for_text("deaf", hashlib.sha256(paste).hexdigest())


def test_a_program_can_end_with_input_unread(host):
    host.python("t", "say(b'ready'); time.sleep(600)")
    host.wait_for_text("t", "ready")
    host.write("t", b"x" * 1_000_000)
    host.stop("t")
    assert host.wait_for_exit("t") == 129


def test_logs_are_capped_private_and_readable_without_a_host(host):
    host.shell("t", "seq 700000")
    host.wait_for_exit("t")
    host.shutdown()
    folder = host.home / "terminals/t"
    assert sum(file.stat().st_size for file in folder.iterdir()) < (SEGMENTS + 0.5) * SEGMENT_BYTES
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, folder.parent)} == {0o700}
    assert host.text("t").endswith("699999\n700000")
    host.forget("t")
    assert not folder.exists()
    assert host.pid() is None


def test_a_running_terminal_is_not_forgotten(host):
    host.shell("t", "read line")
    with pytest.raises(OrcaError, match="still running"):
        host.forget("t")


def test_300_terminals_leave_no_descriptors_threads_or_zombies(host):
    host.shell("first", "true")
    host.wait_for_exit("first")
    process = psutil.Process(host.pid())
    descriptors, threads = process.num_fds(), process.num_threads()
    for number in range(300):
        host.shell(f"t{number}", "echo hello")
    wait_for(lambda: not host.running())
    wait_for(lambda: process.num_fds() <= descriptors)
    # The pool can add a thread when a job arrives just as the last one ends.
    assert process.num_threads() <= threads + 2
    assert process.children() == []
    assert {host.wait_for_exit(f"t{number}") for number in range(300)} == {0}


def test_a_step_is_written_once(host):
    host.shell("t", 'read line; echo "got $line"')
    for data, step in [(b"a", "one"), (b"b", ""), (b"a", "one"), (b"a", "two"), (b"\n", "")]:
        host.write("t", data, step=step)
    host.wait_for_text("t", "got aba")
