"""An operation's arguments as command-line flags, for the CLI and for `%%race`."""

import argparse
import sys
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, Literal, NoReturn, get_args, get_origin

from jupyter_orca.api.declaration import Argument, Operation
from jupyter_orca.api.errors import OrcaError

# Whatever follows one of these is its value, even if it is spelled like a flag.
TEXT_FLAGS = ("--prompt", "--text", "--spec", "--body", "--objective")
# Operations that take `--wait`, and the operation that waits on their result's id.
WAITS = {
    "agent.resume": "agent.wait",
    "agent.run": "agent.wait",
    "agent.send": "agent.wait",
    "automations.run": "automations.wait",
    "plan.create": "plan.wait",
    "plan.integrate": "plan.wait",
    "plan.retry": "plan.wait",
    "plan.revise": "plan.wait",
    "plan.skip": "plan.wait",
    "plan.start": "plan.wait",
    "race.again": "race.wait",
    "race.next_round": "race.wait",
    "race.refine": "race.wait",
    "race.send": "race.wait",
    "race.start": "race.wait",
    "recipe.run": "plan.wait",
    "worktree.retry": "worktree.wait",
}
# Groups whose `--id` may be left off its value, if that comes first.
BARE_IDS = ("automations.",)
# Put before a value to hide a leading dash from argparse. No real argument contains it.
_SHIELD = "\0"


class Parser(argparse.ArgumentParser):
    """Parses one operation's flags. Those that weren't given are left out of the result."""

    def __init__(
        self, operation: type[Operation[Any]], prog: str, without: Collection[str] = ()
    ) -> None:
        super().__init__(
            prog=prog,
            description=operation.__doc__,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            # Without a width, argparse imports shutil to ask for one.
            formatter_class=partial(argparse.HelpFormatter, width=100, max_help_position=32),
        )
        self._take_values: set[str] = set()
        self._required: list[str] = []
        self._bare_id = operation.operation.startswith(BARE_IDS)
        for argument in operation.arguments():
            if argument.flag and argument.name not in without:
                self._declare(argument)
        if operation.operation in WAITS:
            self.add_argument("--wait", action="store_true", help="Then wait for the outcome")

    def parse(self, words: Sequence[str]) -> dict[str, Any]:
        bare = self._bare_id and "--id" in self._take_values and words and words[0][:1] != "-"
        shielded = ["--id"] if bare else []
        for word in words:
            flag, equals, value = word.partition("=")
            previous = shielded[-1] if shielded else ""
            if previous in TEXT_FLAGS or (previous in self._take_values and word[:2] != "--"):
                shielded.append(_SHIELD + word)
            elif equals and flag in self._take_values:
                shielded += [flag, _SHIELD + value]
            else:
                shielded.append(word)
        return vars(self.parse_args(shielded))

    def format_help(self) -> str:
        """With only the required flags in the usage line: a race has forty others."""
        self.usage = " ".join(["%(prog)s", *self._required, "[FLAGS]"])
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        message = message.replace(_SHIELD, "")
        raise OrcaError("invalid_argument", f"{message}. See `{self.prog} --help`.")

    def add_names(self, flag: str, help: str) -> None:
        self.add_argument(flag, action="extend", nargs="+", metavar="NAME", help=help)

    def _declare(self, argument: Argument) -> None:
        flag, kind = f"--{argument.flag}", argument.value_type
        options: dict[str, Any] = {"dest": argument.name, "help": argument.help.replace("%", "%%")}
        if kind is bool:
            if argument.default:
                options["help"] = f"Don't {options['help'][0].lower()}{options['help'][1:]}"
                self.add_argument(f"--no-{argument.flag}", action="store_false", **options)
            else:
                self.add_argument(flag, action="store_true", **options)
            if argument.default is None:
                options["help"] = "The opposite"
                self.add_argument(f"--no-{argument.flag}", action="store_false", **options)
            return
        self._take_values.add(flag)
        options |= {"type": _text, "metavar": flag[2:].upper().replace("-", "_")}
        if argument.required:
            self._required.append(f"{flag} {options['metavar']}")
        elif argument.default:
            options["help"] += f" (default: {argument.default})"
        if get_origin(kind) is list:
            # Where None asks for a default, the flag alone gives an empty list instead.
            options |= {"action": "extend", "nargs": "*" if argument.default is None else "+"}
        elif get_origin(kind) is dict:
            pair = _amount if get_args(kind)[1] is float else _pair
            options |= {"action": _Assign, "nargs": "+", "type": pair, "metavar": "K=V"}
        elif get_origin(kind) is Literal:
            options |= {"choices": get_args(kind), "metavar": None}
        elif kind in (int, float):
            options["type"] = partial(_number, kind)
        if flag in TEXT_FLAGS:
            either = self.add_mutually_exclusive_group(required=argument.required)
            either.add_argument(flag, **options)
            options |= {"type": _file_text, "metavar": "FILE"}
            options["help"] = "The same, read from a file; - is standard input"
            either.add_argument(f"{flag}-file", **options)
        else:
            self.add_argument(flag, required=argument.required, **options)
        if kind == dict[str, str | None]:
            options |= {"type": _removal, "metavar": "K", "help": "Remove these"}
            self.add_argument(f"--no-{argument.flag}", **options)


class _Assign(argparse.Action):
    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        vars(namespace).setdefault(self.dest, {}).update(values)


def _pair(word: str) -> tuple[str, str]:
    name, equals, value = _text(word).partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {_text(word)!r}")
    return name, value


def _amount(word: str) -> tuple[str, float]:
    name, value = _pair(word)
    return name, _number(float, value)


def _removal(name: str) -> tuple[str, None]:
    return name, None


def _text(word: str) -> str:
    return word.removeprefix(_SHIELD)


def _number(kind: type[float], word: str) -> float:
    try:
        return kind(_text(word))
    except ValueError:
        expected = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{_text(word)!r} is not {expected}") from None


def _file_text(path: str) -> str:
    source = sys.stdin.fileno() if path == "-" else path
    try:
        with open(source, encoding="utf-8", newline="", closefd=path != "-") as file:
            return file.read()
    except (OSError, UnicodeDecodeError) as error:
        raise argparse.ArgumentTypeError(str(error)) from None
