import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.operations.races import RaceAgain
from jupyter_orca.client.connection import call
from tests.support import commit, git, shell_agents, write
from tests.support.races import SCORED, refused, run_race, set_error

CONFIG = """\
agents:
  - {name: mine, command: [sh, agent.sh, "{prompt}"]}
race: {check: python evaluate.py, minimize: rmse}
"""


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        ({"agents": ["a", "clod"]}, "missing_agent", "no agent named 'clod'.*claude, codex, a"),
        ({"agents": ["claude-code"]}, "missing_agent", "npm install"),
        ({"prompt": " \n"}, "invalid_argument", "prompt is empty"),
        ({"prompt": "x" * 200_000}, "too_large", "prompt_file"),
        ({"minimize": "rmse"}, "invalid_argument", "needs a `check`"),
        ({**SCORED, "maximize": "r2"}, "invalid_argument", "not both"),
        ({"check": "echo 'open"}, "invalid_argument", "quotation"),
        ({"data": ["nope"]}, "invalid_argument", "does not exist"),
        ({"data": ["../user"]}, "invalid_argument", "inside"),
        ({"data": ["."]}, "invalid_argument", "inside"),
        ({"trust": "total"}, "invalid_argument", "trust"),
        ({"agents": {"baseline": "a"}}, "invalid_argument", "name of its own"),
        ({"agents": ["a"] * 101}, "too_large", "100 lanes"),
        ({"env": {"A=B": "c"}}, "invalid_argument", "A=B"),
        ({**SCORED, "prompt": "Speed up evaluate.py."}, "ambiguous", "protect="),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(repo, home, options, code, cause):
    shell_agents(home, a="true")
    with refused(code, cause):
        orca.race(**{"prompt": "Do it", "agents": ["a"]} | options)
    assert not (home / "worktrees").exists()
    assert git(repo, "for-each-ref", "refs/orca") == ""


def test_a_huge_untracked_file_is_refused(repo, home):
    with (repo / "huge.bin").open("wb") as file:
        file.truncate(6 * 10**9)
    with refused("too_large", r"huge\.bin.*gitignore"):
        run_race(home, "true")


def test_repeats_are_numbered(repo, home):
    shell_agents(home, a="true", b="true")
    race = orca.race("Do it", agents=["a", "b", "a", "a"])
    assert [lane.name for lane in race.lanes] == ["a", "b", "a-2", "a-3"]


def test_the_same_call_attaches_and_never_pays_twice(repo, home, tmp_path, capsys):
    script = f"echo >> {tmp_path}/paid; {set_error(3)}"
    race = run_race(home, script, **SCORED)
    write(repo, {"later.txt": "x\n"})
    assert run_race(home, script, **SCORED).id == race.id
    assert "Changed since it began: later.txt" in capsys.readouterr().out
    race.pick("a")
    run_race(home, script, **SCORED).pick("a")
    assert (tmp_path / "paid").read_text() == "\n"

    again = call(RaceAgain(race.id))  # as the scoreboard does
    assert run_race(home, script, **SCORED).id == again["id"] != race.id
    named = run_race(home, script, name="second try")
    assert run_race(home, script, prompt="Reworded", name="second try").id == named.id
    assert orca.races.get("second try").id == named.id
    assert (tmp_path / "paid").read_text() == "\n" * 3


def test_the_cli_always_starts_afresh(repo, home):
    shell_agents(home, a=set_error(3))
    command = [
        "jupyter-orca",
        "race",
        "start",
        "--json",
        "--prompt",
        "Go",
        "--agent",
        "a",
        "--wait",
    ]
    command += ["--name", "same", "--check", SCORED["check"], "--minimize", "rmse"]
    one, two = (json.loads(subprocess.check_output(command))["result"] for _ in range(2))
    assert one["id"] != two["id"]
    assert one["best"] == two["best"] == "a"


def test_a_notebook_run_in_a_lane_or_a_check_starts_no_race(repo, home):
    write(repo, {"cell.py": "import jupyter_orca as o\no.race('Inner', agents=['a']).wait()\n"})
    race = run_race(home, "python cell.py", check="python cell.py")
    assert (race["a"].status, race["a"].passed) == ("done", True)
    assert len(orca.races.list()) == 1


def test_nothing_from_the_repository_runs_unapproved(repo, home):
    commit(repo, {"orca.yaml": CONFIG, "agent.sh": set_error(3)})
    with refused("approval_required", "agent.sh"):
        orca.race("Go", agents=["mine"])
    shown = orca.approve()
    assert [(item.text, item.approved) for item in shown] == [
        ("sh agent.sh '{prompt}'", False),
        ("python evaluate.py", False),
    ]
    assert dict(shown[0].files) == {"agent.sh": set_error(3)}
    orca.approve(digests=[shown[0].digest])
    with refused("approval_required", "the race's check"):
        orca.race("Go", agents=["mine"])
    orca.approve(yes=True)
    race = orca.race("Go", agents=["mine"])
    race.wait()
    assert race.best.metrics == {"rmse": 3}

    Path(race["mine"].path, "agent.sh").write_text("touch unapproved")
    with refused("refused", "not what you approved"):
        race["mine"].send("Again")
    write(repo, {"agent.sh": "touch unapproved"})
    with refused("approval_required", "agent.sh"):
        orca.race("Go on", agents=["mine"])
    with refused("stale", "changed while you read"):
        orca.approve(digests=[shown[0].digest])


