"""Write the TypeScript types and the reference page from the operations table.

python scripts/generate.py
"""

import json
from inspect import cleandoc
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from jupyter_orca.api.declaration import Argument, command_name
from jupyter_orca.api.errors import ErrorCode
from jupyter_orca.api.events import Event
from jupyter_orca.api.results.common import Status, Trust
from jupyter_orca.api.table import OPERATIONS

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Written by scripts/generate.py from jupyter_orca/api. Do not edit."
SCALARS = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    Any: "unknown",
}
ALIASES: dict[str, Any] = {"Status": Status, "Trust": Trust, "ErrorCode": ErrorCode}


class Types:
    """Spells Python types in TypeScript, and remembers the records that it meets."""

    def __init__(self, prefix: str, aliases: dict[str, Any]) -> None:
        self.prefix = prefix
        self.aliases = {hint: name for name, hint in aliases.items()}
        self.records: dict[str, Any] = {}

    def spell(self, hint: Any) -> str:
        return self.aliases.get(hint) or self.expand(hint)

    def expand(self, hint: Any) -> str:
        origin, members = get_origin(hint), get_args(hint)
        if is_typeddict(hint):
            name = f"{self.prefix}{hint.__name__}"
            if name not in self.records:
                self.records[name] = hint
                self.fields(hint)
            return name
        if origin is Literal:
            return " | ".join(f"'{value}'" for value in members)
        if origin in (Union, UnionType):
            return " | ".join(map(self.spell, members))
        if origin is list:
            item = self.spell(members[0])
            return f"({item})[]" if "|" in item else f"{item}[]"
        if origin is dict:
            return f"Record<string, {self.spell(members[1])}>"
        return SCALARS[hint]

    def fields(self, record: Any) -> list[str]:
        return [
            f"{name}{'' if name in record.__required_keys__ else '?'}: {self.spell(hint)}"
            for name, hint in get_type_hints(record).items()
        ]


def typescript() -> str:
    types = Types("I", ALIASES)
    lines = [f"// {NOTICE}", ""]
    for name, hint in (ALIASES | {"OrcaEvent": Event}).items():
        lines += [f"export type {name} = {types.expand(hint)};", ""]
    lines.append("export interface IOperations {")
    for name, operation in OPERATIONS.items():
        args = "; ".join(
            f"{argument.name}{'' if argument.required else '?'}: {types.spell(argument.type)}"
            for argument in operation.arguments()
        )
        lines += [
            f"  /** {operation.__doc__} */",
            f"  '{name}': {{",
            f"    args: {f'{{ {args} }}' if args else 'Record<string, never>'};",
            f"    result: {types.spell(operation.result_type())};",
            "  };",
        ]
    lines.append("}")
    for name, record in sorted(types.records.items()):
        lines += ["", f"/** {' '.join(record.__doc__.split())} */"]
        if fields := types.fields(record):
            lines += [f"export interface {name} {{", *(f"  {field};" for field in fields), "}"]
        else:
            lines.append(f"export type {name} = Record<string, never>;")
    return "\n".join(lines) + "\n"


def argument_row(argument: Argument, types: Types) -> str:
    negated = "no-" if argument.default is True else ""
    cells = [
        f"`{argument.name}`",
        f"`--{negated}{argument.flag}`" if argument.flag else "",
        f"`{types.spell(argument.type)}`",
        "required" if argument.required else f"`{json.dumps(argument.default)}`",
        argument.help,
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference() -> str:
    types = Types("", {})
    lines = [
        f"<!-- {NOTICE} -->",
        "# Operations",
        "",
        "Each operation is a CLI command, a Python function and a REST route: see",
        "[Interfaces](interfaces.md).",
    ]
    for name, operation in OPERATIONS.items():
        if operation.internal:
            continue
        result = types.spell(operation.result_type())
        sandbox = " A sandboxed agent may use it." if operation.sandbox else ""
        lines += ["", f"## {name}", "", f"{operation.__doc__} Returns `{result}`.{sandbox}"]
        if arguments := operation.arguments():
            lines += ["", "| Argument | Flag | Type | Default | Meaning |", "|---" * 5 + "|"]
            lines += [argument_row(argument, types) for argument in arguments]
    lines += ["", "## Records"]
    for name, record in sorted(types.records.items()):
        lines += ["", f"### {name}", "", cleandoc(record.__doc__)]
        if fields := types.fields(record):
            lines += ["", "```", *fields, "```"]
    lines += ["", "## Error codes", "", ", ".join(f"`{code}`" for code in get_args(ErrorCode))]
    return "\n".join(lines) + "\n"


def command_modules() -> str:
    entries = "".join(
        f'    "{command_name(name)}": "{operation.__module__.rpartition(".")[2]}",\n'
        for name, operation in OPERATIONS.items()
        if not operation.internal
    )
    return (
        f'# {NOTICE}\n"""The module that declares each command."""\n\nMODULES = {{\n{entries}}}\n'
    )


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "labextension/src/api/generated.ts": typescript(),
        ROOT / "docs/operations.md": reference(),
        ROOT / "jupyter_orca/cli/generated.py": command_modules(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
