import json
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.home import home_folder


def status():
    return subprocess.check_output(["git", "status", "--porcelain", "--ignored"], text=True)


def test_a_new_demo_is_committed_and_approved_with_its_data_ignored(demo, tmp_path):
    assert demo == tmp_path.resolve() / "my demo"
    assert status() == "!! data/\n"
    assert {approval.approved for approval in orca.approve()} == {True}
    cells = json.loads((demo / "analysis.ipynb").read_bytes())["cells"]
    assert "image/png" in cells[-1]["outputs"][0]["data"]


def test_a_second_run_keeps_the_users_work(run_demo):
    folder = Path(run_demo("--no-open")["result"]["path"])
    assert folder == Path(home_folder(), "demo")
    (folder / "model.py").write_text("mine")
    assert run_demo("--no-open")["result"]["path"] == str(folder)
    assert (folder / "model.py").read_text() == "mine"


@pytest.mark.parametrize("name", ["theirs", "theirs/orca.yaml"])
def test_what_is_not_a_demo_is_left_alone(run_demo, name):
    Path("theirs").mkdir()
    Path("theirs/orca.yaml").write_text("mine")
    assert run_demo(name, "--no-open")["error"]["code"] == "refused"
    assert [path.read_text() for path in Path("theirs").iterdir()] == ["mine"]


@pytest.mark.parametrize("arguments", [["a", "b"], ["a", "--no-open", "--port=1"]])
def test_a_stray_argument_is_refused_before_anything_is_made(run_demo, arguments):
    assert run_demo(*arguments)["error"]["code"] == "invalid_argument"
    assert not Path("a").exists()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("orca.yaml", "[python,", "[python3,"), ("scripted_agent.py", "import ast", "import ast, re")],
)
def test_edited_commands_are_not_approved(demo, run_demo, name, old, new):
    (demo / name).write_text((demo / name).read_text().replace(old, new))
    assert run_demo(demo, "--no-open")["ok"]
    with pytest.raises(orca.OrcaError) as refusal:
        orca.race("Improve it", agents=["scripted-features"])
    assert refusal.value.code == "approval_required"
