"""Runs small programs in a real host."""

import os
import sys
import textwrap
import time

import psutil

from jupyter_orca.terminals.client import HostClient
from jupyter_orca.terminals.events import Exited

ENV = {"PATH": os.environ["PATH"]}
RAW_PRELUDE = """
import os, signal, sys, time, tty
tty.setraw(0)
def say(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
def read_until(end):
    data = bytearray()
    while not data.endswith(end):
        data += os.read(0, 65536)
    return bytes(data)
"""


def wait_for(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Host(HostClient):
    def __init__(self, home, cwd):
        super().__init__(home)
        self.home = home
        self.cwd = cwd

    def shell(self, terminal, script):
        self.spawn(terminal, ["sh", "-c", script], self.cwd, ENV)

    def python(self, terminal, source):
        """Run in raw mode, with `say` and `read_until`."""
        argv = [sys.executable, "-c", RAW_PRELUDE + textwrap.dedent(source)]
        self.spawn(terminal, argv, self.cwd, ENV)

    def all_events(self, terminal, kind=object):
        return [event for event in self.events(terminal, 0)[0] if isinstance(event, kind)]

    def wait_for_exit(self, terminal):
        return wait_for(lambda: self.all_events(terminal, Exited))[0].code

    def wait_for_text(self, terminal, text):
        wait_for(lambda: text in self.text(terminal))

    def pid_in(self, name):
        """The pid that a program writes to this file."""
        file = self.cwd / name
        return int(wait_for(lambda: file.exists() and file.read_text().strip()))
