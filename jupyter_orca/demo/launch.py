"""The command `jupyter-orca demo`."""

import json
import sys
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import home_folder
from jupyter_orca.api.operations.system import Approve
from jupyter_orca.client.connection import call
from jupyter_orca.demo.repository import is_as_shipped, prepare

USAGE = """\
usage: jupyter-orca demo [FOLDER] [--no-open] [--json] [JUPYTERLAB OPTIONS]

Make a small repository and open JupyterLab on a race in it, between three scripted agents.
It needs no account and no network.

  FOLDER     A new or empty folder, or an earlier demo (default: demo in JUPYTER_ORCA_HOME)
  --no-open  Only make the repository
  --json     Print the repository's path as JSON

Other options, such as --no-browser or --port, go to JupyterLab."""


def run(argv: list[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(USAGE)
        return 0
    # Only JupyterLab knows which of its options take a value, so FOLDER must come before them.
    options = [word for word in argv if word not in ("--no-open", "--json")]
    has_folder = options and not options[0].startswith("-")
    folder = Path(options.pop(0) if has_folder else f"{home_folder()}/demo").expanduser().resolve()
    if options and ("--no-open" in argv or not options[0].startswith("-")):
        raise OrcaError(
            "invalid_argument",
            f"`demo` has no use for {options[0]!r} here. See `jupyter-orca demo --help`.",
        )

    race_name = prepare(folder)
    _approve_as_shipped(folder)
    if "--json" in argv:
        print(json.dumps({"ok": True, "result": {"path": str(folder)}}), flush=True)
    else:
        print(f"The demo is in {folder}", flush=True)
    if "--no-open" not in argv:
        from jupyter_orca.demo.lab import serve

        serve(folder, race_name, options)
    return 0


def _approve_as_shipped(folder: Path) -> None:
    """Running the demo is consent to what we ship, but not to what was made of it since."""
    config = folder / "orca.yaml"
    if not (config.is_file() and is_as_shipped(config.name, config.read_text(errors="replace"))):
        print("The demo's orca.yaml has changed: see `jupyter-orca approve`.", file=sys.stderr)
        return
    digests = [
        approval["digest"]
        for approval in call(Approve(repo=str(folder)))
        if all(is_as_shipped(name, text) for name, text in approval["files"].items())
    ]
    call(Approve(digests=digests, repo=str(folder)))
