"""The routes of the `orca:` drive: Jupyter's own contents and files handlers, on worktrees."""

from typing import Any

from jupyter_server.files.handlers import FilesHandler
from jupyter_server.services.contents.handlers import ContentsHandler
from jupyter_server.utils import url_escape, url_path_join
from tornado.web import HTTPError

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.kernels import LocateWorktree
from jupyter_orca.server.access import SameOrigin, authorize
from jupyter_orca.server.contents import WorktreeContents, split
from jupyter_orca.server.handlers import HTTP_STATUS
from jupyter_orca.server.link import EngineLink

EPOCH = "1970-01-01T00:00:00Z"


class OnDrive(SameOrigin):
    def initialize(self, link: EngineLink) -> None:
        self._link = link

    async def prepare(self) -> None:  # type: ignore[override]
        await super().prepare()
        if not (self.current_user and self.check_origin()):
            raise HTTPError(403)
        await authorize(self, "read" if self.request.method in ("GET", "HEAD") else "write")
        try:
            worktrees = {
                id: await self._link.call(LocateWorktree(id))
                for id in {split(path)[0] for path in self._named_paths()} - {""}
            }
        except OrcaError as error:
            raise HTTPError(HTTP_STATUS.get(error.code, 400), "%s", error.message) from error
        self._contents = WorktreeContents(worktrees, self.settings["serverapp"])

    def _named_paths(self) -> list[str]:
        return [self.path_kwargs["path"]]

    @property
    def contents_manager(self) -> WorktreeContents:
        return self._contents


class DriveContents(OnDrive, ContentsHandler):
    def _named_paths(self) -> list[str]:
        body = self.get_json_body() if self.request.method in ("PATCH", "POST") else None
        others = [body.get("path"), body.get("copy_from")] if isinstance(body, dict) else []
        return super()._named_paths() + [path for path in others if isinstance(path, str)]

    def location_url(self, path: str) -> str:
        return url_path_join(self.base_url, "orca/drive/api/contents", url_escape(path))

    async def get(self, path: str = "") -> None:
        # The file browser polls, which must not keep an idle server from being culled.
        self._track_activity = False
        if path.strip("/"):
            await super().get(path)  # type: ignore[misc]
        else:
            self.finish(_empty_top())


class DriveFiles(OnDrive, FilesHandler):  # type: ignore[misc]
    """Its sandbox policy gives a page of HTML an origin of its own."""

    def compute_etag(self) -> None:
        return None


def _empty_top() -> dict[str, Any]:
    """A file browser starts above the worktrees, and falls back to there."""
    return {
        "name": "",
        "path": "",
        "type": "directory",
        "format": "json",
        "content": [],
        "mimetype": None,
        "writable": False,
        "created": EPOCH,
        "last_modified": EPOCH,
    }
