import json
import os
import re
import subprocess

import pytest

pytestmark = pytest.mark.timeout(900)


def test_an_install_enables_both_extensions_and_runs_a_race(installed, home, tmp_path):
    env = os.environ | {"PATH": f"{installed}:{os.environ['PATH']}", "SCRIPTED_AGENT_PACE": "0"}
    env.pop("PYTHONPATH", None)

    def run(program, *arguments):
        command = [installed / program, *arguments]
        outcome = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr
        return outcome

    def listed(*arguments):
        outcome = run("jupyter", *arguments, "list")
        return re.sub(r"\x1b\[\d+m", "", outcome.stdout + outcome.stderr)

    def orca(*arguments):
        return json.loads(run("jupyter", "orca", *arguments, "--json").stdout)["result"]

    location = run("python", "-c", "import jupyter_orca; print(jupyter_orca.__file__)").stdout
    assert location.startswith(str(installed.parent))
    assert re.search(r"jupyter-orca v\S+ enabled OK", listed("labextension"))
    extensions = listed("server", "extension")
    assert re.search(r"jupyter_orca.server enabled\n.*\n.*jupyter_orca.server .*OK", extensions)

    demo = orca("demo", "demo", "--no-open")["path"]
    agents = ["--agent", "scripted-features", "--agent", "scripted-memorizer"]
    race = orca("race", "start", "--repo", demo, "--prompt", "Improve it", *agents, "--wait")
    assert [lane["passed"] for lane in race["lanes"]] == [True, True]
    assert race["best"] == "scripted-features"
    picked = orca("race", "pick", "--race", race["id"], "--lane", race["best"])
    assert picked["landing"]["files"] == ["analysis.ipynb", "model.py"]
