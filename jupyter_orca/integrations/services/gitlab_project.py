"""What GitLab's merge requests and issues share."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from jupyter_orca.integrations.services.api import Api, address
from jupyter_orca.integrations.services.forge import Project


def inert(text: str) -> str:
    """GitLab would carry out a line such as `/merge` or `/approve`."""
    return re.sub(r"(?m)^([ \t]*)(/[A-Za-z_]+)(?=\s|$)", r"\1\\\2", text.replace("\r", ""))


class GitLabProject:
    def __init__(self, api: Api, project: Project, subfolder: str) -> None:
        """Where GitLab is served from a subfolder, that is in links and remotes, not in names."""
        self._api, self.project, self._prefix = api, project, f"{subfolder}/"
        self._path = project.path.removeprefix(self._prefix)
        self._root, self._what = self._address(project.path), f"project {self._path}"

    def _address(self, path: str) -> str:
        return f"projects/{quote(path.removeprefix(self._prefix), safe='')}"

    def _each(self, path: str, what: str, **query: object) -> Iterator[Any]:
        page = "1"
        while page:
            wanted = address(f"{self._root}/{path}", **query, per_page=100, page=page)
            reply = self._api.request("GET", wanted, None, what)
            yield from self._api.json(reply)
            page = reply.headers.get("x-next-page", "")
