"""A disk of our own with a repository, a home and scripted agents, and two Jupyter servers."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from tests.support import commit, git, shell_agents, write
from tests.support.jupyter import Jupyter
from tests.support.runs import WORKER

DISK_BYTES = 4 << 30
PROGRAMS = ("sh", "git", "sleep", "cat", "mv", "mkdir", "head", "grep", "mount", "env", "cp")
GIT_CONFIG = "[user]\nname = Load\nemail = load@example.invalid\n[init]\ndefaultBranch = main\n"
# What the user has in their checkout all along: staged, edited and untracked.
UNCOMMITTED = {"staged.txt": "staged\n", "src/0.py": "edited\n", "untracked.txt": "untracked\n"}
STATUS = " M src/0.py\nA  staged.txt\n?? untracked.txt"
# Each prompt is a token and a number of seconds. $LOAD/done is the agents' side of the ledger.
STEADY = r"""
say() { printf '\033]7501;state=%s\007' "$1"; }
say idle
while read -r token left; do
  [ "$token" ] || { echo stray-enter >> "$LOAD/done"; continue; }
  say working
  while [ "$left" -gt 0 ] && [ ! -e "$LOAD/finish" ]; do
    echo "$token has $left s to go"; sleep $((left < 10 ? left : 10)); left=$((left - 10))
  done
  until echo "$token" > "$TMPDIR/$token" && mv "$TMPDIR/$token" notes; do sleep 1; done
  echo "$token" >> "$LOAD/done"; say done
done
"""
CONFIG = {
    "agents": [{"name": "steady", "command": ["sh", "-c", STEADY]}],
    "fleet": {"max_agents": 1000, "restarts": 20},
}
LANE = 'set -- $1; until echo {error} > "notes/$1"; do sleep 1; done'
ERRORS = {"good": 3, "fair": 5, "poor": 7}


class Stage:
    def __init__(self, folder):
        self.folder, self.disk = folder, folder / "disk"
        self.repo, self.home = self.disk / "repo", self.disk / "orca"
        self.disk.mkdir()
        self._mount("-t", "tmpfs", "-o", f"size={DISK_BYTES}", "load")
        self._clear_environment()
        self.start = self._make_repository()
        write(folder, {"done": ""})
        write(self.home, {"config.yaml": yaml.safe_dump(CONFIG)})
        lanes = {name: LANE.format(error=error) for name, error in ERRORS.items()}
        shell_agents(self.home, worker=WORKER, **lanes)
        self.servers = [Jupyter(self.repo, folder / f"jupyter{n}.log") for n in range(2)]
        self.serving = []

    def _mount(self, *options):
        subprocess.run(["mount", *options, self.disk], check=True)

    def _clear_environment(self):
        write(self.folder, {"user/.gitconfig": GIT_CONFIG})
        for folder in (self.folder / "bin", self.disk / "tmp"):
            folder.mkdir()
        for program in PROGRAMS:
            (self.folder / "bin" / program).symlink_to(shutil.which(program))
        os.environ.clear()
        os.environ.update(
            HOME=str(self.folder / "user"),
            JUPYTER_ORCA_HOME=str(self.home),
            TMPDIR=str(self.disk / "tmp"),
            PATH=f"{Path(sys.executable).parent}:{self.folder}/bin",
            LANG="C.UTF-8",
            SHELL="/bin/sh",
            LOAD=str(self.folder),
        )

    def _make_repository(self):
        self.repo.mkdir()
        os.chdir(self.repo)
        git(self.repo, "init", "-q")
        files = {f"src/{number}.py": f"VALUE = {number}\n" * 50 for number in range(40)}
        start = commit(self.repo, files | {".gitignore": "*.bin\n", "notes/README": "Notes\n"})
        write(self.repo, UNCOMMITTED)
        git(self.repo, "add", "staged.txt")
        return start

    def start_servers(self):
        for server in self.servers:
            if server not in self.serving:
                self.serving.append(server.start())

    def save(self, path, text):
        """Write a file whole or not at all, as an editor does. False on a full disk."""
        draft = self.disk / "tmp" / f"draft-{path.name}"
        try:
            draft.write_text(text)
            draft.replace(path)
        except OSError:
            return False
        return True

    def done_tokens(self):
        return (self.folder / "done").read_text().split()

    def shrink_disk(self):
        """So that filling it takes little memory."""
        self._mount("-o", f"remount,size={shutil.disk_usage(self.disk).used + (32 << 20)}")

    def fill_disk(self):
        with suppress(OSError), (self.disk / "ballast").open("ab", 0) as ballast:
            while True:
                ballast.write(bytes(1 << 16))

    def free_disk(self):
        self._mount("-o", f"remount,size={DISK_BYTES}")
        (self.disk / "ballast").unlink()
