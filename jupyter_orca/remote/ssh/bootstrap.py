"""Installs jupyter-orca on a host. It is sent as text to whatever Python 3 is there.

Our environment sees that Python's packages, so pip fetches only the rest, and never changes them.
"""

from __future__ import annotations

import base64
import io
import os
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

LEAST = (3, 11)
PURELIB = "import sysconfig; print(sysconfig.get_path('purelib'))"


def _interpreter() -> str:
    if sys.version_info >= LEAST:
        return sys.executable
    for minor in range(20, LEAST[1] - 1, -1):
        found = shutil.which(f"python3.{minor}")
        if found:
            return found
    sys.exit("It has no Python 3.11 or later on its PATH. Install one, or name it with --python.")


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _installer(python: str) -> list[str]:
    if _succeeds(python, "-m", "pip", "--version") or _succeeds(python, "-m", "ensurepip"):
        return [python, "-m", "pip", "install", "--quiet", "--no-input"]
    if shutil.which("uv"):
        return ["uv", "pip", "install", "--quiet", "--python", python]
    sys.exit("Its Python has no pip. Install pip or uv there, as with `apt install python3-pip`.")


def install(place: str, edition: str, requirements: list[str], archive: str, mark: str) -> None:
    if not shutil.which("git"):
        sys.exit("It has no git on its PATH. Install git 2.38 or later there.")
    folder = Path(place).resolve()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    (folder / "edition").write_text("")
    python, base = str(folder / "venv/bin/python"), _interpreter()
    # An engine of other code makes way. Its terminals go on.
    if (folder / "home").exists() and os.path.exists(python):
        os.environ["JUPYTER_ORCA_HOME"] = str(folder / "home")
        _succeeds(python, "-P", "-m", "jupyter_orca", "shutdown")
    if os.path.realpath(python) != os.path.realpath(base):
        making = [base, "-m", "venv", "--clear", "--without-pip", str(folder / "venv")]
        subprocess.run(making, check=True)
    packages = Path(subprocess.check_output([python, "-c", PURELIB], text=True).strip())
    known = [*site.getsitepackages(), site.getusersitepackages()]
    inherited = [path for path in sys.path if path in known and base == sys.executable]
    lines = (f"import site; site.addsitedir({path!a})\n" for path in inherited)
    (packages / "zz_host.pth").write_text("".join(lines))
    if subprocess.run(_installer(python) + requirements).returncode:
        sys.exit("pip could not install what jupyter-orca needs. Check the host's package index.")
    shutil.rmtree(packages / "jupyter_orca", ignore_errors=True)
    zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))).extractall(packages)
    _succeeds(python, "-m", "compileall", "-q", str(packages / "jupyter_orca"))
    (folder / "edition").write_text(edition)
    print(f"\n{mark}{sys.executable}")
