"""Calls from one engine to another: the public methods of a few classes, typed by their hints."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, get_type_hints

import msgspec

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.remote.outpost.login import Login

T = TypeVar("T")
# Takes a method's name and its arguments as JSON values, and gives the result as one.
Channel = Callable[[str, list[Any]], Any]


@cache
def _hints(kind: type, method: str) -> tuple[list[Any], Any]:
    hints = get_type_hints(getattr(kind, method))
    result = hints.pop("return")
    return list(hints.values()), result


class _Proxy:
    def __init__(self, kind: type, channel: Channel) -> None:
        self._kind = kind
        self._channel = channel

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def ask(*arguments: Any) -> Any:
            given = msgspec.to_builtins(list(arguments), str_keys=True)
            answer = self._channel(f"{self._kind.__name__}.{method}", given)
            try:
                return msgspec.convert(answer, _hints(self._kind, method)[1], str_keys=True)
            except msgspec.ValidationError as error:
                raise OrcaError("internal", f"The host's answer is malformed: {error}.") from error

        return ask


def distant(kind: type[T], channel: Channel) -> T:
    """Stands for the host's instance of a class. Give all arguments, by position."""
    return cast(T, _Proxy(kind, channel))


class Outpost:
    def __init__(self, login: Login, *parts: object) -> None:
        self.login = login
        self._parts = {type(part).__name__: part for part in parts}

    def answer(self, name: str, given: list[Any]) -> Any:
        owner, _, method = name.partition(".")
        part = self._parts.get(owner)
        if not self.login.is_supplied or method.startswith("_") or not hasattr(part, method):
            raise OrcaError("refused", f"This engine does not serve {name!r} for another one.")
        kind: type = type(part)
        kinds = _hints(kind, method)[0]
        arguments = msgspec.convert(given, tuple[*kinds], str_keys=True)  # type: ignore[valid-type]
        return msgspec.to_builtins(getattr(part, method)(*arguments), str_keys=True)
