import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


def run(*command):
    subprocess.run(command, check=True)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The checkout's files, without what is built: building in place would disturb other tests."""
    folder = tmp_path_factory.mktemp("sources")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    yield folder
    shutil.rmtree(folder)


# Module fixtures come before `home`, so pip and npm still find the user's registry settings.
@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory, sources):
    """The bin folder of a new environment with jupyter-orca in it. `git` installs HEAD."""
    folder = tmp_path_factory.mktemp(request.param)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, sources)
        [requirement] = folder.glob("*.whl")
    else:
        requirement = f"git+{CHECKOUT.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    run(*pip, "--python", folder / "venv/bin/python", "install", "--no-compile", requirement)
    yield folder / "venv/bin"
    shutil.rmtree(folder)
