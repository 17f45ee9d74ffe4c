import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from jupyter_orca import __version__
from jupyter_orca.api.home import LANE_VARIABLE
from jupyter_orca.cli.commands import LOCAL
from jupyter_orca.cli.generated import MODULES
from tests.client.scripted import RULE_FLAGS, add_agents
from tests.support import commit, git, wait_for, write

COMMAND = [sys.executable, "-m", "jupyter_orca"]


def cli(*words, input=""):
    return subprocess.run([*COMMAND, *words], input=input, capture_output=True, text=True)


def result(*words, **options):
    done = cli("--json", *words, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return json.loads(done.stdout)["result"]


def error(*words):
    done = cli(*words, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ok"], done.stderr) == (1, False, "")
    return answer["error"]


class OnTerminal:
    def __init__(self, *words):
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen([*COMMAND, *words], stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)
        self.screen = b""

    def read_until(self, text):
        while text.encode() not in self.screen:
            self.screen += os.read(self.master, 4096)

    def finish(self, keys="", until=""):
        os.write(self.master, keys.encode())
        self.read_until(until)
        code = self.process.wait()
        os.close(self.master)
        return code


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "A command is needed"),
        (["wortree", "list"], "no command 'wortree'. Did you mean `worktree`?"),
        (["pick"], "Did you mean `race pick`?"),
        (["worktree"], "create, du"),
        (["worktree", "make"], "no command 'make'"),
        (["worktree", "create"], "required: --name"),
        (["diff", "file", "--worktree", "w"], "unrecognized arguments: file"),
        (["documents", "saved"], "no command 'documents'"),
        (["serve", "--port"], "doesn't take '--port'"),
    ],
)
def test_a_usage_error_has_the_envelope_and_starts_nothing(home, words, cause):
    failure = error(*words)
    assert (failure["code"], cause in failure["message"]) == ("invalid_argument", True)
    assert list(home.iterdir()) == []


def test_help_and_version(home):
    assert cli("--version").stdout == f"{__version__}\n"
    listed = set(re.findall(r"(?:^  |, )([a-z]+)", cli().stdout, re.MULTILINE))
    assert {name.split()[0] for name in (*MODULES, *LOCAL)} - listed == set()
    assert cli("help", "race", "pick").stdout.startswith(
        "usage: jupyter-orca race pick --race RACE --lane LANE [FLAGS]\n"
    )
    assert "race start" not in cli("worktree", "--help").stdout
    assert "--no-commit" in cli("race", "pick", "-h").stdout


def test_a_failure_goes_to_stderr_for_people(repo):
    done = cli("worktree", "remove", "--worktree", "absent")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("jupyter-orca: ")
    assert error("worktree", "remove", "--worktree", "absent")["code"] == "not_found"


def test_a_worktree_from_creation_to_the_trash_and_back(home, repo):
    add_agents(home)
    worktree = result("worktree", "create", "--name", "-fix")
    run = ("agent", "run", "--worktree", "-fix", "--agent", "good", "--prompt", "Go", "--wait")
    assert result(*run)["status"] == "done"
    assert worktree["path"] in cli("worktree", "list").stdout
    assert "+0 ~1 -0  good (done)" in cli("worktree", "ps").stdout
    assert "✓ done" in cli("agent", "list").stdout
    assert "model.py" in cli("worktree", "merge", "--worktree", "-fix", "--no-commit").stdout
    assert git(repo, "status", "--porcelain") == " M model.py"
    assert "-fix" in cli("worktree", "remove", "--worktree", "-fix").stdout
    assert "-fix" in cli("trash", "list").stdout
    assert worktree["path"] in cli("worktree", "restore", "--worktree", "-fix").stdout


def test_a_race_is_waited_for_picked_and_started_afresh(home, repo):
    add_agents(home)
    start = ("race", "start", "--prompt", "Lower it", "--agent", "good", "bad", *RULE_FLAGS)
    race = result(*start, "--wait")
    assert (race["best"], race["state"]) == ("good", "finished")
    assert result(*start)["id"] != race["id"]
    board = cli("race", "show", "--race", race["name"]).stdout
    assert "50.0% better" in board
    assert race["summary"] in board
    assert "Picked good" in cli("race", "pick", "--race", race["id"], "--lane", "good").stdout
    assert (repo / "model.py").read_text() == "ERROR = 5.0\n"


