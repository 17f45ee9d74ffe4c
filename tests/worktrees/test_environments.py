"""Real installers, without a network: each builds or takes a package that the test made."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

import pytest

from jupyter_orca.worktrees.environment.conda_guard import guarded
from tests.support import commit, shell_agents
from tests.support.races import files_of, run_race

MICROMAMBA = shutil.which("micromamba")
PROJECT = """\
[build-system]
requires = []
build-backend = "setuptools.build_meta"
[project]
name = "pkg"
version = "1"
scripts = {tool = "pkg:main"}
[tool.uv]
no-build-isolation = true
[tool.setuptools]
packages = ["pkg"]
"""
# Setuptools installs the first with a .pth file, and the second with an import hook.
LAYOUTS = {"pth": ("src/pkg", '{"" = "src"}'), "finder": ("lib", '{pkg = "lib"}')}
SOURCE = "N = 10\ndef main(): print(N)\n"
PIP_INSTALL = "pip install -q --no-index --no-build-isolation -e ."


def sh(script):
    return subprocess.check_output(script, shell=True, text=True)


def race_by_command(home, script, check):
    shell_agents(home, a=f"set -e; {script}")
    command = ["jupyter-orca", "race", "start", "--json", "--wait", "--prompt=Go", "--agent=a"]
    race = json.loads(subprocess.check_output([*command, "--check", check, "--minimize=n"]))
    [lane] = race["result"]["lanes"]
    assert lane["passed"], lane["detail"]
    return race["result"]["baseline"]["score"], lane["score"]


def without_bytecode(folder):
    return {path: file for path, file in files_of(folder).items() if "__pycache__" not in path}


@pytest.mark.parametrize(("kind", "installer"), [("pth", "pip"), ("finder", "pip"), ("pth", "uv")])
def test_editable_installs(repo, home, monkeypatch, kind, installer):
    folder, mapping = LAYOUTS[kind]
    project = f"{PROJECT}package-dir = {mapping}\n"
    ignored = ".venv\n*.egg-info\nuv.lock\n"
    commit(
        repo, {"pyproject.toml": project, f"{folder}/__init__.py": SOURCE, ".gitignore": ignored}
    )
    venv = repo / ".venv"
    sh(f"{sys.executable} -m venv --without-pip .venv")
    site = next(venv.glob("lib/*/site-packages"))
    for tool in ("pip", "setuptools"):
        for part in Path(sysconfig.get_path("purelib")).glob(f"{tool}*"):
            shutil.copytree(part, site / part.name, copy_function=os.symlink)
    shutil.copytree(
        Path(sysconfig.get_path("purelib"), "_distutils_hack"), site / "_distutils_hack"
    )
    monkeypatch.setenv("PATH", f"{venv}/bin", prepend=":")
    monkeypatch.setenv("UV_OFFLINE", "1")
    sh(f"python -m {PIP_INSTALL}" if installer == "pip" else "uv sync -q --inexact")
    assert bool(list(site.glob("__editable___*finder.py"))) == (kind == "finder")
    before = without_bytecode(venv)

    child = (
        "import subprocess, sys; subprocess.run([sys.executable, '-Ic', 'import pkg; pkg.main()'])"
    )
    ways = ["tool", f"{venv}/bin/tool", f'python -c "{child}"', "uv run tool"]
    total = " + ".join(f"$({way})" for way in ways)
    install = {
        "pip": f"{PIP_INSTALL}; python -m {PIP_INSTALL}; {venv}/bin/python -m {PIP_INSTALL}",
        "uv": "uv add -q --dev --editable .; uv sync -q; uv pip install -q -e .",
    }[installer]
    own = f"[ $(({total})) = 4 ]"
    script = f"sed -i.bak s/10/1/ {folder}/__init__.py; {own}; {install}; {own}"
    assert race_by_command(home, script, f'echo "{{\\"n\\": $(({total}))}}"') == (40, 4)
    assert without_bytecode(venv) == before
    assert sh("tool") == "10\n"


def conda_channel(folder):
    """A channel with one package, `extra`, which holds a module and a program."""
    site = f"lib/python{sysconfig.get_python_version()}/site-packages"
    files = {f"{site}/extra.py": "", "bin/extra": "#!/bin/sh\n"}
    index = {"name": "extra", "version": "1", "build": "0", "build_number": 0, "depends": []}
    files |= {"info/files": "\n".join(files), "info/index.json": json.dumps(index)}
    (folder / "noarch").mkdir(parents=True)
    package = folder / "noarch/extra-1-0.tar.bz2"
    with tarfile.open(package, "w:bz2") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    index["sha256"] = hashlib.sha256(package.read_bytes()).hexdigest()
    listing = {package.name: index | {"size": package.stat().st_size, "subdir": "noarch"}}
    (folder / "noarch/repodata.json").write_text(json.dumps({"packages": listing}))
    return folder.as_uri()


@pytest.mark.skipif(not MICROMAMBA, reason="micromamba is not installed")
def test_conda_installs_into_the_lane_alone(repo, home, tmp_path, monkeypatch):
    prefix = tmp_path / "mamba/envs/work"
    (prefix / "conda-meta").mkdir(parents=True)
    (prefix / "conda-meta/history").touch()
    active = {
        "CONDA_PREFIX": prefix,
        "MAMBA_EXE": MICROMAMBA,
        "MAMBA_ROOT_PREFIX": prefix.parents[1],
    }
    for name, value in active.items():
        monkeypatch.setenv(name, str(value))
    before = files_of(prefix)
    install = f"install -qy --override-channels -c {conda_channel(tmp_path / 'channel')} extra"
    scripts = {
        "plain": f"micromamba {install}",
        "direct": f"{MICROMAMBA} {install}",
        "named": f"micromamba {install} -n work",
        "other": "true",
    }
    race = run_race(home, scripts, check="extra && python -c 'import extra'")
    assert [lane.passed for lane in race.lanes] == [True, True, None, False]
    assert files_of(prefix) == before


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("install -y numpy", " --prefix /own"),
        ("env update -f environment.yml", " --prefix /own"),
        ("create -p /lane/env python", ""),
        ("run -n base pip install x", ""),
        ("list -n base", ""),
        ("install --name=base x", None),
        ("env remove -p /lane/../user", None),
        ("env create -f environment.yml", None),
    ],
)
def test_what_conda_may_change(monkeypatch, words, added):
    monkeypatch.setenv("ORCA_WORKTREE_PATH", "/lane")
    if added is None:
        with pytest.raises(SystemExit, match="outside this worktree"):
            guarded(words.split(), "/own")
    else:
        assert guarded(words.split(), "/own") == (words + added).split()
