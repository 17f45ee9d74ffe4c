"""`orca-notebook [--timed] FILE`: execute a notebook as a check, on the first `python` on PATH.

It prints what the cells print, and last the metrics. The file is left as it is. With `--timed`
the metrics include `seconds`, the time that the cells took.
"""

import json
import os
import re
import sys
import tempfile
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

# It also runs on a cluster's workers, which may lack what our other modules import.
from jupyter_orca.notebooks.metrics import Json, UnreadableDict, reported

# The file for the plots, as JSON.
PLOTS_VARIABLE = "ORCA_PLOTS_FILE"
IMAGE_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
OVERWRITTEN = re.compile(r"^.*\r(?=[^\n])", re.MULTILINE)
PLOT_LIMIT = 20 * 10**6
TIMED = "--timed"
# With `-m ipykernel_launcher`, a file of that name beside the notebook would be run instead.
KERNEL = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
)


def _outputs(cell: Json) -> Iterator[Json]:
    """With streams joined, but not across what is shown, as nbclient would: the last counts."""
    for is_stream, run in groupby(cell.get("outputs", []), lambda output: "name" in output):
        if not is_stream:
            yield from run
            continue
        pieces = defaultdict(list)
        for output in run:
            pieces[output["name"]].append(output["text"])
        for name, texts in pieces.items():
            yield {
                "output_type": "stream",
                "name": name,
                "text": OVERWRITTEN.sub("", "".join(texts)),
            }


def _plots(cells: list[Json]) -> Iterator[Json]:
    room = PLOT_LIMIT
    for number, cell in enumerate(cells, 1):
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if kind := next((kind for kind in IMAGE_TYPES if kind in data), None):
                image = b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
                if (room := room - len(image)) >= 0:
                    yield {"cell": number, "mime_type": kind, "data": "".join(image.split())}


def _show(cell: Json) -> None:
    for output in _outputs(cell):
        if output["output_type"] == "error":
            print(*output["traceback"], sep="\n", file=sys.stderr, flush=True)
        elif text := output.get("text") or output.get("data", {}).get("text/plain"):
            stream = sys.stderr if output.get("name") == "stderr" else sys.stdout
            print(text.rstrip("\n"), file=stream, flush=True)


def _execute(notebook: Any, folder: Path, sockets: str) -> tuple[int, float]:
    """The exit status, and the seconds since the kernel was ready."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, DeadKernelError

    spec = notebook.metadata.get("kernelspec", {})
    options: Json = {"kernel_name": spec.get("name")}
    if spec.get("language", "python").lower() == "python":
        # Not the notebook's own kernel, which is the user's environment without the lane's.
        argv = ["/usr/bin/env", "python", "-c", KERNEL, "-f", "{connection_file}"]
        Path(sockets, "lane").mkdir()
        Path(sockets, "lane/kernel.json").write_text(json.dumps({"argv": argv, "display_name": ""}))
        specs = KernelSpecManager(kernel_dirs=[sockets])
        options = {"kernel_name": "lane", "kernel_spec_manager": specs}
    manager: Any = AsyncKernelManager(transport="ipc", ip=f"{sockets}/k", **options)
    client = NotebookClient(notebook, manager, startup_timeout=600)
    with client.setup_kernel(cwd=str(folder), stdout=sys.stderr, cleanup_kc=True):
        process, began = manager.provisioner.process, time.perf_counter()
        for index, cell in enumerate(notebook.cells):
            try:
                client.execute_cell(cell, index)
            except CellExecutionError as error:
                _show(cell)
                cause = " ".join(f"{error.ename}: {error.evalue}".split())
                print(f"Cell {index + 1} raised {cause}", file=sys.stderr)
                return 1, 0
            except DeadKernelError:
                print(f"The kernel died in cell {index + 1}.", file=sys.stderr)
                code = process.poll() or 1
                return 128 - code if code < 0 else code, 0
            _show(cell)
        return 0, time.perf_counter() - began


def main(path: Path, timed: bool) -> int:
    import nbformat
    from jupyter_client.kernelspec import NoSuchKernel

    plots = os.environ.pop(PLOTS_VARIABLE, None)
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        sys.exit(f"Can't read the notebook {path}: {' '.join(str(error).split())}")
    # A cell that is skipped must not report what it saved in some earlier run.
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    try:
        # Sockets in a private folder need no network. Their paths must be short.
        with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
            code, seconds = _execute(notebook, path.parent, sockets)
    except (RuntimeError, NoSuchKernel) as error:
        sys.exit(f"The kernel did not start ({error}). For Python, install ipykernel.")
    if plots:
        Path(plots).write_text(json.dumps(list(_plots(notebook.cells))))
    if not code:
        outputs = [output for cell in notebook.cells for output in _outputs(cell)]
        metrics, lack = None, "No cell showed a dict or a line of JSON."
        try:
            metrics = next(filter(None, map(reported, reversed(outputs))), None)
        except UnreadableDict:
            lack = "The last dict can't be read. Show one that has only the numbers."
        if timed:
            metrics = {**(metrics or {}), "seconds": seconds}
        print(json.dumps(metrics) if metrics else lack)
    return code


if __name__ == "__main__":
    files = [word for word in sys.argv[1:] if word != TIMED]
    if len(files) != 1:
        sys.exit("Usage: orca-notebook [--timed] FILE.ipynb")
    sys.exit(main(Path(files[0]), TIMED in sys.argv))
