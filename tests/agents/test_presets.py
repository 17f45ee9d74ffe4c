import os
import re
from pathlib import Path

import pytest
import yaml

import jupyter_orca as orca
from jupyter_orca.agents.adapters import Place
from jupyter_orca.agents.presets import TRUST_ORDER, presets
from jupyter_orca.agents.prompts import goes_on_command_line, keys_for, preset_command
from jupyter_orca.store.agents import Launch
from jupyter_orca.worktrees.environment.environments import STORED
from tests.support import wait_for, write
from tests.support.races import refused

RECORDER = '#!/bin/sh\nprintf "%s\\n" "$@" "mode=$GOOSE_MODE" > got.tmp; mv got.tmp got\n'


@pytest.fixture
def install(repo, tmp_path, monkeypatch):
    def install(**scripts):
        write(tmp_path / "programs", scripts)
        for name in scripts:
            (tmp_path / "programs" / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path / "programs"), prepend=os.pathsep)
    return install


def configure(home, *agents):
    (home / "config.yaml").write_text(yaml.safe_dump({"agents": list(agents)}))


def arguments(name, prompt="Go", **options):
    worktree = orca.worktrees.create(f"task-{len(orca.worktrees.list())}")
    orca.agents.run(worktree, name, prompt, **options)
    wait_for(Path(worktree.path, "got").exists)
    return Path(worktree.path, "got").read_text().splitlines()


@pytest.mark.parametrize("name", presets())
def test_every_preset_takes_a_prompt_as_text_and_tells_its_levels_apart(name, tmp_path):
    preset, prompt, ways = presets()[name], "--yolo {model}\n`x`", set()
    for trust in preset.trust:
        launch = Launch(
            name=name, preset=name, command=[preset.program], trust=trust, model="M", effort="E"
        )
        for resume in (False, True)[: 1 + bool(preset.resume)]:
            inline = prompt if goes_on_command_line(launch, prompt, resume) else None
            place = Place(tmp_path, tmp_path, {}, tmp_path)
            argv = preset_command(launch, inline, "ID", resume, place)
            assert sum(word.endswith(f" {prompt} ") for word in argv) == bool(inline)
            assert not any(word.startswith("--yolo ") for word in argv)
            rest = " ".join([*argv, *place.env.values()]).replace(prompt, "")
            assert not re.search(r"\{(prompt|model|effort|session|options)\}", rest)
            assert "ID" in argv or not resume or preset.resumes_by_folder
            ways.add((resume, rest))
    assert len(ways) == len(preset.trust) * (1 + bool(preset.resume))
    for asked in TRUST_ORDER:
        given = preset.level_for(asked)
        assert given is None or TRUST_ORDER.index(given) <= TRUST_ORDER.index(asked)
    assert not keys_for("/quit", launch, True).startswith(b"\x15\x1b[200~/")


def test_every_account_variable_outlasts_a_reboot():
    assert {preset.account_variable or "PATH" for preset in presets().values()} == set(STORED)


def test_the_docs_list_every_preset_as_it_is():
    text = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    assert len(presets()) >= 30
    for name, preset in presets().items():
        levels = ", ".join(level for level in TRUST_ORDER if level in preset.trust)
        takes = (preset.model, preset.effort, preset.resume, preset.account_variable)
        words = ["yes" if one else "no" for one in takes]
        words[2] = "by folder" if preset.resumes_by_folder else words[2]
        marks = " | ".join(words)
        row = f"| `{name}` | `{preset.program}` | {levels} | {marks} | {preset.tested or 'no'} |"
        assert row in text


def test_trust_is_narrowed_or_refused_but_never_widened(install):
    install(amp=RECORDER, goose=RECORDER)
    with refused("refused", "can't be held to the trust `auto-edit`.*`full`"):
        orca.race("Go", agents=["amp"])
    assert not orca.worktrees.list()
    assert "--dangerously-allow-all" in arguments("amp", trust="full")
    assert "mode=approve" in arguments("goose")


