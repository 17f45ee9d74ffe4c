"""Put this very package on a host, and take it away again."""

import base64
import hashlib
import importlib.metadata
import io
import subprocess
import tomllib
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import jupyter_orca
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.remote.ssh.command import (
    CHANGED_KEY,
    SSH_FAILED,
    no_ssh,
    ssh_command,
    ssh_failure,
    ssh_variables,
)
from jupyter_orca.store.hosts import HostRecord

PACKAGE = Path(jupyter_orca.__file__).parent
# A host shows nothing.
FRONT_END = ("labextension", "__pycache__", "demo")
FRONT_END_NEEDS = ("jupyterlab", "jupyter_server", "jupyter-server", "ipywidgets")
MARK = "installed for "
INSTALL_SECONDS = 30 * 60
UNINSTALL = """\
JUPYTER_ORCA_HOME="$1/home" "$1/venv/bin/python" -P -m jupyter_orca shutdown --terminals
chmod -R u+w "$1" && rm -rf "$1"
"""


@cache
def _files() -> dict[str, bytes]:
    """Read once, so that a host gets the code that this engine runs even after an upgrade."""
    paths = (path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*")))
    wanted = (path for path in paths if set(path.parts).isdisjoint(FRONT_END))
    return {
        str(path): file.read_bytes() for path in wanted if (file := PACKAGE.parent / path).is_file()
    }


@cache
def edition() -> str:
    return hashlib.sha256(repr(_files()).encode()).hexdigest()[:16]


def _requirements() -> list[str]:
    if (project := PACKAGE.with_name("pyproject.toml")).exists():  # a checkout of the source
        needs: list[str] = tomllib.loads(project.read_text())["project"]["dependencies"]
    else:
        needs = importlib.metadata.requires("jupyter-orca") or []
    return [
        need for need in needs if "extra ==" not in need and not need.startswith(FRONT_END_NEEDS)
    ]


def _run(host: HostRecord, env: Mapping[str, str], words: list[str], stdin: str, what: str) -> str:
    try:
        done = subprocess.run(
            ssh_command(host.target, words, "-o", "ControlMaster=no"),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=ssh_variables(env),
            start_new_session=True,
            timeout=INSTALL_SECONDS,
        )
    except FileNotFoundError:
        raise no_ssh() from None
    except subprocess.TimeoutExpired:
        raise OrcaError("timeout", f"{what} {host.name} took over half an hour.") from None
    if done.returncode == SSH_FAILED or CHANGED_KEY in done.stderr:
        raise ssh_failure(host.target, done.stderr)
    if done.returncode:
        said = " ".join(done.stderr.strip().splitlines()[-3:])[-600:]
        raise OrcaError("unavailable", f"{what} {host.name} failed. {said}")
    return done.stdout


def install(host: HostRecord, env: Mapping[str, str]) -> str:
    """Returns the full path of the host's Python."""
    # Where the user's settings let a changed key pass, nothing must have been sent.
    _run(host, env, ["true"], "", "Logging in to")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files().items():
            archive.writestr(name, content)
    archived = base64.b64encode(packed.getvalue()).decode()
    source = _files()["jupyter_orca/remote/ssh/bootstrap.py"].decode()
    source += f"\ninstall(*{(host.folder, edition(), _requirements(), archived, MARK)!a})\n"
    printed = _run(host, env, [host.python or "python3", "-"], source, "Setting up")
    return printed.rpartition(MARK)[2].splitlines()[0]


def uninstall(host: HostRecord, env: Mapping[str, str]) -> None:
    _run(host, env, ["sh", "-c", UNINSTALL, "sh", host.folder], "", "Uninstalling from")
