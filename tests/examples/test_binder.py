import json
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from tests.support import wait_for

BINDER = Path(__file__).parents[2] / "binder"


def test_start_opens_the_demo_with_the_examples_in_reach(home, tmp_path):
    shutil.copytree(BINDER, Path.home() / "binder")
    options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--IdentityProvider.token=secret"]
    with (tmp_path / "server.log").open("w") as log:
        command = [BINDER / "start", "jupyter-lab", *options]
        server = subprocess.Popen(command, cwd=Path.home(), stdout=log, stderr=log)

    def address():
        assert server.poll() is None, (tmp_path / "server.log").read_text()
        text = "".join(file.read_text() for file in Path.home().rglob("jpserver-*.json"))
        if not text.endswith("}"):
            return None
        # Jupyter writes that file before it listens.
        with suppress(URLError), urlopen((url := json.loads(text)["url"]) + "api"):
            return url
        return None

    try:
        url = wait_for(address, timeout=150)
        with urlopen(f"{url}api/contents/binder?token=secret") as answer:
            kinds = [entry["type"] for entry in json.load(answer)["content"]]
        assert kinds.count("notebook") == 4
        with urlopen(f"{url}api/contents/demo/race.ipynb?token=secret") as answer:
            assert json.load(answer)["type"] == "notebook"
    finally:
        server.terminate()
        server.wait(30)
