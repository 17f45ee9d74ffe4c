import os
import shutil
import sys
from pathlib import Path

import pytest

from jupyter_orca.agents.catalog import presets
from jupyter_orca.api.operations.system import Shutdown
from jupyter_orca.client.connection import call
from jupyter_orca.terminals.client import HostClient
from tests.support import commit, git
from tests.support.jupyter import Jupyter

# Tests see only these variables and programs, so the machine's own agents, their settings and
# their keys can't reach a test's terminal.
KEPT_VARIABLES = ("CI", "PYTEST_CURRENT_TEST", "PYTEST_XDIST_WORKER", "PLAYWRIGHT_BROWSERS_PATH")
AGENT_PROGRAMS = {preset.program for preset in presets().values()}
EVALUATE = """\
import json
from model import ERROR
print(json.dumps({"rmse": ERROR}))
"""


@pytest.fixture(scope="session")
def system_path(tmp_path_factory):
    """A PATH with this environment's and the system's programs, but no agent CLI."""
    folder = tmp_path_factory.mktemp("bin")
    programs = [Path(shutil.which("git"))]
    programs += [program for place in ("/usr/bin", "/bin") for program in Path(place).iterdir()]
    for program in programs:
        if program.name not in AGENT_PROGRAMS and not os.path.lexists(folder / program.name):
            (folder / program.name).symlink_to(program)
    return f"{Path(sys.executable).parent}{os.pathsep}{folder}"


@pytest.fixture
def home(tmp_path, monkeypatch, system_path):
    """A private JUPYTER_ORCA_HOME and HOME. Its engine and terminals end with the test."""
    folder, user = tmp_path / "orca", tmp_path / "user"
    folder.mkdir()
    user.mkdir()
    (user / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    variables = {
        "HOME": user,
        "JUPYTER_ORCA_HOME": folder,
        "PATH": system_path,
        "LANG": "C.UTF-8",
        "SHELL": "/bin/sh",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": tmp_path,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    yield folder
    os.environ["JUPYTER_ORCA_HOME"] = str(folder)
    monkeypatch.chdir("/")
    call(Shutdown())
    HostClient(folder).shutdown()
    log = folder / "engine.log"
    assert "Traceback" not in (text := log.read_text() if log.exists() else ""), text


@pytest.fixture
def repo(tmp_path, home, monkeypatch):
    """A repository with a model and its check, which is also the working folder."""
    folder = tmp_path / "repo"
    folder.mkdir()
    git(folder, "init", "-q")
    commit(folder, {"model.py": "ERROR = 10.0\n", "evaluate.py": EVALUATE}, "Start")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def jupyter(tmp_path, repo):
    with Jupyter(repo, tmp_path / "jupyter.log") as server:
        yield server


@pytest.fixture
def forges(tmp_path, home, monkeypatch):
    """The five services on loopback, and logins for them. Ask for it before `jupyter`."""
    from tests.forge_kit import serve

    yield from serve(tmp_path / "forges", home, monkeypatch)
