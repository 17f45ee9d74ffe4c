"""On a worker: keep what Codex's sandbox can write from ever running outside it."""

import json
import os
import shlex
import shutil
from pathlib import Path

from jupyter_orca.worktrees.environment.venvs import write_program

SEARCH_PATHS = ("PATH", "PYTHONPATH")


def confine(
    argv: list[str], env: dict[str, str], job: Path, venv: Path, temporary: str
) -> tuple[list[str], dict[str, str]]:
    """For a `codex exec` command that ends in its prompt's `-`."""
    # Dask keeps a worker's folder there: our code, the base, and other lanes and their checks.
    settings = ["sandbox_workspace_write.exclude_slash_tmp=true"]
    own = env | {"TMPDIR": temporary}
    # Codex itself is not in the sandbox, so only its commands may find the lane's programs.
    for name in SEARCH_PATHS:
        value = json.dumps(env[name], ensure_ascii=False)
        settings.append(f"shell_environment_policy.set.{name}={value}")
        entries = map(Path, env[name].split(os.pathsep))
        safe = (str(one) for one in entries if one.is_absolute() and not one.is_relative_to(job))
        own[name] = os.pathsep.join(safe)
    # It adds this command to its own PATH only.
    program = shutil.which(argv[0], path=own["PATH"]) or argv[0]
    patch = shlex.join([program, "--codex-run-as-apply-patch"])
    write_program(venv / "bin/apply_patch", f'exec {patch} "${{1:-$(cat)}}"\n')
    return [*argv[:-1], *(word for one in settings for word in ("-c", one)), argv[-1]], own
