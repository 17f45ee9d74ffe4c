"""Run JupyterLab on the demo, and start the race when there is someone to see it."""

import os
import sys
import threading
import time
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from jupyterlab.labapp import LabApp

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.client.connection import call
from jupyter_orca.demo.race import NOTEBOOK, start_operation
from jupyter_orca.demo.repository import OWN_STATE

# With no browser after this long, the race starts anyway.
PATIENCE_SECONDS = 30


def serve(folder: Path, race_name: str, options: list[str]) -> None:
    """Returns when JupyterLab stops. The user's `options` win over ours."""
    defaults = {
        "ServerApp.root_dir": str(folder),
        "LabApp.default_url": f"/lab/tree/{NOTEBOOK}",
        # The demo's tabs stay out of the layout that the user works in.
        "LabApp.workspaces_dir": str(folder / OWN_STATE / "workspaces"),
    }
    given = {option.partition("=")[0] for option in options}
    argv = [f"--{key}={value}" for key, value in defaults.items() if f"--{key}" not in given]
    if os.geteuid() == 0 and "--allow-root" not in given:
        argv.append("--allow-root")  # in a container there is often no other user
    os.chdir(folder)
    server = LabApp.initialize_server([*argv, *options])  # type: ignore[no-untyped-call]
    threading.Thread(target=_start_race, args=(server, folder, race_name), daemon=True).start()
    server.start()


def _start_race(server: ServerApp, folder: Path, name: str) -> None:
    # A kernel means that the page has loaded and opened the notebook.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not server.kernel_manager.list_kernel_ids() and time.monotonic() < deadline:
        time.sleep(0.1)
    try:
        race = call(start_operation(folder, name), python=sys.executable)
    except OrcaError as error:
        server.log.error("The demo's race didn't start. %s", error.message)
        return
    if race["state"] == "running":
        server.log.info("The demo's race, %s, is running.", name)
    else:
        server.log.info('The demo\'s race has already run. The side panel offers "Race again".')
