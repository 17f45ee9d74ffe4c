import sys
from pathlib import Path

import psutil
import pytest
import yaml

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.support import shell_agents, wait_for
from tests.support.races import gate, refused


@pytest.fixture
def task(repo):
    return orca.worktrees.create("task")


def configure(home, *command):
    (home / "config.yaml").write_text(
        yaml.safe_dump({"agents": [{"name": "a", "command": command}]})
    )


def test_working_until_it_exits_then_done(home, task, tmp_path):
    shell_agents(home, a=f"echo ready; {gate(tmp_path / 'go')}")
    agent = orca.agents.run(task, "a", "Go")
    assert agent.status == "working"
    wait_for(lambda: "ready" in orca.terminals.read(agent.terminal).text)
    with refused("timeout", "still working"):
        orca.agents.wait(agent, 0.05)
    (tmp_path / "go").touch()
    finished = orca.agents.wait(agent)
    assert (finished.status, finished.exit_code) == ("done", 0)
    assert [entry.id for entry in orca.worktrees.ps()[0].agents] == [agent.id]


def test_an_exit_at_once_shows_the_code_and_the_last_output(home, task):
    shell_agents(home, a="echo not logged in >&2; exit 7")
    failed = orca.agents.wait(orca.agents.run(task, "a", "Go"))
    assert (failed.status, failed.exit_code) == ("failed", 7)
    assert "not logged in" in failed.detail


@pytest.mark.parametrize(
    "prompt", ["a\n'b' \"c\" `touch x` $(touch x) {prompt} {model} 数据", "!ls", "/help", "--help"]
)
def test_a_prompt_arrives_as_text(home, task, prompt):
    save = "import sys; open('got', 'w').write(sys.argv[-1])"
    configure(home, sys.executable, "-c", save, "--", "{prompt}")
    orca.agents.wait(orca.agents.run(task, "a", prompt))
    assert Path(task.path, "got").read_text() == prompt
    assert not Path(task.path, "x").exists()


def test_a_prompt_is_never_an_option(home, task):
    configure(home, "touch", "{prompt}")
    orca.agents.wait(orca.agents.run(task, "a", "--version"))
    assert Path(task.path, " --version").exists()


def test_a_long_prompt_goes_through_a_file(home, task):
    configure(home, "cp", "{prompt_file}", "got")
    orca.agents.wait(orca.agents.run(task, "a", "x" * 300_000))
    assert Path(task.path, "got").read_text() == "x" * 300_000
    assert [file.path for file in orca.diff(task).files] == ["got"]


def test_prompts_are_typed_into_a_running_program_and_restart_an_ended_one(home, task):
    configure(home, "sh", "-c", 'for n in 1 2; do read -r line; echo "$line" >> got; done')
    agent = orca.agents.run(task, "a", "one")
    orca.agents.send(agent, "two\x1b\x03")
    assert orca.agents.wait(agent).status == "done"
    for text in ("three", "four"):
        assert orca.agents.send(agent, text).status == "working"
    assert orca.agents.wait(agent).status == "done"
    assert Path(task.path, "got").read_text().split() == ["one", "two", "three", "four"]


def test_a_program_that_reports_its_state_gets_no_prompt_at_a_dialog(home, task):
    shell_agents(
        home,
        a=r"""say() { printf '\033]7501;state=%s\007' "$1"; }
        say working; say "blocked:kind=permission:msg=$(printf 'May I?' | base64)"
        read -r answer; echo "$answer" >> got; say working; say done
        read -r next; say working; echo "$next" >> got; say done; read -r never""",
    )
    agent = orca.agents.run(task, "a", "Go")
    asking = orca.agents.wait(agent)
    assert (asking.status, asking.detail) == ("needs_you", "May I?")
    orca.agents.send(agent, "follow-up")
    orca.terminals.send(agent.terminal, "yes", enter=True)
    wait_for(lambda: orca.agents.list()[0].status == "done")
    assert Path(task.path, "got").read_text().split() == ["yes", "follow-up"]


