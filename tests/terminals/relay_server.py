"""`python -m tests.terminals.relay_server HOME`: a Jupyter server with the relay and no engine."""

import sys
from pathlib import Path

from jupyter_server.serverapp import ServerApp

from jupyter_orca.server.terminal import TerminalSocket

TOKEN = "relay-token"

if __name__ == "__main__":
    app = ServerApp.instance()
    options = ["--port=0", "--ip=127.0.0.1", "--allow-root", f"--IdentityProvider.token={TOKEN}"]
    app.initialize([*options, "--ServerApp.terminals_enabled=True"], find_extensions=False)
    route = (r"/orca/terminals/([A-Za-z0-9_-]+)", TerminalSocket, {"home": Path(sys.argv[1])})
    app.web_app.add_handlers(".*", [route])
    app.io_loop.add_callback(lambda: print(app.port, flush=True))
    app.start()
