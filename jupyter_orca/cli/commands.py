"""Finding the command that was asked for, and the help that lists them."""

from importlib import import_module
from typing import Any

from jupyter_orca.api.declaration import Operation, command_name
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.cli.generated import MODULES

PROGRAM = "jupyter-orca"
HELP_FLAGS = ("-h", "--help")
# Commands that run in this process and not in the engine.
LOCAL = {
    "demo": "Make a small repository and open JupyterLab on a race in it.",
    "mcp": "Serve the agents' commands as MCP tools on stdio; with --all, every command.",
    "serve": "Run an engine in the foreground, without JupyterLab.",
    "skill": "Print the guide that teaches an agent these commands, as a SKILL.md.",
}


def _commands(module: str = "table") -> dict[str, type[Operation[Any]]]:
    """Those that are declared once this module of `api` is imported."""
    import_module(f"jupyter_orca.api.{module}")
    declared = Operation.registry.items()
    return {command_name(name): each for name, each in declared if not each.internal}


def find(words: list[str]) -> tuple[type[Operation[Any]], list[str]]:
    """The operation that the first words name, and the words after them."""
    for length in (2, 1):
        # One module is far quicker to import than all.
        if module := MODULES.get(name := " ".join(words[:length])):
            return _commands(f"operations.{module}")[name], words[length:]
    if verbs := sorted(name.split()[1] for name in _group(words[0])):
        cause = f"has no command {words[1]!r}" if words[1:] else "needs a command"
        raise OrcaError("invalid_argument", f"`{words[0]}` {cause}. It has: {', '.join(verbs)}.")
    from difflib import get_close_matches

    names = [*_commands(), *LOCAL]
    likely = [name for name in names if name.endswith(f" {words[0]}")]
    likely = likely or get_close_matches(words[0], {name.split()[0] for name in names}, 1)
    advice = f"Did you mean {' or '.join(f'`{name}`' for name in likely)}? " if likely else ""
    raise OrcaError(
        "invalid_argument", f"There is no command {words[0]!r}. {advice}See `{PROGRAM} --help`."
    )


def overview(words: list[str]) -> str | None:
    """The list of all commands or of a group's, if that is what the words ask for."""
    if not words or words[0] in HELP_FLAGS:
        from jupyter_orca.cli.overview import OVERVIEW

        return OVERVIEW
    if not (words[1:] and words[1] in HELP_FLAGS and (names := _group(words[0]))):
        return None
    commands, width = _commands(), max(map(len, names))
    # A group's own module has its main verbs.
    names.sort(key=lambda name: MODULES[name] != f"{words[0]}s")
    return "\n".join(
        [
            f"usage: {PROGRAM} {words[0]} COMMAND [FLAGS] [--json]",
            "",
            *(f"  {name:{width}}  {commands[name].__doc__}" for name in names),
            "",
            "Add --help to a command for its flags.",
        ]
    )


def _group(word: str) -> list[str]:
    return [name for name in _commands() if name.startswith(f"{word} ")]
