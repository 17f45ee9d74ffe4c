"""Imports some modules once, and runs each requested `python -m MODULE` in a fork of itself.

python -m tests.support.fork_server LISTENING_DESCRIPTOR MODULE...

It ends when its standard input does. tests/support/forks.py is the other side.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import select
import socket
import sys
import tempfile
import threading
import time
import warnings
from contextlib import suppress

from tests.support import forks


def next_caller(listener):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    if sys.stdin in select.select([listener, sys.stdin], [], [])[0]:
        os._exit(0)
    return listener.accept()[0]


def serve(listener, modules):
    """Returns only in a fork, with its caller's connection."""
    caller = next_caller(listener)
    # Not before the first call, since most runs of a single test need only some servers.
    gc.disable()
    for module in modules:
        importlib.import_module(module)
    if agents := sys.modules.get("jupyter_orca.agents.presets"):
        agents.presets()
    gc.freeze()
    gc.enable()
    while os.fork():
        caller.close()
        caller = next_caller(listener)
    listener.close()
    return caller


def become(caller):
    """Returns only in the program. Its parent stays to report its id and its exit code."""
    _, streams, _, _ = socket.recv_fds(caller, 1, 3)
    with caller.makefile("rb") as lines:
        request = json.loads(lines.readline())
    pid = os.fork()
    for number, stream in enumerate(streams):
        if not pid:
            os.dup2(stream, number)
        os.close(stream)
    if pid:
        with suppress(ConnectionError):
            caller.sendall(b"%d\n" % pid)
            caller.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    caller.close()
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    return request


def refresh():
    """Forget what was read from the server's own variables."""
    time.tzset()
    tempfile.tempdir = None
    if commands := sys.modules.get("jupyterlab.commands"):
        # As without Node. Each server would run yarn to find a registry that it never uses.
        commands._yarn_config = lambda _: {"yarn config": {}}
    for name in ("jupyterlab.labapp", "send2trash.plat_other"):  # they note HOME as they load
        if name in sys.modules:
            importlib.reload(sys.modules[name])


def run(module):
    """End as Python would, but without freeing each object: that copies every shared page."""
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if stop.code:
            raise
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__":
    request = become(serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:]))
    refresh()
    forks.install(request["servers"], setattr)
    module, *sys.argv[1:] = request["words"]
    warnings.filterwarnings("ignore", ".* found in sys.modules", RuntimeWarning)
    run(module)
