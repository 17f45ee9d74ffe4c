import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support import git

CHECKOUT = Path(__file__).parents[2]
# What other tests are writing at this moment.
DRAFTS = shutil.ignore_patterns("*.pyc.*")


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def lend_bytecode(venv):
    """Spare it compiling its libraries. Python passes over what doesn't match a source."""
    ours = Path(sysconfig.get_path("purelib"))
    theirs = venv / ours.relative_to(sys.prefix)
    for folder in ours.rglob("__pycache__"):
        if (copy := theirs / folder.relative_to(ours)).parent.is_dir():
            shutil.copytree(folder, copy, dirs_exist_ok=True, ignore=DRAFTS)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The checkout's files, without what is built: building in place would disturb other tests."""
    folder = tmp_path_factory.mktemp("sources")
    listing = git(CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    yield folder
    shutil.rmtree(folder)


# Module fixtures come before `home`, so pip, uv and npm still find the user's registry settings.
@pytest.fixture(scope="module")
def installed(tmp_path_factory, sources):
    """The bin folder of a new environment, with the wheel that pip builds from a git address."""
    folder = tmp_path_factory.mktemp("installed")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    git(sources, "init", "-q")
    git(sources, "add", "--all")
    git(sources, *identity, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "-m", "Release")
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    npm = {"npm_config_prefer_offline": "true", "npm_config_audit": "false"}
    address = f"git+{sources.as_uri()}"
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, address, env=os.environ | npm)
    [wheel] = folder.glob("*.whl")
    # uv links the requirements from its cache, where pip would unpack each again.
    uv = [sys.executable, "-m", "uv", "--quiet", "--directory", folder]
    run(*uv, "venv", "--python", sys.executable, "venv")
    run(*uv, "pip", "install", "--python", folder / "venv/bin/python", wheel)
    lend_bytecode(folder / "venv")
    yield folder / "venv/bin"
    shutil.rmtree(folder)
