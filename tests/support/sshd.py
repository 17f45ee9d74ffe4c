"""A real sshd with throwaway keys and a home of its own. Only for `*_scenarios.py`.

It has its own users, processes and mounts. It can't see the test's folder, and the test knows its
home by another path, so nothing can pass between them but through SSH.
"""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support import wait_for

HOME = "/run/far"
ADDRESS = "10.9.0.2"
START = f"""\
set -e
mount -t tmpfs tmpfs /run
mkdir {HOME} /run/keys
mount --bind "$1/home" {HOME}
mount --bind "$1" /run/keys
mount --bind "$1/passwd" /etc/passwd
mount -t tmpfs tmpfs "$2"
unshare --user --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -e -f /run/keys/sshd_config
"""
SERVER = f"""\
ListenAddress {ADDRESS}:2222
ListenAddress 127.0.0.1:2223
HostKey /run/keys/host_key
AuthorizedKeysFile /run/keys/user_key.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
"""
CLIENT = """\
Host box
  HostName {address}
  Port 2222
Host inner
  HostName 127.0.0.1
  Port 2223
  ProxyJump box
Host *
  User far
  IdentityFile {folder}/user_key
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile {folder}/known_hosts
  GlobalKnownHostsFile /dev/null
  UpdateHostKeys no
"""


def new_key(path):
    path.unlink(missing_ok=True)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text().strip()


def _ip(*words):
    subprocess.run(["/usr/bin/env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "ip", *words], check=True)


def _listens():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", 2223)) == 0


class Sshd:
    def __init__(self, folder, hidden):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "not in isolation"
        assert os.getppid() == 1, "not in isolation"
        self.folder, self.hidden = folder, hidden
        self.home, self.config, self.log = folder / "home", folder / "ssh_config", folder / "log"
        self.home.mkdir()
        self.host_key = new_key(folder / "host_key")
        new_key(folder / "user_key")
        (folder / "passwd").write_text(f"far:x:1000:1000::{HOME}:/bin/sh\n")
        (folder / "sshd_config").write_text(SERVER)
        (folder / "known_hosts").write_text(f"* {self.host_key}\n")
        self.config.write_text(CLIENT.format(address=ADDRESS, folder=folder))
        (self.home / ".gitconfig").write_text("[user]\nname = Far\nemail = far@example.invalid\n")
        (self.home / ".profile").write_text("echo Welcome to the box\n")
        self.export(PATH=os.environ["PATH"], WHERE="far", LANG="C.UTF-8")
        self.restore_link()

    def export(self, **variables):
        with (self.home / ".profile").open("a") as profile:
            profile.writelines(f"export {name}='{value}'\n" for name, value in variables.items())

    def start(self):
        spaces = ["--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                ["unshare", *spaces, "sh", "-c", START, "sh", self.folder, self.hidden],
                cwd="/",
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: _listens() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def power_off(self):
        """Every process of the host ends with it."""
        self.process.kill()
        self.process.wait()
        wait_for(lambda: not _listens())

    def cut_link(self):
        """Neither end is told: packets just find no way."""
        _ip("address", "delete", f"{ADDRESS}/32", "dev", "lo")

    def restore_link(self):
        _ip("address", "replace", f"{ADDRESS}/32", "dev", "lo")

    def worktrees(self):
        return sorted(self.home.glob(".jupyter-orca/*/home/worktrees/*/*"))

    def engine_logs(self):
        return "".join(map(Path.read_text, self.home.glob(".jupyter-orca/*/home/engine.log")))


@pytest.fixture
def sshd(repo, tmp_path, tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("far"), tmp_path).start()
    yield server
    server.power_off()
    assert "Traceback" not in server.engine_logs(), server.engine_logs()
