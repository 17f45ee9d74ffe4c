"""From a repository's remotes, or from a stored pull request, to its service."""

from contextlib import suppress
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git import publishing
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.integrations.services.directory import Services
from jupyter_orca.integrations.services.forge import Forge, Project, Pull
from jupyter_orca.integrations.shipping.destination import base_remote
from jupyter_orca.store.pulls import Linked


class Route(NamedTuple):
    """Pull requests go to `forge`, from its own branches or from those of a `fork`."""

    forge: Forge
    fork: str | None

    def is_from(self, pull: Pull, branch: str) -> bool:
        """Anyone's fork may have a branch of the same name."""
        return pull.branch == branch and (pull.fork or "").lower() == (self.fork or "").lower()


def project_of(services: Services, repo: Checkout, remote: str) -> Project:
    written, *expanded = publishing.spellings(repo, remote)
    for url in expanded:
        with suppress(OrcaError):
            return services.project(url)
    return services.project(written)


def is_same(one: Project, other: Project) -> bool:
    return (one.host, one.path.lower()) == (other.host, other.path.lower())


def route_from(services: Services, repo: Checkout, remote: str) -> Route:
    head, base = (project_of(services, repo, name) for name in (remote, base_remote(repo, remote)))
    return Route(services.forge(base), None if is_same(head, base) else head.path)


def remote_of(services: Services, repo: Checkout, project: Project) -> str | None:
    for remote in publishing.remote_names(repo):
        with suppress(OrcaError):
            if is_same(project_of(services, repo, remote), project):
                return remote
    return None


def home_of(pull: Linked) -> Project:
    return Project(pull.service, pull.host, pull.project)
