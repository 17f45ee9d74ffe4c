"""Read and vet the arguments of calls, and tell a repeated call from a new one."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict, TypeVar

import msgspec

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.orchestration import Listed
from jupyter_orca.store.runs import Requested
from jupyter_orca.store.tables import Store, Table
from jupyter_orca.worktrees.calls import Call

# In bytes. A spec has to fit on a command line, with all else that its worker is told.
LINE_LIMIT, SPEC_LIMIT, BODY_LIMIT = 2000, 60_000, 200_000
MOST_OPTIONS = 20
LONGEST_WAIT_MS = 7 * 24 * 3600 * 1000

R = TypeVar("R", bound=Requested)


def bounded(text: str, name: str, limit: int) -> str:
    if len(text.encode(errors="replace")) > limit:
        raise OrcaError(
            "too_large", f"`{name}` is over {limit // 1000} kB. Put it in a file and name that."
        )
    return text


def filled(text: str, name: str, limit: int) -> str:
    if not (text := text.removeprefix("\ufeff").strip()):
        raise OrcaError("invalid_argument", f"`{name}` is empty. Give it some text.")
    return bounded(text, name, limit)


def items(value: Listed, name: str) -> list[str]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = msgspec.json.decode(value.encode(errors="replace"), type=list[str])
        except msgspec.DecodeError as error:
            raise OrcaError(
                "invalid_argument", f'`{name}` is not a JSON array such as ["a", "b"]: {error}.'
            ) from error
    parts = value.split(",") if isinstance(value, str) else value or []
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def options_of(value: Listed) -> list[str]:
    if len(options := items(value, "options")) > MOST_OPTIONS:
        raise OrcaError("too_large", f"Offer at most {MOST_OPTIONS} options.")
    return [bounded(option, "options", LINE_LIMIT) for option in options]


def positive(number: int, name: str) -> int:
    if number < 1:
        raise OrcaError("invalid_argument", f"`{name}` is a number from 1 up.")
    return number


def deadline_of(timeout_ms: int) -> float:
    if not 0 <= timeout_ms <= LONGEST_WAIT_MS:
        raise OrcaError("invalid_argument", f"`timeout_ms` is from 0 to {LONGEST_WAIT_MS}.")
    return Call.deadline(timeout_ms / 1000)


def waited(store: Store, call: Call, condition: Callable[[], object], deadline: float) -> bool:
    """False if the time ran out, or the client left."""
    try:
        call.wait(store.wait_for, condition, deadline, "")
    except OrcaError as error:
        if error.code != "timeout":
            raise
        return False
    return True


class Stamp(TypedDict):
    id: str
    request: str
    created_at: float


class Voucher(NamedTuple):
    """What a call will create. Its id follows from the call's key, so a repeat finds it."""

    id: str
    digest: str = ""

    @classmethod
    def new(cls, prefix: str) -> "Voucher":
        return cls(f"{prefix}_{secrets.token_hex(6)}")

    @classmethod
    def of(cls, prefix: str, call: Call, op: Operation[Any]) -> "Voucher":
        arguments = {name: value for name, value in vars(op).items() if name != "timeout_ms"}
        if (key := arguments["retry_request"]) is None:
            return cls.new(prefix)
        return cls(f"{prefix}_{_digest(call.agent, key)}", _digest(op.operation, arguments))

    def redeemed(self, table: Table[R]) -> R | None:
        if (record := table.get(self.id)) and record.request != self.digest:
            raise OrcaError(
                "conflict",
                f"That `retry_request` made {record.id}, with other arguments. Use a new key.",
            )
        return record

    def stamp(self) -> Stamp:
        return Stamp(id=self.id, request=self.digest, created_at=time.time())


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
