"""A real JupyterLab on loopback, under a base URL that needs escaping."""

import json
import os
import secrets
import socket
import subprocess
import urllib.error
import urllib.request

from tests.support import forks, wait_for

BASE_URL = "/user/a%40b/"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

# A browser's cache goes by the address, so each worker keeps to one. It lies beneath the ports
# that worktrees are given, and those that the system hands out.
USUAL_PORT = 10_100 + os.getpid() % 9_900


def free_port(preferred=0):
    try:
        with socket.create_server(("127.0.0.1", preferred)) as probe:
            return probe.getsockname()[1]
    except OSError:
        return free_port()


class Jupyter:
    """Inherits this process's environment. After `kill` or `stop`, `start` reuses the address."""

    def __init__(self, root, log, *options, port=0):
        self.root, self.log, self.options = root, log, options
        self.token = secrets.token_hex(16)
        self.port = free_port(port)
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + BASE_URL
        self.ws_url = self.url.replace("http", "ws", 1)
        self.process = None

    def start(self):
        words = [
            *("jupyterlab", "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", f"--port={self.port}", "--ServerApp.port_retries=0"),
            f"--ServerApp.base_url={BASE_URL}",
            f"--ServerApp.root_dir={self.root}",
            "--LabApp.news_url=",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            "--LabApp.expose_app_in_browser=True",
            # It would run npm several times in search of language servers.
            "--LanguageServerManager.autodetect=False",
            # Each page would have it run Node, to learn that JupyterLab needs no rebuild.
            "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
            *self.options,
        ]
        env = os.environ | {"JUPYTER_TOKEN": self.token}
        with self.log.open("a") as log:
            self.process = forks.start(words, cwd=self.root, env=env, stdout=log, stderr=log)
        try:
            wait_for(self._is_up)
        except BaseException:
            self.kill()
            raise
        return self

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.request("GET", "api/status")[0] in (200, 403)
        except OSError:
            return False

    def request(self, method, path, body=None, headers=None):
        """The status and the body's bytes. `headers` replace the token's."""
        headers = {"Authorization": f"token {self.token}"} if headers is None else headers
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            with DIRECT.open(request, timeout=120) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    def call(self, operation, **args):
        """The result of an operation through the REST route."""
        answer = json.loads(self.request("POST", f"orca/api/{operation}", {"args": args})[1])
        assert answer.get("ok"), answer
        return answer["result"]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
