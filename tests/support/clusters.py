"""A real Dask cluster on loopback. Each worker is a process with a home and a folder of its own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from distributed import Client

from tests.support import wait_for


class Cluster:
    """`env` is all that its processes get, besides their HOME and `WORKER`, their name."""

    def __init__(self, folder, path, **env):
        self.folder = folder
        self.file = folder / "scheduler.json"
        self.env = {"PATH": path, "LANG": "C.UTF-8", **env}
        self.workers = {}
        self._processes = []
        options = ("--no-dashboard", "--dashboard-address=127.0.0.1:0", "--port=0")
        self.scheduler = self._start("scheduler", "scheduler", *options)
        wait_for(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        self.client = Client(scheduler_file=str(self.file), set_as_default=False)
        self.address = self.client.scheduler.address

    def add_workers(self, **options):
        """Each name has its command line's options."""
        for name, own in options.items():
            common = ("--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
            place = f"--local-directory={self.folder / name}"
            self.workers[name] = self._start(name, "worker", *common, place, *own.split())
        self.client.wait_for_workers(len(self.workers), 120)

    def kill(self, name):
        """The worker's own process alone, so that what it started is left to notice."""
        worker = self.workers.pop(name)
        worker.kill()
        worker.wait()

    def _start(self, name, role, *options):
        (home := self.folder / name).mkdir(parents=True)
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host=127.0.0.1"]
        with (home / "log").open("wb") as log:
            process = subprocess.Popen(
                [*command, f"--scheduler-file={self.file}", *options],
                cwd=home,
                env={"HOME": str(home), "WORKER": name, "TMPDIR": str(home), **self.env},
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(Exception):
            self.client.close(2)
        for process in self._processes:
            process.send_signal(signal.SIGKILL)
            process.wait()


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError), open(f"/proc/{pid}/stat") as status:
        return status.read().rpartition(")")[2].split()[0] != "Z"
    return False


def lines_of(path):
    return path.read_text().splitlines() if os.path.exists(path) else []
