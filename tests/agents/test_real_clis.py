"""Runs each test of every `*_scenarios.py` with a cleared environment and only loopback."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent_kit.agent_home import AGENTS

TESTS = Path(__file__).parents[1]
PINNED = TESTS / "agent_kit/node_modules/.bin"
SCENARIOS = [
    f"{path.relative_to(TESTS)}::{name}"
    for path in sorted(TESTS.glob("*/*_scenarios.py"))
    for name in re.findall(r"^def (test_\w+)", path.read_text(), re.MULTILINE)
]
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
ISOLATED = [
    shutil.which("unshare", path=SYSTEM_PATH) or "unshare",
    *([] if os.geteuid() == 0 else ["--user", "--map-root-user"]),
    *("--net", "--pid", "--fork", "--mount-proc", "--kill-child"),
    # The shell stays, as the first process, to reap whatever is orphaned.
    *("/bin/sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"),
]


def obstacle():
    if not all((PINNED / name).exists() for name in AGENTS):
        return "the pinned agent CLIs are not installed: run scripts/test"
    try:
        subprocess.run([*ISOLATED, "true"], env={"PATH": SYSTEM_PATH}, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        return f"network namespaces are unavailable: {error}"
    return None


@pytest.mark.timeout(900)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_real_clis(scenario, tmp_path):
    if reason := obstacle():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    run = [sys.executable, "-m", "pytest", "-q", "--tb=short", "--timeout=400"]
    run += ["--disable-plugin-autoload", "-p", "pytest_timeout", "-p", "no:cacheprovider"]
    run += [f"--basetemp={tmp_path / 'run'}", f"{TESTS}/{scenario}"]
    programs = [Path(found).parent for name in ("git", "chromium") if (found := shutil.which(name))]
    browsers = os.environ.get("PLAYWRIGHT_BROWSERS_PATH", Path.home() / ".cache/ms-playwright")
    env = {
        "PATH": os.pathsep.join([SYSTEM_PATH, *map(str, programs)]),
        "PLAYWRIGHT_BROWSERS_PATH": str(browsers),
        "HOME": str(tmp_path),
        "LANG": "C.UTF-8",
    }
    done = subprocess.run(
        [*ISOLATED, *run],
        cwd=Path(__file__).parents[2],
        env=env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout
    assert "skipped" not in done.stdout
