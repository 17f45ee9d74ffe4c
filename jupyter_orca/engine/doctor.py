"""Look for what would keep a race from working."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jupyter_orca.agents.catalog import Catalog
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.system import Finding
from jupyter_orca.api.wording import format_size
from jupyter_orca.browser.programs import browser_findings
from jupyter_orca.config.settings import Settings
from jupyter_orca.engine.core import Engine
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.files import COPY_LIMIT, GIGABYTE
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.mounts import find_mounter
from jupyter_orca.worktrees.environment.venvs import probe

OLDEST_GIT = (2, 38)
VERSION_SECONDS = 20


def _finding(subject: str, fine: bool, good: str, bad: str, *, fatal: bool = False) -> Finding:
    if fine:
        return Finding(subject=subject, level="ok", detail=good)
    return Finding(subject=subject, level="error" if fatal else "warning", detail=bad)


def examine(engine: Engine, call: Call, root: Path | None) -> Iterator[Finding]:
    version = GitFolder(engine.home).line("version")
    recent = tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST_GIT
    yield _finding("git", recent, version, f"{version} is too old: 2.38 is needed.", fatal=True)
    free = shutil.disk_usage(engine.home).free
    room = f"{engine.home} has {format_size(free)} free"
    yield _finding("home", free > GIGABYTE, room, f"{room}. Run `jupyter-orca trash empty`.")
    yield _finding("repository", root is not None, str(root), f"{call.cwd} is not in one.")
    beyond = "is mounted read-only" if find_mounter(call) else "needs a mode (no bubblewrap here)"
    large = f"Without reflinks, data past {format_size(COPY_LIMIT)} {beyond}"
    yield Finding(subject="large data", level="ok", detail=large)
    subject = "python"
    try:
        yield Finding(
            subject=subject, level="ok", detail=f"{probe(call.python).version} at {call.python}"
        )
        if root:
            subject, repo = "commits", Checkout.at(root)
            repo.head()
            identity = repo.with_env(call.env).line_or_none("var", "GIT_AUTHOR_IDENT")
            advice = "Git has no identity to commit with. Set user.name and user.email."
            yield _finding(subject, bool(identity), "git can commit", advice)
        subject, settings = "configuration", Settings(engine.home, root)
        yield _finding(subject, not settings.notes(), "valid", " ".join(settings.notes()))
        yield from browser_findings(settings.user.browser)
        yield from _agents(Catalog(settings, root or call.cwd, ()), call)
    except OrcaError as error:
        yield Finding(subject=subject, level="error", detail=error.message)


def _agents(catalog: Catalog, call: Call) -> Iterator[Finding]:
    """A finding for each agent that is installed or expected, and one for all the others."""
    expected = {catalog.default, *catalog.own_names}
    names = [c["name"] for c in catalog.choices(call) if c["installed"] or c["name"] in expected]
    with ThreadPoolExecutor() as threads:
        yield from threads.map(lambda name: _agent(catalog, call, name), names)
    if others := [name for name in catalog.names if name not in names]:
        detail = f"Not installed: {', '.join(others)}"
        yield Finding(subject="other agents", level="ok", detail=detail)


def _agent(catalog: Catalog, call: Call, name: str) -> Finding:
    launch, subject = catalog.configured(name), f"agent {name}"
    if not (program := catalog.program(call, launch)):
        return Finding(subject=subject, level="warning", detail=catalog.missing(name))
    preset, found = preset_of(launch), f"installed at {program}" if "/" in program else "installed"
    try:
        catalog.fitted(launch)
        # A repository's command never runs unapproved, and another program may have the name of
        # a CLI that we haven't run.
        if preset and preset.tested and not launch.from_repository:
            version = _version([program, *launch.command[1:]], call)
            found = f"{version} {found}" + f" (tested: {preset.tested})" * (
                version != preset.tested
            )
    except OrcaError as error:
        return Finding(subject=subject, level="warning", detail=error.message)
    if preset and preset.reports == "nothing":
        found += "; untested, and its status is a guess"
    if preset and (level := preset.level_for(launch.trust)) != launch.trust:
        found += f"; it has no `{launch.trust}`, so it runs with `{level}`"
    return Finding(subject=subject, level="ok", detail=found)


def _version(command: list[str], call: Call) -> str:
    try:
        done = subprocess.run(
            [*command, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env=call.env,
            cwd="/",
            timeout=VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise OrcaError("unavailable", f"{command[0]} doesn't start: {error}.") from error
    words = " ".join((done.stdout + done.stderr).split())
    if done.returncode:
        raise OrcaError("unavailable", f"{command[0]} doesn't start: {words[-300:]}")
    return next(iter(re.findall(r"\d+(?:\.\d+)+", words)), "an unknown version")
