"""Here a worker would find whatever its archive lacks in the installed package."""

import io
import subprocess
import sys
import zipfile

from jupyter_orca.remote.dask.scheduler import _worker_code


def test_the_code_that_a_worker_is_sent_is_all_that_it_needs(tmp_path):
    zipfile.ZipFile(io.BytesIO(_worker_code()[1])).extractall(tmp_path)
    command = [sys.executable, "-S", "-E", "-c", "import jupyter_orca.remote.dask.runner"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
