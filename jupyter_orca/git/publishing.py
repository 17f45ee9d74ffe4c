"""Ask a remote what it has, and push one commit to one branch, without ever prompting."""

import os
import re
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder, Outcome
from jupyter_orca.git.remotes import NO_PROMPTS

ASK_SECONDS = 30
TRANSFER_SECONDS = 1800
SHOWN_CHARACTERS = 2000
LOGIN = re.compile(r"(?i)authentication failed|could not read|permission.*denied|error: 40[13]")


class Heads(NamedTuple):
    """A remote's branches with their commits."""

    tips: dict[str, str]
    default: str | None


def without_login(text: str) -> str:
    """An address may hold a token in place of a user's name."""
    return re.sub(r"(?i)(https?://)[^/\s]*@", r"\1", text)


def remote_names(git: GitFolder) -> list[str]:
    return git.line("remote").splitlines()


def setting(git: GitFolder, key: str) -> str | None:
    return git.line_or_none("config", "--get", key)


def push_urls(git: GitFolder, remote: str) -> list[str]:
    """A remote is a name or an address."""
    urls = git.line_or_none("remote", "get-url", "--push", "--all", "--", remote)
    return urls.splitlines() if urls else [remote]


def spellings(git: GitFolder, remote: str) -> list[str]:
    """Its address as written, and as `insteadOf` expands it. Either may be the forge's."""
    written = setting(git, f"remote.{remote}.url") or remote
    return list(dict.fromkeys([written, git.line("ls-remote", "--get-url", "--", remote)]))


def _online(
    git: GitFolder, env: Mapping[str, str], seconds: float, stop: Callable[[], bool], *args: str
) -> Outcome:
    deadline = time.monotonic() + seconds
    try:
        return git.with_env({**env, **git.env, **NO_PROMPTS}).attempt(
            *args, cancelled=lambda: stop() or time.monotonic() > deadline
        )
    except OrcaError as error:
        if stop():
            raise
        message = f"The remote did not answer in {seconds:g} s. Check the network and try again."
        raise OrcaError("timeout", message) from error


def _said(outcome: Outcome) -> str:
    return f"Git said:\n{without_login(outcome.message)[-SHOWN_CHARACTERS:]}"


def _out_of_reach(remote: str, outcome: Outcome) -> OrcaError:
    name = without_login(remote)
    if LOGIN.search(outcome.message.replace("Could not read from remote", "")):
        return OrcaError(
            "unauthorized",
            f"{name} did not accept your login, and git can't ask for one here. Set up a "
            "credential helper (such as `gh auth setup-git`) or load your key with `ssh-add`. "
            f"If you may not write there, push to a fork with `remote`. {_said(outcome)}",
        )
    return OrcaError(
        "unreachable",
        f"{name} can't be reached. Check its address and the network, and try again. "
        + _said(outcome),
    )


def remote_heads(git: GitFolder, url: str, env: Mapping[str, str]) -> Heads:
    command = ("ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*")
    outcome = _online(git, env, ASK_SECONDS, lambda: False, *command)
    if outcome.code:
        raise _out_of_reach(url, outcome)
    listing = os.fsdecode(outcome.stdout)
    tips = {name: id for id, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)}
    default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
    return Heads(tips, default[1] if default else None)


def tracked_heads(git: GitFolder, remote: str) -> Heads:
    """As last fetched."""
    prefix = f"refs/remotes/{remote}/"
    listing = git.line("for-each-ref", "--format=%(refname) %(objectname) %(symref)", prefix)
    entries = [line.replace(prefix, "").split(" ") for line in listing.splitlines()]
    default = next((target for name, _, target in entries if name == "HEAD"), None)
    return Heads({name: id for name, id, _ in entries if name != "HEAD"}, default)


def fetch_ref(
    git: GitFolder,
    remote: str,
    ref: str,
    into: str,
    env: Mapping[str, str],
    cancelled: Callable[[], bool],
) -> None:
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    command = ("fetch", *options, "--no-auto-gc", "--", remote, f"+{ref}:{into}")
    if (outcome := _online(git, env, TRANSFER_SECONDS, cancelled, *command)).code:
        raise _out_of_reach(remote, outcome)


def diverged(remote: str, branch: str) -> str:
    remote = without_login(remote)
    return (
        f"{branch} on {remote} has commits that this work lacks. Take them in with "
        f"`git pull --no-rebase {remote} {branch}` in the worktree, push under another name "
        "with `branch`, or replace them with `force`."
    )


def push(
    git: GitFolder,
    remote: str,
    commit: str,
    branch: str,
    replacing: str | None,
    env: Mapping[str, str],
    cancelled: Callable[[], bool],
) -> None:
    """With the user's hooks. Only a branch that is still at `replacing` is forced."""
    ref = f"refs/heads/{branch}"
    options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=check"]
    options += [f"--force-with-lease={ref}:{replacing}"] if replacing else []
    command = ("push", *options, "--", remote, f"{commit}:{ref}")
    outcome = _online(git, env, TRANSFER_SECONDS, cancelled, *command)
    if not outcome.code:
        return
    if b"[rejected]" in outcome.stdout:
        raise OrcaError("conflict", f"The push was rejected: {diverged(remote, branch)}")
    if b"[remote rejected]" in outcome.stdout:
        raise OrcaError(
            "refused",
            f"{without_login(remote)} declined the push. Correct what it names, or push under "
            f"another name with `branch`. {_said(outcome)}",
        )
    if b"fatal:" in outcome.stderr:
        raise _out_of_reach(remote, outcome)
    raise OrcaError(
        "refused",
        f"Your pre-push hook or git stopped the push. Correct the cause and push again. "
        f"{_said(outcome)}",
    )


def set_upstream(checkout: Checkout, local: str, remote: str, branch: str) -> None:
    """So that a plain `git pull` works, unless the user has set one."""
    if not setting(checkout, f"branch.{local}.merge"):
        checkout.attempt("config", f"branch.{local}.remote", remote)
        checkout.attempt("config", f"branch.{local}.merge", f"refs/heads/{branch}")
