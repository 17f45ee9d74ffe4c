"""One connection to a host, over which its engine's and terminal host's sockets are forwarded."""

import json
import shutil
import socket
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, Request
from jupyter_orca.api.operations.hosts import GREETING, OUTDATED, AskOutpost
from jupyter_orca.remote.ssh.command import (
    CHANGED_KEY,
    no_ssh,
    ssh_command,
    ssh_failure,
    ssh_variables,
)
from jupyter_orca.remote.ssh.install import edition
from jupyter_orca.store.hosts import HostRecord

GREETING_SECONDS = 120
ANSWER_LIMIT = 512 << 20
NOT_INSTALLED = (OUTDATED, 126, 127)


class NotInstalled(OrcaError):
    def __init__(self, host: str) -> None:
        super().__init__("version_mismatch", f"{host} lacks this version of jupyter-orca.")


class Link:
    """`ssh` ends when our end of its input closes, so it never outlives the engine for long."""

    def __init__(self, host: HostRecord, env: Mapping[str, str]) -> None:
        self._host = host
        self._env = ssh_variables(env)
        self._ports: dict[tuple[str, int], int] = {}
        self._guard = threading.Lock()
        # Not in the home: a socket's path must be short, and on a local disk.
        self._folder = folder = Path(tempfile.mkdtemp(prefix="orca-ssh-", dir="/tmp"))
        self.terminals = folder / "terminals"
        self._complaint = ""
        words = [f"{host.folder}/venv/bin/python", "-P", "-m", "jupyter_orca.remote.outpost"]
        words += [host.folder, edition(), host.python or "python3"]
        try:
            with (folder / "errors").open("wb") as errors:
                self._ssh = subprocess.Popen(
                    ssh_command(host.target, words, "-M", "-S", str(folder / "control")),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=self._env,
                    start_new_session=True,
                )
        except FileNotFoundError:
            shutil.rmtree(folder)
            raise no_ssh() from None
        try:
            greeting = self._greeting()
            self.home: str = greeting["home"]
            for name in ("engine", "terminals"):
                self._control("forward", f"{folder / name}:{greeting[name]}")
        except BaseException:
            self.close()
            raise

    @property
    def is_open(self) -> bool:
        return self._ssh.poll() is None

    def failure(self) -> OrcaError:
        with suppress(FileNotFoundError):
            self._complaint = (self._folder / "errors").read_text(errors="replace")[-4000:]
        return ssh_failure(self._host.target, self._complaint)

    def ask(self, method: str, values: list[Any]) -> Any:
        args = {"method": method, "values": values}
        request = Request(
            protocol=PROTOCOL, operation=AskOutpost.operation, args=args, caller={"cwd": "/"}
        )
        answer: dict[str, Any] = {}
        with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self._folder / "engine"))
            connection.sendall(json.dumps(request).encode() + b"\n")
            with connection.makefile("rb") as lines:
                answer = json.loads(lines.readline(ANSWER_LIMIT))
        if answer.get("ok"):
            return answer["result"]
        if error := answer.get("error"):
            raise OrcaError(error["code"], f"On {self._host.name}: {error['message']}")
        failure = self.failure()
        self.close()
        raise OrcaError("unreachable", failure.message)

    def forward_port(self, address: str, port: int) -> int:
        """Gives a port of this machine's loopback address: the same one, if that is free."""
        with self._guard:
            if (address, port) not in self._ports:
                with socket.socket() as probe:
                    try:
                        probe.bind(("127.0.0.1", port))
                    except OSError:
                        probe.bind(("127.0.0.1", 0))
                    own = probe.getsockname()[1]
                self._control("forward", f"127.0.0.1:{own}:[{address}]:{port}")
                self._ports[address, port] = own
            return self._ports[address, port]

    def close(self) -> None:
        self._ssh.terminate()
        self._ssh.wait()
        self.failure()
        for stream in filter(None, (self._ssh.stdin, self._ssh.stdout)):
            stream.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _greeting(self) -> dict[str, str]:
        assert self._ssh.stdout
        patience = threading.Timer(GREETING_SECONDS, self._ssh.terminate)
        patience.daemon = True
        patience.start()
        # A login shell may print anything first.
        line = next((one for one in self._ssh.stdout if one.startswith(GREETING.encode())), None)
        code = None if line else self._ssh.wait()
        patience.cancel()
        failure = self.failure()
        if CHANGED_KEY in self._complaint:
            raise failure
        if not line:
            lacking = code in NOT_INSTALLED or "No module named" in self._complaint
            raise NotInstalled(self._host.name) if lacking else failure
        greeting: dict[str, str] = json.loads(line[len(GREETING) :])
        return greeting

    def _control(self, verb: str, forwarding: str) -> None:
        control = ["ssh", "-F", "/dev/null", "-S", str(self._folder / "control"), "-O", verb]
        done = subprocess.run(
            [*control, "-L", forwarding, "host"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env=self._env,
        )
        if done.returncode:
            raise ssh_failure(self._host.target, done.stderr)
