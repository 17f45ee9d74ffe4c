"""The extension's routes and life cycle."""

import asyncio
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from jupyter_server.extension.application import ExtensionApp
from jupyter_server.serverapp import ServerApp
from tornado.ioloop import PeriodicCallback
from traitlets import Float

from jupyter_orca.api.home import home_folder
from jupyter_orca.server import phone
from jupyter_orca.server.drive import DriveContents, DriveFiles
from jupyter_orca.server.handlers import EventSocket, OperationHandler
from jupyter_orca.server.kernels import WorktreeKernels
from jupyter_orca.server.link import EngineLink
from jupyter_orca.server.terminal import TerminalSocket
from jupyter_orca.server.viewer import ViewerSocket


class OrcaApp(ExtensionApp):
    name = "jupyter_orca"

    activity_interval = Float(
        20,
        min=0.01,
        help="Seconds between the reports that keep an idle culler away while agents work.",
    ).tag(config=True)

    @cached_property
    def _link(self) -> EngineLink:
        return EngineLink(Path(home_folder()), self.log)

    def initialize_settings(self) -> None:
        self._kernels = WorktreeKernels(self.serverapp, self._link)

    def initialize_handlers(self) -> None:
        self._heartbeat = PeriodicCallback(self._report_activity, 1000 * self.activity_interval)
        self.handlers = [
            (r"/orca/api/([\w.-]+)", OperationHandler, {"link": self._link}),
            (r"/orca/events", EventSocket, {"link": self._link}),
            (r"/orca/state", EventSocket, {"link": self._link, "has_documents": False}),
            (r"/orca/terminals/([A-Za-z0-9_-]+)", TerminalSocket, {"home": self._link.home}),
            (r"/orca/viewer", ViewerSocket, {"link": self._link}),
            (r"/orca/drive/api/contents(?P<path>/.*|)", DriveContents, {"link": self._link}),
            (r"/orca/drive/files(?P<path>/.*)", DriveFiles, {"link": self._link}),
            *phone.ROUTES,
        ]

    async def _start_jupyter_server_extension(self, serverapp: ServerApp) -> None:
        self._link.start()
        self._heartbeat.start()

    def current_activity(self) -> bool:
        """Keeps the server's own idle shutdown away while agents work."""
        return self._link.is_busy()

    def _report_activity(self) -> None:
        """The same for JupyterHub's culler, which looks only at these times."""
        if self.serverapp and self._link.is_busy():
            self.serverapp.web_app.settings["last_activity_times"]["orca"] = datetime.now(UTC)

    async def stop_extension(self) -> None:
        self._heartbeat.stop()
        self._kernels.stop()
        await asyncio.to_thread(self._link.stop)
