"""What was done, which faults there were, and what went wrong."""

import json
import math
import random
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from http.client import HTTPException

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.client.connection import call

# For anything to happen, on a machine that is busy with other things too.
PATIENCE = 180
# A fault still explains an error for this long after it has been lifted.
AFTERMATH = 5


class Problem(Exception):
    """Something was lost, is wrong, or failed without a fault to explain it."""


def ask(operation, /, **args):
    return call(OPERATIONS[operation](**args))


def expect(condition, problem):
    if not condition:
        raise Problem(problem)


def missing(folder, files):
    """Those of the files that aren't in the folder with that text."""
    return [
        name
        for name, text in files.items()
        if not (folder / name).is_file() or (folder / name).read_text() != text
    ]


class Ledger:
    def __init__(self, stage):
        self.stage = stage
        self.problems = []
        self.counts = Counter()
        self.errors = Counter()
        self.seconds = defaultdict(list)
        # The files that landings have put into the user's checkout.
        self.landed = {}
        self._faults = []
        self._began = time.monotonic()

    def say(self, text):
        print(f"{time.monotonic() - self._began:6.0f} s  {text}", flush=True)

    def report(self, problem):
        self.problems.append(str(problem))
        self.say(f"PROBLEM: {problem}")

    @contextmanager
    def fault(self, name):
        self.say(name)
        self.counts[name] += 1
        self._faults.append(entry := [name, math.inf])
        try:
            yield
        finally:
            entry[1] = time.monotonic() + AFTERMATH

    def faults_since(self, moment):
        return {name for name, end in self._faults if end > moment}

    def do(self, operation, /, unless=lambda: None, **args):
        """Repeat an operation through faults, until it succeeds or `unless` finds that it has."""
        while True:
            began = time.monotonic()
            try:
                result = self._ask(operation, args)
            except OrcaError as error:
                self.errors[operation, error.code] += 1
                explained = self.faults_since(began) and error.code not in ("internal", "timeout")
                expect(explained, f"{operation} {args}: {error.code}: {error}")
                time.sleep(0.5)
                if result := unless():
                    return result
            else:
                self.seconds[operation].append(time.monotonic() - began)
                return result

    def _ask(self, operation, args):
        """Through the socket, or through either server."""
        server = random.choice([None, *self.stage.serving])
        if not server or operation.endswith(".wait"):
            return ask(operation, **args)
        try:
            answer = json.loads(server.request("POST", f"orca/api/{operation}", {"args": args})[1])
        except (OSError, HTTPException) as error:
            raise OrcaError("unavailable", f"No answer from Jupyter: {error!r}") from error
        if not answer["ok"]:
            raise OrcaError(**answer["error"])
        return answer["result"]

    def find(self, listing, name):
        return next((entry for entry in self.do(listing) if entry["name"] == name), None)
