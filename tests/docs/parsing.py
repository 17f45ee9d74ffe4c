"""Examples that can't run here go through the product's own parsers."""

import ast
import configparser
import json
import re
import shlex
import tomllib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import yaml

import jupyter_orca as orca
from jupyter_orca.api.errors import ErrorCode
from jupyter_orca.api.results.worktrees import Worktree
from jupyter_orca.cli.commands import LOCAL, find
from jupyter_orca.client import session
from jupyter_orca.client.flags import Parser
from jupyter_orca.config.schema import read_config
from jupyter_orca.engine.dispatch import parse_operation
from jupyter_orca.orchestration.plans.cookbook import Found
from jupyter_orca.remote.recipes import read_result
from tests.docs.pages import ROOT

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


class Parsed(Exception):
    """The call has got as far as the engine's check of its arguments, and passed."""


def python(code, monkeypatch):
    def call(operation, **options):
        parse_operation(operation.operation, vars(operation))
        raise Parsed

    monkeypatch.setattr(session, "call", call)
    names = {"orca": orca, "client": "tcp://scheduler.invalid:8786"}
    names["race"] = type("Race", (), {"best": "tune/codex"})
    for statement in ast.parse(code).body:
        with suppress(Parsed):
            exec(ast.unparse(statement), names)


def shell(code):
    for line in code.replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        while words and re.match(r"[A-Z_]+=", words[0]):
            del words[0]
        if words:
            _command(Path(words[0]).name, *words[1:], path=words[0])


def _command(*words, path=""):
    match words:
        case ["jupyter-orca" | "orca", name, *flags] if name in LOCAL:
            assert not flags
        case ["jupyter-orca" | "orca", *words]:
            declaration, flags = find(words)
            values = Parser(declaration, "jupyter-orca").parse(flags)
            values.pop("wait", None)
            parse_operation(declaration.operation, values)
        case ["sh", "-c", inner]:
            shell(re.fullmatch(r"\$\((.*)\)", inner)[1])
        case ["claude", "mcp", "add", "orca", "--", "$(command -v jupyter-orca)", *words]:
            _command("jupyter-orca", *words)
        case ["curl", "-H", _, url, "-d", body]:
            parse_operation(url.partition("/orca/api/")[2], json.loads(body)["args"])
        case ["pip", "install", "-r", file] | ["jupyter", "lab", file]:
            assert (ROOT / file).exists()
        case ["pip", "install", requirement]:
            extras = re.fullmatch(r"(?:\.|jupyter-orca)(?:\[(.+)\])?", requirement)[1]
            assert not extras or set(extras.split(",")) <= EXTRAS.keys()
        case ["sudo", "apt", "install", *packages]:
            tested = re.findall(r"[\w-]+", (ROOT / "scripts/test").read_text())
            assert set(packages) <= set(tested)
        case ["python", "-m", "venv", _]:
            pass
        case ["python", "-m", module, *_]:
            assert find_spec(module)
        case ["pytest", tests, *_]:
            assert (ROOT / tests).exists()
        case ["python", script, *_]:
            assert (ROOT / script).is_file()
        case _:
            assert path.startswith("scripts/"), f"Nothing here knows how to check {words}"
            assert (ROOT / path).is_file()


def yaml_file(code, folder):
    (path := folder / "example.yaml").write_text(code)
    if "tasks" in yaml.safe_load(code):
        Found("example", "user", path).read()
    else:
        assert read_config(path)[1] == [], "These keys have no effect"


def json_text(code, folder):
    if code.startswith('{"connection"'):
        read_result(code, folder / "known_hosts", str(folder))
        return
    for answer in map(json.loads, code.splitlines()):
        if answer["ok"]:
            assert answer["result"].keys() <= Worktree.__annotations__.keys()
        else:
            assert answer["error"]["code"] in get_args(ErrorCode)


def service_unit(code):
    unit = configparser.RawConfigParser()
    unit.read_string(code)
    shell(unit["Service"]["ExecStart"])
