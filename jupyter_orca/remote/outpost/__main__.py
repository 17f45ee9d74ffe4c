"""What a connection runs on the host: start the engine, name its sockets, and stay.

python -m jupyter_orca.remote.outpost FOLDER EDITION PYTHON
"""

import json
import os
import select
import socket
import sys

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, SUBSCRIBE, engine_socket
from jupyter_orca.api.operations.hosts import GREETING, OUTDATED, GreetOutpost
from jupyter_orca.client.connection import call


def main(folder: str, edition: str, python: str) -> None:
    with open(os.path.join(folder, "edition")) as installed:
        if installed.read() != edition:
            sys.exit(OUTDATED)
    home = os.environ["JUPYTER_ORCA_HOME"] = os.path.realpath(os.path.join(folder, "home"))
    terminals = call(GreetOutpost(), python=python)["text"]
    path = engine_socket(home) or ""
    with socket.socket(socket.AF_UNIX) as engine, socket.socket(socket.AF_UNIX) as host:
        host.connect(terminals)
        # A subscriber keeps the engine from leaving, and learns at once if it does.
        engine.connect(path)
        request = {"protocol": PROTOCOL, "operation": SUBSCRIBE, "args": {}, "caller": {"cwd": "/"}}
        engine.sendall(json.dumps(request).encode() + b"\n")
        greeting = {"engine": path, "terminals": terminals, "home": home}
        print(f"\n{GREETING}{json.dumps(greeting)}", flush=True)
        while sys.stdin not in (ready := select.select([sys.stdin, engine, host], [], [])[0]):
            if not all(one.recv(1 << 16) for one in (engine, host) if one in ready):
                sys.exit("Its engine or terminal host has ended.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (OrcaError, OSError) as error:
        sys.exit(str(error))
