"""Make the demo's repository, or recognise one that was made before."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.demo.race import DATA

TEMPLATE = Path(__file__).with_name("bike-rentals")
# Inside .git, so that neither a commit nor a clone carries the mark of being ours.
OWN_STATE = Path(".git/jupyter-orca-demo")
IGNORED = f"/{DATA}/\n.ipynb_checkpoints/\n__pycache__/\n"
IDENTITY = {"user.name": "jupyter-orca demo", "user.email": "demo@example.invalid"}


def prepare(folder: Path) -> str:
    """Make the repository in a new or empty folder, unless it is there. Returns its race's name."""
    name_file = folder / OWN_STATE / "race-name"
    try:
        if not name_file.is_file():
            _create(folder)
        _ensure_identity(folder)
        return name_file.read_text().strip()
    except OSError as error:
        raise OrcaError(
            "invalid_argument", f"Can't make the demo in {folder}: {error}. Name another folder."
        ) from error


def is_as_shipped(name: str, text: str) -> bool:
    shipped = {path.name: path for path in TEMPLATE.iterdir() if path.is_file()}
    return name in shipped and shipped[name].read_text(encoding="utf-8") == text


def _create(folder: Path) -> None:
    if not shutil.which("git"):
        raise OrcaError("unavailable", "The demo needs git. Install it and run this again.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OrcaError(
            "refused",
            f"{folder} exists and is not a demo, so it was left alone. "
            "Name a new or empty folder: `jupyter-orca demo FOLDER`.",
        )
    folder.mkdir(parents=True, exist_ok=True)
    # Built aside, so that an interruption leaves no half-made folder that we would then refuse.
    with tempfile.TemporaryDirectory(prefix="orca-demo-", ignore_cleanup_errors=True) as scratch:
        _build(Path(scratch))
        for path in Path(scratch).iterdir():
            shutil.move(path, folder)


def _build(folder: Path) -> None:
    # pandas and nbformat are slow to import, and a second run needs neither.
    from jupyter_orca.demo.data import hourly_rentals
    from jupyter_orca.demo.notebooks import write_notebooks

    # A home knows races by name, and may remember those of another or a deleted demo.
    race_name = f"demo-{secrets.token_hex(2)}"
    for path in filter(Path.is_file, TEMPLATE.iterdir()):
        shutil.copyfile(path, folder / path.name)
    (folder / ".gitignore").write_text(IGNORED)
    write_notebooks(folder, race_name)
    tracked = os.listdir(folder)
    (folder / DATA).mkdir()
    hourly_rentals().to_csv(folder / DATA / "rentals.csv", index=False)
    _run(folder, sys.executable, "run_notebook.py")

    _run(folder, "git", "init", "--initial-branch=main")
    _run(folder, "git", "add", "--force", "--", *tracked)
    # The commit is ours, so the user's name, hooks and signing key have no part in it.
    settings = IDENTITY | {"commit.gpgSign": "false", "core.hooksPath": os.devnull}
    options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    _run(folder, "git", *options, "commit", "--message", "Predict rentals with a straight line")
    (folder / OWN_STATE).mkdir()
    (folder / OWN_STATE / "race-name").write_text(race_name)


def _ensure_identity(folder: Path) -> None:
    """Picking a lane makes a commit, which git refuses to do for nobody."""
    for key, value in IDENTITY.items():
        if not _run(folder, "git", "config", "--default=", "--get", key).strip():
            _run(folder, "git", "config", "--local", key, value)


def _run(folder: Path, *command: str) -> str:
    outcome = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if outcome.returncode:
        raise OrcaError(
            "unavailable",
            f"Making the demo failed at `{' '.join(command)}`. Fix this and run it again:\n"
            f"{outcome.stderr.strip()}",
        )
    return outcome.stdout
