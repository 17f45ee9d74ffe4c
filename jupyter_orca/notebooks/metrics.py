"""Read the dict that a cell's output shows or prints. A cluster's workers run this too."""

import ast
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Json = dict[str, Any]
DICT_START = r"(?:\{|(?:defaultdict|OrderedDict)\()"
PRINTED_DICT = re.compile(rf"^[ \t]*{DICT_START}", re.MULTILINE)
# A string, a bracket, or the end of the lines that `json.dumps(indent=2)` or `pprint` indents.
TOKEN = re.compile(r"""'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?|[][(){}]|(\n(?![ \t}])|\Z)""")
LINE_END = re.compile(r"[ \t\r]*$", re.MULTILINE)
SHOWN_OBJECT = re.compile(r"<[^<>\n]*>")
FIRST_KEY = re.compile(r"""\{\s*(['"]).*?\1:""")


def _number(node: ast.expr) -> Any:
    match node:
        case ast.Call(args=[argument]):  # np.float64(0.5)
            return _number(argument)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Name(id="inf")):
            return -math.inf
        case ast.Name(id="nan" | "inf" as name):
            return float(name)
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
    return value if isinstance(value, int | float) else None


class UnreadableDict(Exception):
    """An earlier dict must not count in its place."""


def _expression(text: str) -> ast.expr | None:
    for version in (text, SHOWN_OBJECT.sub("None", text)):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.parse(version, mode="eval").body
    if FIRST_KEY.match(text):
        raise UnreadableDict
    return None


def _pairs(node: ast.expr | None) -> Iterator[tuple[ast.expr | None, ast.expr]]:
    match node:
        case ast.Dict(keys=keys, values=values):
            yield from zip(keys, values, strict=True)
        case ast.Call(args=[*_, inner]):
            yield from _pairs(inner)
        case ast.List(elts=items):
            tuples = (item.elts for item in items if isinstance(item, ast.Tuple))
            yield from ((pair[0], pair[1]) for pair in tuples if len(pair) == 2)


def _mapping(text: str) -> Json | None:
    """From JSON, or from the way in which Python shows a dict."""
    if not re.match(DICT_START, text := text.strip()):
        return None
    with suppress(ValueError, RecursionError):
        found: Json = json.loads(text)
        return found
    pairs = _pairs(_expression(text))
    found = {str(k.value): _number(item) for k, item in pairs if isinstance(k, ast.Constant)}
    # An OrderedDict without numbers is likely a model's weights.
    has_number = any(value is not None for value in found.values())
    return found if has_number or (found and text.startswith("{")) else None


def _printed_dicts(text: str) -> Iterator[str]:
    """Each from the start of a line to its closing bracket, if that ends a line."""
    end = 0
    while start := PRINTED_DICT.search(text, end):
        depth = 0
        for token in TOKEN.finditer(text, start.start()):
            depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
            end = token.end()
            if depth == 0 or token[1] is not None:
                break
        if depth or LINE_END.match(text, end):
            yield text[start.start() : end]


def reported(output: Json) -> Json | None:
    """The metrics that an output shows, if it is of that form."""
    if output["output_type"] == "stream":
        printed = list(_printed_dicts(output["text"])) if output["name"] == "stdout" else []
        return next(filter(None, map(_mapping, reversed(printed))), None)
    data = output.get("data", {})
    if isinstance(shown := data.get("application/json"), dict):
        return shown
    return _mapping(data.get("text/plain", ""))
