"""The checks that every route of ours makes before it does anything."""

from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from tornado.web import HTTPError
from tornado.websocket import WebSocketHandler

from jupyter_orca.api.declaration import Access

RESOURCE = "orca"


async def authorize(handler: JupyterHandler, access: Access) -> None:
    """Refuse unless the user may do this to us, and to the resource that it amounts to."""
    if access == "execute" and not handler.settings["serverapp"].terminals_enabled:
        raise HTTPError(403, "Terminals are turned off on this server, so agents can't run.")
    for resource in (RESOURCE, "terminals" if access == "execute" else "contents"):
        allowed = handler.authorizer.is_authorized(handler, handler.current_user, access, resource)
        if not await ensure_async(allowed):
            raise HTTPError(403, f"You are not allowed to {access} {resource} on this server.")


class SameOrigin(JupyterHandler):
    """Jupyter skips its origin check when a token is sent. Our routes run programs: they don't."""

    def skip_check_origin(self) -> bool:
        return False


class GuardedSocket(WebSocketMixin, SameOrigin, WebSocketHandler):
    """A WebSocket that opens only for an authenticated, authorized user of this origin."""

    access: Access

    @ws_authenticated
    async def get(self, *args: Any, **kwargs: Any) -> None:
        await authorize(self, self.access)
        await WebSocketHandler.get(self, *args, **kwargs)