@pytest.mark.parametrize("flags", [("--prompt", "--json"), ("--prompt-file", "-")])
def test_a_prompt_that_looks_like_a_flag_is_text(home, repo, flags):
    add_agents(home)
    done = cli("race", "start", "--agent", "echo", *flags, "--wait", input="--json")
    assert "LANE" in done.stdout
    ((lane,),) = [race["lanes"] for race in result("race", "list")]
    assert Path(lane["path"], "prompt.txt").read_text().split()[0] == "--json"


def test_ctrl_c_ends_the_wait_and_not_the_race(home, repo):
    release = add_agents(home)
    waiting = OnTerminal("race", "start", "--prompt", "Go", "--agent", "held", "--wait")
    waiting.read_until("Waiting.")
    waiting.process.send_signal(signal.SIGINT)
    assert waiting.finish(until="Interrupted") == 130
    release.touch()
    assert result("race", "wait", "--race", "go")["lanes"][0]["status"] == "done"


def test_a_diff_is_coloured_by_cell_on_a_terminal_and_never_obeyed(repo):
    def notebook(source):
        cells = [nbformat.v4.new_code_cell(text, id=f"c{i}") for i, text in enumerate(source)]
        return nbformat.writes(nbformat.v4.new_notebook(cells=cells))

    commit(repo, {"a.ipynb": notebook(["kept = 1", "rate = 1"])})
    folder = Path(result("worktree", "create", "--name", "fix")["path"])
    write(folder, {"a.ipynb": notebook(["kept = 1", "rate = 2"]), "b\x1b[2J": "\x1b]0;title\x07\n"})
    plain = cli("diff", "--worktree", "fix").stdout
    assert "code cell 2: source changed" in plain
    assert r"+\x1b]0;title\x07" in plain
    assert "kept" not in plain
    assert "\x1b" not in plain
    assert OnTerminal("diff", "--worktree", "fix").finish(until="\x1b[32m+rate = 2\x1b[0m") == 0


def test_approve_asks_on_a_terminal_and_covers_only_what_was_shown(repo):
    def ask():
        asking = OnTerminal("approve")
        asking.read_until("[y/N]")
        return asking

    def approved():
        return [each["approved"] for each in result("approve")]

    commit(repo, {"orca.yaml": "race: {check: echo one}\n"})
    assert "│ echo one" in cli("approve", input="y\n").stdout
    assert (ask().finish("\n"), approved()) == (1, [False])
    asking = ask()
    commit(repo, {"orca.yaml": "race: {check: echo two}\n"})
    assert (asking.finish("y\n", until="changed"), approved()) == (1, [False])
    assert (ask().finish("y\n"), approved()) == (0, [True])


def test_doctor_fails_on_an_error_except_with_json(repo):
    write(repo, {"orca.yaml": "scripts: [\n"})
    done = cli("doctor")
    assert (done.returncode, "orca.yaml" in done.stdout) == (1, True)
    assert "error" in [finding["level"] for finding in result("doctor")]


def test_inside_a_lane_races_can_be_read_but_not_changed(repo, monkeypatch):
    monkeypatch.setenv(LANE_VARIABLE, "good")
    assert error("race", "start", "--prompt", "Go")["code"] == "inside_lane"
    assert error("race", "discard", "--race", "any")["code"] == "inside_lane"
    assert result("race", "list") == []


def test_serve_is_the_engine_until_it_is_shut_down(home, repo):
    serving = OnTerminal("serve")
    serving.read_until("Serving")
    assert result("status")["engine_pid"] == serving.process.pid
    result("shutdown")
    wait_for(lambda: serving.process.poll() is not None)
    assert serving.finish() == 0


def test_a_reader_that_leaves_early_causes_no_traceback(repo):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "status"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_plain_command_loads_no_slow_module(repo):
    result("status")
    code = (
        "import sys; old = {*sys.modules}; from jupyter_orca.cli.main import main;"
        "main(['worktree', 'list']); print(*{*sys.modules} - old)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "jupyter_orca.client.connection" in loaded
    slow = {"asyncio", "dataclasses", "inspect", "pathlib", "shutil", "socket", "subprocess"}
    assert loaded & (slow | {"git", "IPython", "msgspec", "tornado", "yaml"}) == set()
