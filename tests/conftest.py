import gc
import os
import shutil
import sys
from pathlib import Path

import pytest

from jupyter_orca.agents.catalog import presets
from tests.support import commit, forks, git
from tests.support.homes import private_home
from tests.support.jupyter import USUAL_PORT, Jupyter
from tests.support.scheduling import Scheduling, rank

# They build, install and train for minutes, so they run when named, as .ci/run does.
collect_ignore = ["install", "examples"]

AGENT_PROGRAMS = {preset.program for preset in presets().values()}
EVALUATE = """\
import json
from model import ERROR
print(json.dumps({"rmse": ERROR}))
"""


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the tests import stays for the whole run, so the collector needn't look through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    items.sort(key=rank)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    config.option.loadscopereorder = False
    return Scheduling(config, log)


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


@pytest.fixture(scope="session")
def fork_servers(system_path):
    with forks.serving(system_path) as addresses:
        yield addresses


@pytest.fixture
def home(request, tmp_path, monkeypatch, system_path, fork_servers):
    """A private JUPYTER_ORCA_HOME and HOME. Its engine and terminals end with the test."""
    if not request.node.get_closest_marker("unforked"):
        forks.install(fork_servers, monkeypatch.setattr)
    with private_home(tmp_path, monkeypatch, system_path) as folder:
        yield folder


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
    with Jupyter(repo, tmp_path / "jupyter.log", port=USUAL_PORT) as server:
        yield server


@pytest.fixture
def forges(tmp_path, home, monkeypatch):
    """The five services on loopback, and logins for them. Ask for it before `jupyter`."""
    from tests.forge_kit import serve

    yield from serve(tmp_path / "forges", home, monkeypatch)
