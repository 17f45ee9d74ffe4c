"""Runs one command. Start-up time matters: what only some commands need is imported late."""

import io
import json
import os
import sys
from typing import Any, TextIO

from jupyter_orca import __version__
from jupyter_orca.api.declaration import Operation, command_name
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.system import Approve
from jupyter_orca.api.results.common import Outcome
from jupyter_orca.api.results.landings import Landing
from jupyter_orca.api.results.system import Approval, Finding
from jupyter_orca.cli.commands import LOCAL, PROGRAM, find, overview
from jupyter_orca.client.connection import call
from jupyter_orca.client.flags import TEXT_FLAGS, WAITS, Parser
from jupyter_orca.client.nesting import refuse_inside_lane
from jupyter_orca.client.text import render
from jupyter_orca.widgets.labels import harmless

INTERRUPTED = 130
BROKEN_PIPE = 141


def main(argv: list[str] | None = None) -> int:
    words, as_json = _without_json(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run(words, as_json)
    except OrcaError as error:
        _report(error, as_json)
        return 1
    except KeyboardInterrupt:
        _report(OrcaError("interrupted", "Interrupted. Whatever was started goes on."), as_json)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has enough. Python would flush again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except Exception as error:
        if as_json:
            _report(OrcaError("internal", f"{type(error).__name__}: {error}"), as_json)
        raise


def _without_json(argv: list[str]) -> tuple[list[str], bool]:
    words, is_text = [], False
    for word in argv:
        if is_text or word != "--json":
            words.append(word)
        is_text = not is_text and word in TEXT_FLAGS
    return words, len(words) < len(argv)


def _run(words: list[str], as_json: bool) -> int:
    if as_json and not words:
        raise OrcaError("invalid_argument", f"A command is needed. See `{PROGRAM} --help`.")
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    if listing := overview(words):
        print(listing)
        return 0
    if words[0] == "--version":
        print(_envelope({"version": __version__}) if as_json else __version__)
        return 0
    if words[0] == "demo":
        from jupyter_orca.demo.launch import run

        return run([*words[1:], "--json"] if as_json else words[1:])
    if words[0] in LOCAL:
        from jupyter_orca.cli.local import run_local

        return run_local(words[0], words[1:])

    declaration, flags = find(words)
    parser = Parser(declaration, f"{PROGRAM} {command_name(declaration.operation)}")
    parser.epilog = "With --json, the result or the error is printed as one JSON object."
    values = parser.parse(flags)
    wait = declaration.operation in WAITS and values.pop("wait", False)
    operation = declaration(**values)
    refuse_inside_lane(operation)

    progress = None if as_json else _say
    result = call(operation, progress=progress)
    if wait:
        from jupyter_orca.api.table import OPERATIONS

        if not as_json:
            _show(operation, result, sys.stderr)
            _say("Waiting. Ctrl-C stops the wait and leaves it running.\n")
        result = call(OPERATIONS[WAITS[operation.operation]](result["id"]), progress=progress)
    if as_json:
        print(_envelope(result))
        return 0
    if isinstance(operation, Approve):
        return _approve(operation, result)
    _show(operation, result, sys.stdout)
    if operation.operation in ("race.start", "race.wait"):
        from jupyter_orca.client.race_text import next_steps

        for step in next_steps(result):
            _say(step)
    if operation.operation == "worktree.wait" or (wait and operation.operation == "worktree.retry"):
        return int("failed" in (result["state"], result["setup"]))
    return int(_tells_of_failure(operation.result_type(), result))


def _tells_of_failure(result_type: Any, result: Any) -> bool:
    if result_type == list[Finding]:
        return any(finding["level"] == "error" for finding in result)
    if result_type == list[Outcome]:
        return not all(outcome["ok"] for outcome in result)
    return result_type is Landing and bool(result["conflicts"])


def _approve(operation: Approve, approvals: list[Approval]) -> int:
    if not approvals:
        print("Nothing in this repository needs approval.")
        return 0
    _show(operation, approvals, sys.stdout)
    digests = [approval["digest"] for approval in approvals if not approval["approved"]]
    if not digests:
        return 0
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        _say("Nothing was approved. Run this in a terminal to be asked, or add --yes.")
        return 0
    print("\nLet this run with your rights? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print("Nothing was approved.")
        return 1
    # By digest, so that a text which changed while the user was reading stays unapproved.
    after = call(Approve(digests=digests, repo=operation.repo))
    if not all(approval["approved"] for approval in after):
        raise OrcaError("stale", f"It changed while you were reading. Run `{PROGRAM} approve`.")
    print("Approved.")
    return 0


def _show(operation: Operation[Any], result: Any, stream: TextIO) -> None:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if text := render(operation.result_type(), result, colour):
        print(text, file=stream)


def _envelope(result: Any) -> str:
    return json.dumps({"ok": True, "result": result})


def _say(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def _report(error: OrcaError, as_json: bool) -> None:
    if as_json:
        print(json.dumps(error.envelope()))
    else:
        _say(f"{PROGRAM}: {error.message}")
