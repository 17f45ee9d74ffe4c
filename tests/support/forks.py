"""Starts engines, terminal hosts and Jupyter servers by forking, which spares them their imports.

Each is still a new process that runs the real module, with its caller's variables and folder.
A command that a test runs, such as the CLI, starts them in the ordinary way.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
ENGINE = ["jupyter_orca.engine.holder", "git.cmd"]
JUPYTER = ["jupyterlab.labapp", "jupyter_orca.server.app", "jupyter_server_terminals"]
# Each server has what its programs import, and no more.
PRELOADED = {
    "engine": ENGINE,
    "host": ["jupyter_orca.terminals.daemon"],
    "jupyter": [*JUPYTER, *ENGINE],
}
DAEMONS = {"jupyter_orca.engine": "engine", "jupyter_orca.terminals": "host"}
PROGRAMS = DAEMONS | {"jupyterlab": "jupyter", "tests.engine.mortal_engine": "engine"}
LOCALE = "C.UTF-8"

_servers = {}
_ordinary_run = subprocess.run


@contextmanager
def serving(path):
    """The address of each server. `path` is their PATH, on which GitPython looks for git."""
    with ExitStack() as stack:
        # A socket's path must be short.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="forks-", dir="/tmp"))
        addresses = {name: f"{folder}/{name}" for name in PRELOADED}
        for name, address in addresses.items():
            with socket.create_server(address, family=socket.AF_UNIX) as listener:
                words = ["tests.support.fork_server", str(listener.fileno()), *PRELOADED[name]]
                server = subprocess.Popen(
                    [sys.executable, "-m", *words],
                    cwd=CHECKOUT,
                    env={"PATH": path, "LANG": LOCALE, "HOME": folder},
                    stdin=subprocess.PIPE,
                    pass_fds=[listener.fileno()],
                    start_new_session=True,
                )
            stack.enter_context(server)
        yield addresses


def install(servers, assign):
    """Have this process fork from these servers. `assign` is `setattr`, or a monkeypatch's."""
    assign(sys.modules[__name__], "_servers", servers)
    assign(subprocess, "run", _run)


def start(words, *, env=None, cwd=None, stdout, stderr):
    """`python -m WORDS` without input, as a Popen or as something that is used like one."""
    env = dict(os.environ if env is None else env)
    if _can_fork(words[0], env):
        return Fork(words, env, cwd, stdout, stderr)
    streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
    return subprocess.Popen([sys.executable, "-m", *words], env=env, cwd=cwd, **streams)


def _can_fork(module, env):
    # An interpreter reads these only as it starts.
    early = (name.startswith(("PYTHON", "LC_", "LD_")) and "KEYRING" not in name for name in env)
    return PROGRAMS.get(module) in _servers and env.get("LANG", LOCALE) == LOCALE and not any(early)


def _run(command, *args, **options):
    """`subprocess.run`, by which the product starts a daemon and reads its complaints."""
    ours = isinstance(command, list) and command[:2] == [sys.executable, "-P"] and "-m" in command
    words = command[command.index("-m") + 1 :] if ours else [None]
    env = dict(os.environ if options.get("env") is None else options["env"])
    if words[0] not in DAEMONS or "--foreground" in words or not _can_fork(words[0], env):
        return _ordinary_run(command, *args, **options)
    reader, writer = os.pipe()
    with open(reader, errors="replace") as complaints:
        with open(writer, "w") as stderr, open(os.devnull, "w") as stdout:
            process = Fork(words, env, options.get("cwd"), stdout, stderr)
        text = complaints.read()
    return subprocess.CompletedProcess(command, process.wait(), "", text)


class Fork:
    def __init__(self, words, env, cwd, stdout, stderr):
        self.args, self.returncode = list(map(str, words)), None
        request = {"words": self.args, "env": env, "cwd": str(cwd or "/"), "servers": _servers}
        with socket.socket(socket.AF_UNIX) as server, open(os.devnull) as stdin:
            server.connect(_servers[PROGRAMS[words[0]]])
            socket.send_fds(server, [b"."], [each.fileno() for each in (stdin, stdout, stderr)])
            server.sendall(json.dumps(request).encode() + b"\n")
            # Unbuffered, so that `select` sees the second line.
            self._reports = server.makefile("rb", buffering=0)
        self.pid = int(self._reports.readline())

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._reports], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._reports:
                self.returncode = int(self._reports.readline())
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
