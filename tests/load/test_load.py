import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.load.__main__ import UNSHARE


@pytest.mark.timeout(900)
def test_nothing_is_lost_or_left_over_through_every_kind_of_fault(tmp_path, system_path):
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("Namespaces are unavailable")
    sizes = ["--worktrees=16", "--agents=8", "--seconds=25", "--forked", f"--folder={tmp_path}"]
    done = subprocess.run(
        [sys.executable, "-m", "tests.load", *sizes],
        cwd=Path(__file__).parents[2],
        env={"PATH": system_path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