def test_a_repository_cannot_raise_trust_and_an_agent_cannot_approve(repo, home):
    shell_agents(home, a=f"orca approve --yes --json > {home}/answer; true")
    commit(repo, {"orca.yaml": "agents: [{name: a, trust: full}]\n"})
    with refused("approval_required", "trust of agent a"):
        orca.race("Go", agents=["a"])
    orca.race("Go", agents=["a"], trust="suggest").wait()
    assert json.loads((home / "answer").read_text())["error"]["code"] == "forbidden"


def test_variables_are_passed_on_but_never_stored(repo, home, tmp_path, monkeypatch):
    for name in ("MY_KEY", "JUPYTERHUB_API_TOKEN", "JUPYTER_TOKEN", "UNWANTED"):
        monkeypatch.setenv(name, f"{name}-hush")
    env = {"SCHEMA": "hush_{lane}", "UNWANTED": None}
    race = run_race(home, f"env > {tmp_path}/agent", check=f"env > {tmp_path}/$SCHEMA", env=env)
    for file, lane in (("agent", "a"), ("hush_a", "a"), ("hush_baseline", "baseline")):
        seen = {line for line in (tmp_path / file).read_text().split("\n") if "hush" in line}
        assert seen == {"MY_KEY=MY_KEY-hush", f"SCHEMA=hush_{lane}"}
    stored = [path for path in home.rglob("*") if path.is_file() and not path.is_symlink()]
    assert [path for path in stored if b"hush" in path.read_bytes()] == []

    orca.shutdown(terminals=True)
    with refused("refused", "SCHEMA.*cell again"):
        race["a"].send("More")
    run_race(home, f"env > {tmp_path}/agent", check=f"env > {tmp_path}/$SCHEMA", env=env)
    race["a"].send("More")
    race.wait()
    assert race["a"].passed


FINDER = """
import importlib.util, sys
MAPPING = {{"pkg": {folder!r}}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("kind", ["pth", "finder"])
def test_a_lane_runs_its_own_code_however_python_is_started(repo, home, monkeypatch, kind):
    commit(repo, {"src/pkg/__init__.py": "N = 10\n", ".gitignore": ".venv\n"})
    venv = repo / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = next(venv.glob("lib/*/site-packages"))
    finder = {
        "__editable___pkg_finder.py": FINDER.format(folder=str(repo / "src/pkg")),
        "pkg.pth": "import __editable___pkg_finder\n",
    }
    write(site, finder if kind == "finder" else {"pkg.pth": f"{repo}/src\n"})
    show = "import pkg; print(pkg.N)"
    write(venv, {"bin/tool": f"#!{venv}/bin/python\n{show}\n"})
    (venv / "bin/tool").chmod(0o755)
    ways = [f"{python} -c '{show}'" for python in ("python", "python -I", f"{venv}/bin/python")]
    total = " + ".join(f"$({way})" for way in [*ways, "tool", f"{venv}/bin/tool"])
    shell_agents(home, a=f"echo 'N = 1' > src/pkg/__init__.py; [ $(({total})) = 5 ]")
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    check = f'echo "{{\\"n\\": $(({total}))}}"'
    command = [
        "jupyter-orca",
        "race",
        "start",
        "--json",
        "--prompt",
        "Go",
        "--agent",
        "a",
        "--wait",
    ]
    output = subprocess.check_output([*command, "--check", check, "--minimize", "n"])
    race = json.loads(output)["result"]
    assert (race["baseline"]["score"], race["lanes"][0]["score"]) == (50, 5)


def test_pip_installs_into_the_lane_alone(repo, home, tmp_path):
    info = "extra-1.dist-info"
    write(
        tmp_path / "wheel",
        {
            "extra.py": "",
            f"{info}/METADATA": "Metadata-Version: 2.1\nName: extra\nVersion: 1\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/RECORD": "",
        },
    )
    wheel = tmp_path / "extra-1-py3-none-any.whl"
    zipper = [sys.executable, "-m", "zipfile", "-c", wheel, "extra.py", info]
    subprocess.run(zipper, cwd=tmp_path / "wheel", check=True)
    scripts = {"installs": f"pip install -q --no-index {wheel}", "other": "true"}
    race = run_race(home, scripts, check="python -c 'import extra, yaml'")
    assert [lane.passed for lane in race.lanes] == [True, False]
    assert subprocess.run([sys.executable, "-c", "import extra"], capture_output=True).returncode
