"""Requests through the user's own `gh` or `glab`, which hold the logins."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from typing import Literal

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.trackers import SERVICE_TOKENS, redacted
from jupyter_orca.integrations.services.api import Unanswered
from jupyter_orca.integrations.services.replies import Reply

QUIET = {
    "NO_COLOR": "1",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_TELEMETRY": "false",
    "GLAB_CHECK_UPDATE": "false",
    "GLAB_SEND_TELEMETRY": "false",
}
# These would colour the answer, or print requests with their headers.
NOISY = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "DEBUG", "GH_DEBUG", "GLAB_DEBUG", "GLAB_DEBUG_HTTP")
HOMES = {"gh": "https://cli.github.com", "glab": "https://gitlab.com/gitlab-org/cli"}
NEVER_SENT = re.compile(r"dial tcp|proxyconnect|error connecting to|x509:|TLS handshake")
NO_LOGIN = re.compile(r"gh auth login|GH_(ENTERPRISE_)?TOKEN|Unauthenticated|oauth2:")
# Newer versions of gh won't print a coloured log without it, and older ones don't know it.
ESCAPES = "--allow-escape-sequences"


class Program:
    def __init__(
        self, name: Literal["gh", "glab"], host: str, env: Mapping[str, str], timeout: float
    ) -> None:
        self._name, self._host, self._timeout = name, host, timeout
        self._env = {key: value for key, value in env.items() if key not in NOISY} | QUIET
        self.login = f"Run `{name} auth login --hostname {host}` in a terminal."
        self.whoami = f" (`{name} auth status`)"
        if given := next((key for key in SERVICE_TOKENS if env.get(key)), None):
            self.login = f"Renew the token in {given}, or unset it and log in. {self.login}"

    def redact(self, text: str) -> str:
        return redacted(text, self._env)

    def send(self, method: str, path: str, body: object) -> Reply:
        options = ["--include", "--method", method]
        # Neither takes a port here, so both are also given the host as a variable.
        options += [] if ":" in self._host else ["--hostname", self._host]
        if body is not None:
            options += ["--header", "Content-Type: application/json", "--input", "-"]
        if self._name == "gh" and path.endswith("/logs"):
            done = self._run([*options, ESCAPES, path], body)
            if b"unknown flag" not in done.stderr:
                return self._reply(done)
        return self._reply(self._run([*options, path], body))

    def _run(self, arguments: list[str], body: object) -> subprocess.CompletedProcess[bytes]:
        program = shutil.which(self._name, path=self._env.get("PATH", os.defpath))
        if not program:
            raise OrcaError(
                "unavailable",
                f"`{self._name}` is needed for {self._host}, and is not on your PATH. Install it "
                f"(`conda install -c conda-forge {self._name}`, or see {HOMES[self._name]}). "
                f"{self.login}",
            )
        try:
            return subprocess.run(
                [os.path.abspath(program), "api", *arguments],
                input=b"" if body is None else json.dumps(body).encode(),
                capture_output=True,
                # Outside any repository, whose remotes and settings could name another host.
                cwd="/",
                env=self._env,
                timeout=self._timeout,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise Unanswered(f"no answer in {self._timeout:g} s", timed_out=True) from None
        except OSError as error:
            raise OrcaError(
                "unavailable", f"{program} won't start: {error}. Reinstall it."
            ) from None

    def _reply(self, done: subprocess.CompletedProcess[bytes]) -> Reply:
        complaint = done.stderr.decode(errors="replace")
        head, *rest = re.split(rb"\r?\n\r?\n", done.stdout, maxsplit=1)
        first, *lines = head.decode(errors="replace").splitlines() or [""]
        if not (found := re.match(r"HTTP/\S+ (\d{3})", first)):
            if NO_LOGIN.search(complaint):
                raise OrcaError(
                    "unauthorized", f"`{self._name}` is not logged in to {self._host}. {self.login}"
                )
            raise Unanswered(complaint, sent=not NEVER_SENT.search(complaint))
        fields = (line.partition(":") for line in lines)
        headers = {name.lower(): value.strip() for name, _, value in fields}
        reply = Reply(int(found[1]), headers, b"".join(rest))
        # GraphQL's errors fail the program too, but come whole.
        if done.returncode and reply.status < 300 and reply.data is None:
            raise Unanswered(complaint)
        return reply
