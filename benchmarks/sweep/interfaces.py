"""Call an operation by its name through the Python API, the command or REST, and time it."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from benchmarks.harness import CLI, Server, run
from jupyter_orca.api.declaration import command_name
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.client.public import NAMES, UNCOUNTABLE

Interface = Callable[[str, dict[str, Any]], Any]
# Milliseconds by operation. Where one is called more than once, its slowest call counts.
Times = dict[str, float]


def _objects(text: str | bytes) -> Any:
    return json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))


def python(name: str, arguments: dict[str, Any]) -> Any:
    """With the text that a cell would show."""
    group, _, verb = name.rpartition(".")
    plural = group if group in UNCOUNTABLE else f"{group.removesuffix('s')}s"
    repr(result := (getattr(NAMES[plural], verb) if group else NAMES[verb])(**arguments))
    return result


def command(name: str, arguments: dict[str, Any]) -> Any:
    flags = {argument.name: argument.flag for argument in OPERATIONS[name].arguments()}
    words = command_name(name).split()
    for argument, value in arguments.items():
        words.append(f"--{'no-' * (value is False)}{flags[argument]}")
        if not isinstance(value, bool):
            words += map(str, value if isinstance(value, list) else [value])
    return _objects(run(CLI, *words, "--json")).result


def rest(server: Server, root: Path) -> Interface:
    def post(name: str, arguments: dict[str, Any]) -> Any:
        body = json.dumps({"args": arguments, "cwd": str(Path.cwd().relative_to(root))})
        headers = {"Authorization": f"token {server.token}"}
        try:
            with urlopen(Request(f"{server.url}orca/api/{name}", body.encode(), headers)) as reply:
                return _objects(reply.read()).result
        except HTTPError as error:
            raise RuntimeError(f"{name}: {error.read().decode()}") from None

    return post


class Stopwatch:
    """`do("worktree.create", name="a")`. What only our own front ends call goes through REST."""

    def __init__(self, interface: Interface, internal: Interface) -> None:
        self.times: Times = {}
        self._interface = interface
        self._internal = internal

    def __call__(self, name: str, /, **arguments: Any) -> Any:
        interface = self._internal if OPERATIONS[name].internal else self._interface
        began = time.perf_counter()
        result = interface(name, arguments)
        self.times[name] = max((time.perf_counter() - began) * 1000, self.times.get(name, 0))
        return result

    def untimed(self, name: str, /, **arguments: Any) -> Any:
        return python(name, arguments)