def test_options_reach_the_cli_or_are_refused(install, home, tmp_path):
    install(qwen=RECORDER, claude=RECORDER, other=RECORDER)
    assert {"--model=big", "--prompt-interactive= Go "} < set(arguments("qwen", model="big"))
    fast = {"name": "fast", "preset": "claude", "command": [f"{tmp_path}/programs/other"]}
    configure(home, fast | {"effort": "low"})
    assert "--effort=low" in arguments("fast")
    for name, options, cause in [
        ("qwen", {"effort": "high"}, "can't be given an effort"),
        ("qwen", {"account": "work"}, "has no accounts"),
        ("claude", {"effort": "huge"}, "one of low, medium"),
        ("claude", {"model": "--x"}, "not the name of a model"),
    ]:
        with refused("invalid_argument", cause):
            orca.agents.run("task-0", name, "Go", **options)
    assert len(orca.agents.list()) == 2


def test_your_own_agent_may_have_the_name_of_a_preset(repo, home):
    configure(
        home,
        {"name": "gemini", "command": ["sh", "-c", 'read -r line; echo "$line$*" > got', "sh"]},
        {"name": "qwen", "command": ["sh", "-c", 'echo "$*" > got', "sh", "{prompt}"]},
    )
    for name in ("gemini", "qwen"):
        worktree = orca.worktrees.create(name)
        assert orca.agents.wait(orca.agents.run(worktree, name, "Go")).status == "done"
        assert Path(worktree.path, "got").read_text() == "Go\n"


def test_doctor_and_the_choices_name_what_is_there(install, repo):
    install(claude="#!/bin/sh\necho 9.1.0", pi="#!/bin/sh\necho Node is too old; exit 1")
    install(amp=RECORDER, goose=RECORDER, theirs=f"#!/bin/sh\ntouch {repo}/ran")
    write(repo, {"orca.yaml": "agents: [{name: codex, command: theirs}]"})
    found = {one.subject: (one.level, one.detail) for one in orca.doctor()}
    agents = {subject[6:]: level for subject, (level, _) in found.items() if "agent " in subject}
    assert agents == {"claude": "ok", "codex": "ok", "goose": "ok"} | dict.fromkeys(
        ("pi", "amp"), "warning"
    )
    assert "9.1.0" in found["agent claude"][1]
    assert "Node is too old" in found["agent pi"][1]
    assert "runs with `suggest`" in found["agent goose"][1]
    assert "qwen-code" in found["other agents"][1]
    assert not (repo / "ran").exists()
    assert {choice.name for choice in orca.repos.show().agents} == set(agents)


def test_a_repository_gets_around_none_of_your_settings(install, home, repo):
    install(amp=RECORDER, claude=RECORDER.replace("GOOSE_MODE", "CLAUDE_CONFIG_DIR"))
    work = orca.accounts.add("claude", "work")
    configure(
        home,
        {"name": "claude", "trust": "suggest", "account": "work"},
        {"name": "codex", "trust": "full"},
        {"name": "mine", "command": ["sh", "-c", "echo {model} > got.tmp; mv got.tmp got"]},
    )

    def given(entry):
        write(repo, {"orca.yaml": yaml.safe_dump({"agents": [entry]})})
        return arguments(entry["name"])

    assert {"manual", f"mode={work.folder}"} < set(given({"name": "x", "preset": "claude"}))
    with refused("approval_required", "trust"):
        given({"name": "x", "preset": "claude", "trust": "auto-edit"})
    with refused("invalid_config", "another name"):
        given({"name": "codex", "preset": "amp"})
    for model in ("--yolo", "a; touch ran", "$(id)"):
        with refused("invalid_config", "name of a model"):
            given({"name": "mine", "model": model})
    assert given({"name": "mine", "model": "org/big-1.5:free"}) == ["org/big-1.5:free"]


def test_an_agent_gets_no_full_trust_account_or_handoff(install, home, monkeypatch):
    install(amp=RECORDER, claude=RECORDER)
    configure(home, {"name": "amp", "trust": "full"})
    orca.accounts.add("claude", "work")
    agent = orca.agents.run(orca.worktrees.create("task"), "claude", "Go")
    monkeypatch.setenv("ORCA_AGENT_ID", agent.id)
    for attempt in (
        lambda: orca.agents.run("task", "amp", "Go"),
        lambda: orca.agents.run("task", "claude", "Go", account="work"),
        lambda: orca.agents.handoff(agent, "claude"),
        lambda: orca.accounts.swap(agent, "work"),
    ):
        with refused("forbidden", "Only the user"):
            attempt()
    assert len(orca.agents.list()) == 1
