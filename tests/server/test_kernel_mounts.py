import json
import shutil
from pathlib import Path

import pytest
from jupyter_client import BlockingKernelClient
from jupyter_core.paths import jupyter_runtime_dir

from tests.support import commit, write

PROBE = """
seen = open("data/train.csv").read()
try:
    open("data/train.csv", "w")
except OSError as error:
    seen += error.strerror
with open("seen.txt", "w") as file:
    file.write(seen)
"""


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
def test_a_kernel_reads_mounted_data_and_cannot_write_to_it(jupyter, repo):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"data/train.csv": "only copy\n"})
    worktree = jupyter.call("worktree.create", name="task", data={"data": "mount"})
    session = {"path": f"orca:{worktree['id']}/n.ipynb", "type": "notebook", "kernel": {}}
    status, body = jupyter.request("POST", "api/sessions", session)
    assert status == 201, body
    client = BlockingKernelClient()
    kernel = json.loads(body)["kernel"]["id"]
    client.load_connection_file(f"{jupyter_runtime_dir()}/kernel-{kernel}.json")
    client.start_channels()
    try:
        client.wait_for_ready(60)
        client.execute(PROBE, reply=True, timeout=60)
    finally:
        client.stop_channels()
    assert Path(worktree["path"], "seen.txt").read_text() == "only copy\nRead-only file system"
    assert (repo / "data/train.csv").read_text() == "only copy\n"
