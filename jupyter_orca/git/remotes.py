"""Fetch without ever prompting, and without making anyone wait for long."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import Outcome

# Git already has no terminal to ask on. These keep helpers from opening a window instead.
NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
FETCH_LIMIT = 120
# How long a newer commit is waited for, when an older one of that branch is at hand.
REFRESH_PATIENCE = 1.5

_fetching: dict[tuple[str, str], tuple[threading.Thread, list[Outcome]]] = {}
_guard = threading.Lock()


def remote_branch(repo: Checkout, base: str) -> tuple[str, str] | None:
    """The remote and branch that a base such as `origin/main` names."""
    if "/" not in base or repo.tip(base):
        return None
    for remote in repo.line("remote").splitlines():
        branch = base.removeprefix(f"{remote}/")
        if branch != base and repo.is_valid_branch(branch):
            return remote, branch
    return None


def fetch_branch(
    repo: Checkout, remote: str, branch: str, env: Mapping[str, str], cancelled: Callable[[], bool]
) -> str | None:
    """Update one remote branch. Returns why that didn't happen in time, if it didn't."""
    ref = f"refs/remotes/{remote}/{branch}"
    deadline = time.monotonic() + (REFRESH_PATIENCE if repo.resolve(ref) else FETCH_LIMIT)
    thread, outcomes = _start_fetch(repo, remote, f"+refs/heads/{branch}:{ref}", env)
    while thread.is_alive() and time.monotonic() < deadline:
        if cancelled():
            raise OrcaError("cancelled", "It was cancelled.")
        thread.join(0.05)
    if not outcomes:
        return f"{remote} has not answered yet"
    return outcomes[0].message.split("\n")[0] if outcomes[0].code else None


def _start_fetch(
    repo: Checkout, remote: str, refspec: str, env: Mapping[str, str]
) -> tuple[threading.Thread, list[Outcome]]:
    """One fetch serves all who want that branch meanwhile: several would fight over its ref."""
    key, limit = (str(repo.common_dir), refspec), time.monotonic() + FETCH_LIMIT
    outcomes: list[Outcome] = []

    def fetch() -> None:
        options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]
        git = repo.with_env({**env, **repo.env, **NO_PROMPTS})
        try:
            with suppress(OrcaError):
                command = ["fetch", *options, "--no-recurse-submodules", "--", remote, refspec]
                outcomes.append(git.attempt(*command, cancelled=lambda: time.monotonic() > limit))
        finally:
            with _guard:
                del _fetching[key]

    with _guard:
        if key not in _fetching:
            _fetching[key] = threading.Thread(target=fetch, daemon=True), outcomes
            _fetching[key][0].start()
        return _fetching[key]
