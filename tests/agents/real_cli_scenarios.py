"""The real Claude Code and Codex TUIs against the model stub. test_real_clis.py runs these."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.agent_kit.agent_home import AGENTS
from tests.agent_kit.fixtures import prompts, record_statuses
from tests.browser import conftest as browser_fixtures
from tests.browser.lab import press as click
from tests.support import git, wait_for, write
from tests.support.races import gate, refused

both = pytest.mark.parametrize("name", ["claude", "codex"])
every = pytest.mark.parametrize("name", list(AGENTS))
chromium, lab = browser_fixtures.chromium, browser_fixtures.lab
stub, trusted = fixtures.stub, fixtures.trusted


def test_race_with_a_dialog_a_follow_up_and_a_winner(stub, repo, tmp_path):
    write(repo, {"notes.txt": "mine\n"})
    settings = tmp_path / "agent-home/.codex/config.toml"
    before = settings.read_bytes()
    orca.status()
    seen = record_statuses()
    race = orca.race(
        "Lower the error",
        agents={
            "claude": orca.Agent(
                "claude", prompt="""RUN: python -c "open('model.py', 'w').write('ERROR = 5.0')" """
            ),
            "codex": orca.Agent("codex", prompt="RUN: echo 'ERROR = 7.0' > model.py\nSAY: Tuned"),
        },
        check="python evaluate.py",
        minimize="rmse",
    )
    claude, codex = orca.races.show(race.id).lanes
    asking = orca.agents.wait(claude.agent)
    assert asking.status == "needs_you"
    assert "model.py" in asking.detail
    assert "ERROR = 10.0" in Path(claude.path, "model.py").read_text()
    orca.agents.answer(asking, asking.question.id, approve=True)
    race.wait()
    assert {lane.name: lane.metrics for lane in race.lanes} == {
        "claude": {"rmse": 5.0},
        "codex": {"rmse": 7.0},
    }
    assert race.best.name == "claude"
    assert orca.races.show(race.id).lanes[1].detail == "Tuned"
    assert all("rmse = 10.0" in prompt for prompt in prompts(stub))

    race["codex"].send("Go further.\nRUN: echo 'ERROR = 2.0' > model.py")
    assert race["codex"].status == "working"
    race.wait()
    assert any(prompt.startswith("Go further.") for prompt in prompts(stub))
    assert race.best.name == "codex"
    assert [s for s in seen[claude.agent] if s not in ("starting", "working")] == [
        "needs_you",
        "done",
    ]
    assert [s for s in seen[codex.agent] if s not in ("starting", "working")] == ["done", "done"]

    race.pick(race.best)
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 2.0"
    assert git(repo, "status", "--porcelain") == "?? notes.txt"
    assert b"hooks" not in settings.read_bytes().removeprefix(before)
    assert not (tmp_path / "agent-home/.claude/settings.json").exists()


@every
def test_a_long_prompt_arrives_and_its_check_runs_unasked_in_the_lane(stub, repo, tmp_path, name):
    # As `conda init` does, the user's profile puts another Python first.
    profile = f"export PATH={tmp_path}/other:$PATH\n"
    write(tmp_path, {"other/python": "#!/bin/sh\n", "agent-home/.bashrc": profile})
    write(tmp_path, {"agent-home/.profile": profile})
    (tmp_path / "other/python").chmod(0o755)
    check = "python where.py"
    write(repo, {"where.py": "import sys; open('prefix.txt', 'w').write(sys.prefix)"})
    # Too long for a command line.
    text = "\n".join(f"line {number} of a long prompt" for number in range(12_000))
    race = orca.race(f"RUN: {check}\n{text}", agents=[name], check=check, protect=[])
    lane = orca.races.show(race.id).lanes[0]
    assert orca.agents.wait(lane.agent).status == "done"
    assert Path(lane.path, "prefix.txt").read_text().endswith(lane.worktree)
    assert any(text in prompt for prompt in prompts(stub))


@both
def test_a_follow_up_waits_at_a_dialog_and_never_answers_it(stub, name):
    worktree = orca.worktrees.create("task")
    prompt = """RUN: python -c "open('ran.txt', 'w')" """
    agent = orca.agents.run(worktree, name, prompt + "\nESCALATE" * (name == "codex"))
    asking = orca.agents.wait(agent)
    assert asking.status == "needs_you"
    assert "ran.txt" in asking.detail
    assert orca.agents.send(agent, "SAY: second").status == "needs_you"
    orca.agents.answer(agent, asking.question.id, deny=True)
    finished = orca.agents.wait(agent)
    assert (finished.status, finished.detail) == ("done", "second")
    assert not Path(worktree.path, "ran.txt").exists()


@both
def test_prompts_stay_text_and_a_stopped_agent_resumes(stub, name):
    worktree = orca.worktrees.create("task")
    texts = ["!touch ran.txt", '/help with `this` "$HOME"\n- and\n- that\n- too @model.py', "-x"]
    agent = orca.agents.run(worktree, name, texts[0])
    assert orca.agents.wait(agent).status == "done"
    orca.agents.send(agent, texts[1])
    assert orca.agents.wait(agent).status == "done"
    assert orca.agents.stop(agent).status == "stopped"
    orca.agents.send(agent, texts[2])
    assert orca.agents.wait(agent).status == "done"
    assert not Path(worktree.path, "ran.txt").exists()
    assert all(any(text in prompt for prompt in prompts(stub)) for text in texts)
    last = next(request for request in reversed(stub.requests) if request["tools"])
    assert texts[0] in json.dumps(last["body"])


@both
@pytest.mark.parametrize("trusted", [[]])
def test_a_trust_dialog_needs_the_user(stub, name):
    agent = orca.agents.run(orca.worktrees.create("task"), name, "SAY: hello")
    asking = orca.agents.wait(agent)
    assert asking.status == "needs_you"
    assert "trust" in asking.detail.lower()
    assert not prompts(stub)
    orca.agents.answer(agent, asking.question.id, approve=True)
    assert orca.agents.wait(agent).detail == "hello"


@pytest.mark.parametrize("trusted", [[]])
def test_gemini_is_not_told_to_trust_what_the_user_has_not(stub):
    asking = orca.agents.wait(orca.agents.run(orca.worktrees.create("task"), "gemini", "SLOW 60"))
    assert (asking.status, asking.question.answerable) == ("needs_you", False)
    assert "trust" in asking.detail.lower()


def test_a_dialog_without_any_signal_needs_the_user(stub, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-key-that-was-never-approved")
    asking = orca.agents.wait(orca.agents.run(orca.worktrees.create("task"), "claude", "Hello"))
    assert asking.status == "needs_you"
    assert "API key" in asking.detail


def test_the_real_tuis_in_jupyterlab_tabs(stub, lab):
    prompt = """RUN: python -c "open('model.py', 'w').write('ERROR = 5.0')" """
    race = orca.race(
        prompt, agents=["claude", "codex"], check="python evaluate.py", minimize="rmse"
    )
    lab.open()
    lab.show_panel()
    expect(lab.row("codex").locator(".jp-orca-badge.jp-mod-done")).to_be_visible()
    click(lab.row("codex"), "Terminal")
    expect(lab.page.locator(".xterm-rows:visible")).to_contain_text("stub done")
    lab.shot("codex")
    expect(lab.row("claude").locator(".jp-orca-badge.jp-mod-needs_you")).to_be_visible()
    click(lab.row("claude"), "Terminal")
    screen = lab.page.locator(".xterm-screen:visible", has_text="Claude Code")
    expect(screen).to_contain_text("Yes")
    lab.shot("claude")
    screen.click()
    lab.page.keyboard.press("1")
    race.wait(60)
    assert race["claude"].metrics == {"rmse": 5.0}


def test_codex_keeps_its_sandbox_inside_a_mount(stub, repo, tmp_path):
    write(repo, {"data/n": "7\n"})
    script = f'touch data/n {tmp_path}/escaped; echo "ERROR = $(cat data/n)" > model.py'
    race = orca.race(
        f"RUN: {script}",
        agents=["codex"],
        check="python evaluate.py",
        minimize="rmse",
        data={"data": "mount"},
    )
    race.wait(90)
    assert (race.best.metrics, orca.races.show(race.id).lanes[0].flags) == ({"rmse": 7.0}, [])
    assert not (tmp_path / "escaped").exists()


@both
def test_two_lanes_resume_their_own_conversations(stub, home, tmp_path, monkeypatch, name):
    user, elsewhere = tmp_path / "agent-home", tmp_path / "elsewhere"
    (user / ".codex").rename(elsewhere)
    (user / ".claude.json").rename(elsewhere / ".claude.json")
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}[name]
    monkeypatch.setenv(variable, str(elsewhere))
    lanes = {word: orca.Agent(name, prompt=f"SAY: I am {word}") for word in "XY"}
    (home / "config.yaml").write_text(f"agents: [{{name: {name}, effort: low}}]")
    race = orca.race("Introduce yourself", agents=lanes)
    race.wait(90)
    assert '"effort": "low"' in json.dumps([r["body"] for r in stub.requests if r["tools"]])
    orca.shutdown(terminals=True)
    monkeypatch.delenv(variable)
    for lane, other in zip(orca.races.show(race.id).lanes, "YX", strict=True):
        orca.agents.resume(lane.agent, "SAY: Again")
        assert orca.agents.wait(lane.agent).last_message == "Again"
        sent = json.dumps(next(r for r in reversed(stub.requests) if r["tools"])["body"])
        assert (f"I am {lane.name}" in sent, f"I am {other}" in sent) == (True, False)


def test_claude_is_not_done_while_background_work_runs(stub, tmp_path):
    job = {"command": gate(tmp_path / "go"), "run_in_background": True}
    worktree = orca.worktrees.create("task")
    agent = orca.agents.run(worktree, "claude", f"TOOL: Bash {json.dumps(job)}", trust="full")
    wait_for(lambda: orca.agents.list()[0].last_message == "stub done")
    with refused("timeout", "still working"):
        orca.agents.wait(agent, 1)
    (tmp_path / "go").touch()
    assert orca.agents.wait(agent).status == "done"


@pytest.mark.parametrize(
    ("name", "tool", "key"),
    [
        ("gemini", "write_file", "file_path"),
        ("opencode", "write", "filePath"),
        ("pi", "write", "path"),
    ],
)
def test_each_trust_level_allows_what_it_says(stub, name, tool, key):
    def run(trust, prompt):
        worktree = orca.worktrees.create(trust)
        # One at a time: OpenCode can't create its database from two processes at once.
        agent = orca.agents.wait(orca.agents.run(worktree, name, prompt, trust=trust))
        return agent.status, Path(worktree.path, "new.txt").exists()

    edit = f"TOOL: {tool} {json.dumps({key: 'new.txt', 'content': 'x'})}"
    seen = [run("suggest", edit), run("auto-edit", edit), run("full", "RUN: touch new.txt")]
    assert seen == [("needs_you", False), ("done", True), ("done", True)]
