"""Where a worktree's branch goes, and what is there already."""

from dataclasses import dataclass

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git import publishing
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.outgoing import present_commits
from jupyter_orca.git.publishing import Heads, without_login
from jupyter_orca.integrations.services.links import parse_remote
from jupyter_orca.integrations.shipping.work import Work
from jupyter_orca.worktrees.calls import Call


@dataclass(frozen=True)
class Destination:
    # A remote's name, or a fork's address.
    remote: str
    url: str
    branch: str
    # The branch's commit there.
    tip: str | None
    base: str | None
    # Commits that are public there already, with all that they descend from.
    published: set[str]
    # Why the remote could not be asked, so that all this is as last fetched.
    failure: OrcaError | None


def push_remote(work: Work, asked: str | None) -> str | None:
    names = publishing.remote_names(work.git)
    if asked:
        if asked not in names:
            known = listed(names) or "none"
            raise OrcaError("not_found", f"There is no remote {asked!r}. There are: {known}.")
        return asked
    if (earlier := work.link.remote) and (earlier in names or parse_remote(earlier)):
        return earlier
    keys = f"branch.{work.branch}.pushRemote", "remote.pushDefault", f"branch.{work.branch}.remote"
    wanted = [*(publishing.setting(work.git, key) for key in keys), "origin"]
    return next((name for name in wanted if name in names), names[0] if len(names) == 1 else None)


def no_remote(repo: Checkout) -> OrcaError:
    if names := publishing.remote_names(repo):
        return OrcaError("ambiguous", f"Choose where to push with `remote`: {listed(names)}.")
    return OrcaError(
        "not_found", "This repository has no remote. Add one with `git remote add origin URL`."
    )


def base_remote(repo: Checkout, remote: str) -> str:
    """Where pull requests from `remote` go: a fork's is called upstream or origin by custom."""

    def host(name: str) -> str | None:
        return next((p[0] for p in map(parse_remote, publishing.spellings(repo, name)) if p), None)

    names = publishing.remote_names(repo)
    for name in ("upstream", "origin"):
        if name == remote or (name in names and host(name) and host(name) == host(remote)):
            return name
    return remote


def _checked_branch(git: Checkout, name: str | None) -> str | None:
    if name is not None and not git.is_valid_branch(name):
        raise OrcaError("invalid_argument", f"{name!r} is not a valid name for a branch.")
    return name


def _published(git: Checkout, heads: Heads, fetched: Heads) -> set[str]:
    """A branch that has moved on since the last fetch still has what it had then."""
    here = present_commits(git, heads.tips.values())
    moved = (name for name, id in heads.tips.items() if id not in here)
    return here | {fetched.tips[name] for name in moved if name in fetched.tips}


def destination_of(
    call: Call, work: Work, remote: str, branch: str | None, base: str | None
) -> Destination:
    git, link = work.git, work.link
    branch = _checked_branch(git, branch) or link.branch or work.branch
    urls, fetched = publishing.push_urls(git, remote), publishing.tracked_heads(git, remote)
    call.progress(f"Asking {without_login(remote)} what it has")
    try:
        # By its name if that leads to the same place, so that its own settings apply.
        asked = remote if urls[0] in publishing.spellings(git, remote) else urls[0]
        heads, failure = publishing.remote_heads(git, asked, call.env), None
    except OrcaError as error:
        heads, failure = fetched, error
    published, bases = _published(git, heads, fetched), heads
    if (upstream := base_remote(git, remote)) != remote:
        bases = publishing.tracked_heads(git, upstream)
        published |= set(bases.tips.values())
    linked = link.pull.base if link.pull and link.pull.state == "open" else None
    wanted = (name for name in (link.base, work.target) if name in bases.tips)
    default = bases.default or heads.default
    return Destination(
        remote=remote,
        url=", ".join(map(without_login, urls)),
        branch=branch,
        tip=heads.tips.get(branch),
        base=_checked_branch(git, base) or linked or next(wanted, default),
        published=published,
        failure=failure,
    )
