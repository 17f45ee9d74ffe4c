"""Which service a host runs, and whether the user's tokens may go there."""

from collections.abc import Mapping
from pathlib import Path

from jupyter_orca.integrations.services.forge import Forge, Project


class Services:
    """The services as one caller reaches them. It is cheap to make, and keeps nothing."""

    def __init__(self, home: Path, env: Mapping[str, str]) -> None:
        self.home, self.env = home, env

    def project(self, remote_url: str) -> Project:
        """The project behind a git remote. Fails, with the next step, for a host we don't know."""
        raise NotImplementedError

    def forge(self, project: Project) -> Forge:
        """Fails with `forbidden` for a host that the user has neither logged in to nor listed."""
        raise NotImplementedError
