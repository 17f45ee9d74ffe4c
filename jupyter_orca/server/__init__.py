"""The Jupyter server extension: thin handlers in front of the engine."""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    from jupyter_orca.server.app import OrcaApp

    return [{"module": "jupyter_orca.server", "app": OrcaApp}]