def test_stop_ends_children_that_detached(home, task):
    shell_agents(home, a="trap '' HUP; setsid sh -c 'echo $$ > pid; exec sleep 600' & sleep 600")
    agent = orca.agents.run(task, "a", "Go")
    pid = Path(task.path, "pid")
    child = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    assert orca.agents.stop(agent).status == "stopped"
    wait_for(lambda: not is_alive(child), 5)


def test_an_agent_on_the_callers_path_only_is_found(home, task, tmp_path, monkeypatch):
    configure(home, "my-agent", "{prompt}")
    with refused("missing_agent", "my-agent"):
        orca.agents.run(task, "a", "Go")
    (tmp_path / "user/my-agent").symlink_to("/bin/echo")
    monkeypatch.setenv("PATH", str(tmp_path / "user"), prepend=":")
    assert orca.agents.wait(orca.agents.run(task, "a", "Go")).status == "done"


def test_a_lost_host_fails_the_agent_and_a_prompt_starts_it_again(home, task):
    shell_agents(home, a='[ "$1" = Again ] || sleep 600')
    agent = orca.agents.run(task, "a", "Go")
    psutil.Process(orca.status().host_pid).kill()
    lost = orca.agents.wait(agent)
    assert lost.status == "failed"
    assert "lost" in lost.detail
    orca.agents.send(agent, "Again")
    assert orca.agents.wait(agent).status == "done"


@pytest.mark.parametrize("code", [0, 3])
def test_follow_ups_that_a_program_never_read_run_it_again(home, task, tmp_path, code):
    shell_agents(home, a=f'echo "$1" >> got; {gate(tmp_path / "go")}; exit {code}')
    agent = orca.agents.run(task, "a", "one")
    for text in ("two\nlines", "three", "three"):
        orca.agents.send(agent, text)
    wait_for(lambda: orca.terminals.read(agent.terminal).text.count("three") == 2)
    (tmp_path / "go").touch()
    assert orca.agents.wait(agent).exit_code == code
    assert Path(task.path, "got").read_text().split() == ["one", "two", "lines", "three", "three"]


def test_a_follow_up_that_was_read_is_not_repeated(home, task):
    shell_agents(home, a='echo "run $1" >> got; read -r line; echo "read $line" >> got')
    agent = orca.agents.run(task, "a", "one")
    orca.agents.send(agent, "two")
    assert orca.agents.wait(agent).status == "done"
    assert Path(task.path, "got").read_text() == "run one\nread two\n"


def test_the_detail_is_the_last_line_of_output(home, task, tmp_path):
    shell_agents(home, a=rf"printf '1%%\r\033[1m50%%\033[0m\n'; {gate(tmp_path / 'go')}; echo Over")
    agent = orca.agents.run(task, "a", "Go")
    wait_for(lambda: orca.agents.list()[0].detail == "50%")
    (tmp_path / "go").touch()
    assert orca.agents.wait(agent).detail == "Over"


def test_prompts_that_wait_outlive_a_reboot(home, task, tmp_path):
    heard = tmp_path / "heard"
    working = r"printf '\033]7501;state=working\007'; echo up"
    shell_agents(home, a=f'echo "$1" >> {heard}; [ "$1" != Go ] || {{ {working}; sleep 600; }}')
    agent = orca.agents.run(task, "a", "Go")
    wait_for(lambda: "up" in orca.terminals.read(agent.terminal).text)
    orca.agents.send(agent, "Second")
    host = psutil.Process(orca.status().host_pid)
    for process in [host, *host.children(recursive=True)]:
        process.kill()
    wait_for(lambda: orca.agents.list()[0].status == "failed")
    orca.agents.send(agent, "Third")
    assert orca.agents.wait(agent).status == "done"
    assert heard.read_text().split() == ["Go", "Second", "Third"]
