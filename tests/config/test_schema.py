import pytest

from jupyter_orca.config.commands import named_paths, split_command
from jupyter_orca.config.schema import read_config
from jupyter_orca.config.settings import Settings
from tests.support import write
from tests.support.races import refused

FULL = """\
project: {name: café, default_agent: claude-code, worktree_base: 2024}
agents:
  - {name: codex, trust: auto-edit}
  - {name: mine, command: [sleep, 010, "{prompt}"]}
scripts: {setup: uv sync}
worktree:
race: {check: true, minimize: no}
"""


@pytest.mark.parametrize(
    "saved", [FULL.encode(), FULL.replace("\n", "\r\n").encode("utf-8-sig"), FULL.encode("utf-16")]
)
def test_values_are_read_as_typed(tmp_path, saved):
    write(tmp_path, {"orca.yaml": saved})
    settings = Settings(tmp_path, tmp_path)
    config = settings.repository
    assert (config.project.name, config.project.worktree_base) == ("café", "2024")
    assert config.agents[1].command == ["sleep", "010", "{prompt}"]
    assert (config.race.check, config.race.minimize) == ("true", "no")
    assert (config.scripts.setup, settings.notes()) == ("uv sync", [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("race: {check: [", "not valid YAML.*line 1"),
        ("race:\n\tcheck: x", "not valid YAML.*line 2"),
        ("race: {chek: x}", "unknown key `chek`.*`race`"),
        ("worktree: {data: {a: lnk}}", "'lnk'.*worktree.data"),
        ("race: {check: a}\nrace: {check: b}", "`race` appears twice.*line 2"),
        ("agents: [{name: a, trust: all}]", r"'all'.*agents\[0\]\.trust.*takes suggest,"),
        ("agents: [{name: a, command: [x, {prompt}]}]", r"agents\[0\]\.command\[1\]"),
        ("agents: [{name: a}, {name: a}]", "`a` appears twice"),
        ("race: {minimize: a, maximize: b}", "both"),
        ("- a list", "Expected `object`"),
        ("race: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("#" * 300_000, "larger than 256 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, text, cause):
    write(tmp_path, {"orca.yaml": text})
    with refused("invalid_config", f"orca.yaml: .*{cause}"):
        read_config(tmp_path / "orca.yaml")


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("python a.py>out.txt", ["a.py"]),
        ("./a.py&&python 'my file.py'", ["a.py", "my file.py"]),
        ("cd pkg && python b.py", ["pkg/b.py"]),
        ("python -m pkg.b --config=a.py", ["a.py", "pkg/b.py"]),
        ("sh -c 'python a.py; true'", ["a.py"]),
        ("pytest pkg/b.py::test_it /etc/passwd", ["pkg/b.py"]),
    ],
)
def test_the_files_that_a_command_names(tmp_path, command, named):
    write(tmp_path, dict.fromkeys(["a.py", "my file.py", "out.txt", "pkg/b.py"], ""))
    assert named_paths(split_command(command, operators=True), tmp_path) == named
