"""Requests to Linear, Jira and Bitbucket, and the tokens for them."""

import base64
import os
import re
import ssl
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.trackers import TOKEN_VARIABLES
from jupyter_orca.integrations.services.api import Unanswered
from jupyter_orca.integrations.services.replies import Reply

KEYRING_SERVICE = "jupyter-orca"
# Time for the user to unlock it.
KEYRING_PATIENCE = 30
# Only logs grow past this, and their end is what counts.
KEPT_BYTES = 32 * 2**20


@lru_cache(maxsize=8)
def _client(proxy: str | None, certificates: str | None) -> httpx.Client:
    """One serves all three services, and all callers who reach the network the same way."""
    return httpx.Client(
        proxy=proxy,
        verify=ssl.create_default_context(cafile=certificates) if certificates else True,
        trust_env=False,
        # A session cookie would outlive the token that earned it.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )


class Token:
    """From the caller's variables, or else from the system keyring."""

    def __init__(self, service: str, env: Mapping[str, str]) -> None:
        self._service, self._env = service, env
        self._variable = TOKEN_VARIABLES[service]
        self.advice = (
            f"Put a valid token in {self._variable}, or store it with "
            f"`keyring set {KEYRING_SERVICE} {service}`."
        )

    @cached_property
    def value(self) -> str:
        if given := self._env.get(self._variable, "").strip():
            return given
        # A process of its own has the caller's desktop session, and can be given up on.
        command = [sys.executable, "-m", "keyring", "get", KEYRING_SERVICE, self._service]
        with suppress(subprocess.TimeoutExpired):
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd="/",
                env=self._env,
                timeout=KEYRING_PATIENCE,
                start_new_session=True,
            )
            return "" if done.returncode else os.fsdecode(done.stdout).strip()
        return ""


class Web:
    def __init__(
        self, root: str, token: Token, user: str | None, env: Mapping[str, str], timeout: float
    ) -> None:
        self._root, self._token, self._user = root, token, user
        self._env, self._timeout = env, timeout
        self.login, self.whoami = token.advice, ""

    def redact(self, text: str) -> str:
        return text.replace(self._authorization().split()[-1], "[token]").replace(
            self._token.value, "[token]"
        )

    def _authorization(self) -> str:
        token = self._token.value
        if not re.fullmatch(r"[!-~]+", token):
            problem = "has a space or an odd character in it" if token else "is missing"
            raise OrcaError("unauthorized", f"The token for {self._root} {problem}. {self.login}")
        if self._user:
            return f"Basic {base64.b64encode(f'{self._user}:{token}'.encode()).decode()}"
        # Linear's personal keys go bare.
        return token if token.startswith("lin_api_") else f"Bearer {token}"

    def _variable(self, *names: str) -> str | None:
        spellings = (each for name in names for each in (name, name.upper()))
        return next(filter(None, map(self._env.get, spellings)), None)

    def _connect(self, url: httpx.URL) -> httpx.Client:
        proxy = self._variable(f"{url.scheme}_proxy", "all_proxy")
        if proxy_bypass_environment(url.netloc.decode(), {"no": self._variable("no_proxy") or ""}):
            proxy = None
        try:
            return _client(
                proxy and (proxy if "://" in proxy else f"http://{proxy}"),
                self._variable("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            # The error itself could show a proxy's password.
            raise Unanswered("HTTPS_PROXY or SSL_CERT_FILE can't be used", sent=False) from None

    def send(self, method: str, path: str, body: object) -> Reply:
        headers = {"Authorization": self._authorization(), "Accept": "application/json, */*"}
        deadline, content = time.monotonic() + self._timeout, bytearray()
        try:
            url = httpx.URL(f"{self._root}/{path}")
            client = self._connect(url)
            request = client.build_request(
                method, url, json=body, headers=headers, timeout=self._timeout
            )
            # httpx leaves the token behind when a redirect leads to another host.
            response = client.send(request, stream=True, follow_redirects=method == "GET")
            with closing(response):
                for chunk in response.iter_bytes():
                    content += chunk
                    del content[:-KEPT_BYTES]
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.ProxyError,
            httpx.InvalidURL,
        ) as error:
            raise Unanswered(str(error) or "no connection", sent=False) from None
        except httpx.TimeoutException:
            raise Unanswered(f"no answer in {self._timeout:g} s", timed_out=True) from None
        except httpx.HTTPError as error:
            raise Unanswered(str(error) or "the connection broke") from None
        return Reply(response.status_code, dict(response.headers), bytes(content))
