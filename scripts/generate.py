"""Write the TypeScript types and the reference pages from the operations and the schema.

python scripts/generate.py
"""

import json
from collections.abc import Iterator
from inspect import cleandoc
from itertools import chain
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from msgspec import Struct, structs

from jupyter_orca.api.declaration import Argument, command_name
from jupyter_orca.api.errors import ErrorCode
from jupyter_orca.api.events import Event
from jupyter_orca.api.results.common import Status, Trust
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.config.schema import Config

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
        "[Interfaces](interfaces.md). [Records](#records) and [errors](#error-codes) come last.",
        "",
        "| Group | Operations |",
        "|---|---|",
    ]
    groups: dict[str, list[str]] = {}
    for name in sorted(name for name, each in OPERATIONS.items() if not each.internal):
        groups.setdefault(name.rpartition(".")[0], []).append(name)
    for group, names in sorted(groups.items()):
        links = (f"[{name.split('.')[-1]}](#{name.replace('.', '')})" for name in names)
        lines.append(f"| {group} | {', '.join(links)} |")
    for name in chain.from_iterable(groups[group] for group in sorted(groups)):
        operation = OPERATIONS[name]
        result = types.spell(operation.result_type())
        record = f"{result.removesuffix('[]').lower()}-record"
        sandbox = " A sandboxed agent may use it." if operation.sandbox else ""
        lines += [
            "",
            f"## {name}",
            "",
            f"{operation.__doc__} Returns [`{result}`](#{record}).{sandbox}",
        ]
        if arguments := operation.arguments():
            lines += ["", "| Argument | Flag | Type | Default | Meaning |", "|---" * 5 + "|"]
            lines += [argument_row(argument, types) for argument in arguments]
    lines += ["", "## Records"]
    for name, record in sorted(types.records.items()):
        lines += ["", f"### {name} record", "", cleandoc(record.__doc__)]
        if fields := types.fields(record):
            lines += ["", "```text", *fields, "```"]
    lines += ["", "## Error codes", "", ", ".join(f"`{code}`" for code in get_args(ErrorCode))]
    return "\n".join(lines) + "\n"


def value_words(hint: Any) -> str:
    origin, members = get_origin(hint), get_args(hint)
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in members)
    if origin in (Union, UnionType):
        return ", or ".join(value_words(each) for each in members if each is not NoneType)
    if origin is dict:
        return "mapping" if members[1] is str else f"mapping to {value_words(members[1])}"
    return "list" if origin is list else "text" if hint is str else "section"


def section_of(hint: Any) -> Any:
    if isinstance(hint, type) and issubclass(hint, Struct):
        return hint
    return next(filter(None, map(section_of, get_args(hint))), None)


def key_rows(section: type[Struct], prefix: str = "") -> Iterator[str]:
    for field in structs.fields(section):
        key, hint, meaning = prefix + field.encode_name, field.type, ""
        kinds: list[str] = []
        if get_origin(hint) is Annotated:
            hint, meaning, *kinds = get_args(hint)
        if field.required or isinstance(field.default, str):
            meaning += " (required)" if field.required else f" (default: {field.default})"
        if meaning:
            mark = "" if prefix else "**"
            yield f"| {mark}`{key}`{mark} | {''.join(kinds) or value_words(hint)} | {meaning} |"
        if inner := section_of(hint):
            yield from key_rows(inner, f"{key}.")


def with_keys(page: str) -> str:
    """The page on configuration, which ends with a table of the keys."""
    notice = "<!-- The rest is written by scripts/generate.py from jupyter_orca/config. -->"
    table = ["| Key | Value | Meaning |", "|---|---|---|", *key_rows(Config)]
    return "\n".join([page.partition(notice)[0] + notice, "", *table, ""])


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
    configuration = ROOT / "docs/configuration.md"
    return {
        configuration: with_keys(configuration.read_text(encoding="utf-8")),
        ROOT / "labextension/src/api/generated.ts": typescript(),
        ROOT / "docs/operations.md": reference(),
        ROOT / "jupyter_orca/cli/generated.py": command_modules(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
