"""Requests to a service: when one is repeated, and what a failure tells the user."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Protocol
from urllib.parse import quote, urlencode

from jupyter_orca.api.errors import ErrorCode, OrcaError

ATTEMPTS = 3
# A rate limit that ends within this many seconds is waited out.
PATIENCE = 10
UNSTATED_PAUSE = 60
LONGEST_PAUSE = 24 * 3600
# The headers that say when a limit ends, and their units in a second.
RESETS = {"x-ratelimit-reset": 1, "ratelimit-reset": 1, "x-ratelimit-requests-reset": 1000}
CODES: dict[int, ErrorCode] = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    410: "not_found",
}
# What GitHub and Linear report inside a GraphQL answer, as the HTTP status that means the same.
GRAPHQL_STATUSES = {
    "rate_limited": 429,
    "rate_limit": 429,
    "ratelimited": 429,
    "authentication error": 401,
    "forbidden": 403,
    "insufficient_scopes": 403,
    "not_found": 404,
    "internal error": 500,
}


class Reply(NamedTuple):
    status: int
    # With names in lower case.
    headers: Mapping[str, str]
    body: bytes

    @property
    def data(self) -> Any:
        """None unless the body is JSON."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None


class Unanswered(Exception):
    def __init__(self, cause: str, *, timed_out: bool = False, sent: bool = True) -> None:
        super().__init__(cause)
        self.timed_out, self.sent = timed_out, sent


class Wire(Protocol):
    """Carries one request, once."""

    # How the user logs in, as a sentence.
    login: str
    # How they see whether they are logged in, as the end of a sentence.
    whoami: str

    def send(self, method: str, path: str, body: object) -> Reply: ...

    def redact(self, text: str) -> str: ...


@dataclass
class Gate:
    """Shared by all who talk to one host."""

    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(4))
    closed_until: float = 0


def address(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, doseq=True, quote_via=quote)}" if given else path


def dig(data: Any, *keys: str) -> Any:
    """None if anything on the way is."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def batches(numbers: Sequence[int], size: int) -> Iterator[list[int]]:
    ordered = sorted(set(numbers))
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


class Api:
    def __init__(self, name: str, wire: Wire, gate: Gate, timeout: float) -> None:
        self.name, self.timeout = name, timeout
        self._wire, self._gate = wire, gate

    def get(self, path: str, what: str) -> Any:
        """`what` names the thing, for the message if it is missing."""
        return self.json(self.request("GET", path, None, what))

    def write(
        self,
        method: str,
        path: str,
        body: object,
        what: str,
        meanings: Mapping[int, ErrorCode] = {},
    ) -> Any:
        reply = self.request(method, path, body, what, write=True, meanings=meanings)
        return self.json(reply, write=True) if reply.body.strip() else None

    def graphql(self, query: str, what: str, /, **variables: object) -> Any:
        write = query.lstrip().startswith("mutation")
        body = {"query": query, "variables": variables}
        return self.json(self.request("POST", "graphql", body, what, write=write), write)["data"]

    def nodes(
        self, query: str, path: Sequence[str], what: str, /, **variables: object
    ) -> Iterator[Any]:
        """All that a GraphQL connection holds. The query takes `$after`."""
        while True:
            connection = dig(self.graphql(query, what, **variables), *path)
            if connection is None:
                raise self.missing(what)
            yield from filter(None, connection["nodes"])
            page = connection["pageInfo"]
            if not page["hasNextPage"] or page["endCursor"] == variables.get("after"):
                return
            variables["after"] = page["endCursor"]

    def missing(self, what: str) -> OrcaError:
        return OrcaError(
            "not_found",
            f"{self.name} has no {what}, or your login can't see it. Check the name, and which "
            f"account you are logged in with{self._wire.whoami}.",
        )

    def json(self, reply: Reply, write: bool = False) -> Any:
        if isinstance(data := reply.data, dict | list):
            return data
        if write:
            raise self._uncertain("its answer can't be read")
        raise OrcaError(
            "unavailable",
            f"{self.name} answered with something other than its API, perhaps a sign-in page. "
            "Check its address, your proxy and your VPN.",
        )

    def request(
        self,
        method: str,
        path: str,
        body: object,
        what: str,
        *,
        write: bool = False,
        meanings: Mapping[int, ErrorCode] = {},
    ) -> Reply:
        """A write is sent again only after a rate limit, which says that it was not made."""
        for attempt in range(ATTEMPTS):
            self._wait_for_gate()
            reply = self._send(method, path, body, write)
            status = _status(reply, graphql=path == "graphql")
            if status < 300:
                return reply
            if status == 429 or (status >= 500 and "retry-after" in reply.headers):
                self._gate.closed_until = time.monotonic() + _pause(reply.headers)
            if status != 429 and (write or status < 500 or attempt):
                break
        raise self._failure(status, reply, what, write, meanings)

    def in_turn(self, writes: Sequence[Callable[[], object]], what: str) -> None:
        """Make several writes. Once one is made, a failure must not invite repeating them all."""
        for made, write in enumerate(writes):
            try:
                write()
            except OrcaError as error:
                if not made:
                    raise
                raise OrcaError(
                    "interrupted",
                    f"Only {made} of the {len(writes)} parts of {what} are known to have arrived. "
                    f"{error.message} Add the rest there.",
                ) from error

    def _send(self, method: str, path: str, body: object, write: bool) -> Reply:
        try:
            with self._gate.slots:
                return self._wire.send(method, path, body)
        except Unanswered as error:
            cause = self._tidy(str(error))
            if write and error.sent:
                raise self._uncertain(cause) from None
            if error.timed_out:
                raise OrcaError(
                    "timeout",
                    f"{self.name} did not answer within {self.timeout:g} s. Try again, or raise "
                    "`trackers.timeout` in your config.yaml.",
                ) from None
            raise OrcaError(
                "unreachable",
                f"{self.name} can't be reached ({cause}). Check your network, proxy and VPN, and "
                "try again.",
            ) from None

    def _wait_for_gate(self) -> None:
        while (left := self._gate.closed_until - time.monotonic()) > 0:
            if left > PATIENCE:
                raise self._limited()
            time.sleep(left)

    def _limited(self) -> OrcaError:
        left = max(1, math.ceil(self._gate.closed_until - time.monotonic()))
        wait = f"{left} s" if left < 120 else f"{math.ceil(left / 60)} minutes"
        return OrcaError("rate_limited", f"{self.name} asks for a pause. Try again in {wait}.")

    def _uncertain(self, cause: str) -> OrcaError:
        return OrcaError(
            "interrupted",
            f"{self.name} did not confirm the change ({cause}). It may have been made, so it was "
            "not sent again. Look there before you repeat it.",
        )

    def _failure(
        self, status: int, reply: Reply, what: str, write: bool, meanings: Mapping[int, ErrorCode]
    ) -> OrcaError:
        said = self._tidy("; ".join(dict.fromkeys(_complaints(reply.data)))) or f"HTTP {status}"
        code = meanings.get(status) or CODES.get(status, "refused")
        if status == 429:
            return self._limited()
        if status >= 500 and write:
            return self._uncertain(said)
        if status >= 500:
            return OrcaError(
                "unavailable", f"{self.name} is having trouble ({said}). Try again later."
            )
        if code == "not_found":
            return self.missing(what)
        steps = {
            "unauthorized": self._wire.login,
            "forbidden": "Check your rights there, and your token's scopes.",
            "stale": "Refresh, and look at what has changed.",
        }
        step = steps.get(code, "Nothing was changed. Put that right, and try again.")
        subject = "your login" if code == "unauthorized" else f"the request for {what}"
        return OrcaError(code, f"{self.name} refused {subject} ({said}). {step}")

    def _tidy(self, text: str) -> str:
        return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", self._wire.redact(text)).strip(" .")[:500]


def _status(reply: Reply, graphql: bool) -> int:
    """The reply's status, or the one that it means."""
    headers = reply.headers
    if reply.status == 403 and (
        "retry-after" in headers
        or headers.get("x-ratelimit-remaining") == "0"
        or b"rate limit" in reply.body.lower()
    ):
        return 429
    # Jira serves a wrong login as it would a stranger, with empty lists.
    if headers.get("x-seraph-loginreason", "").endswith(("_FAILED", "AUTHENTICATION_DENIED")):
        return 403 if "AUTHORISATION" in headers["x-seraph-loginreason"] else 401
    if graphql and reply.status in (200, 400):
        for error in dig(reply.data, "errors") or []:
            kind = str(dig(error, "type") or dig(error, "extensions", "type")).lower()
            if str(dig(error, "message")).startswith("Entity not found"):
                return 404
            # A part that is missing comes as null, and the rest of the answer holds.
            if kind != "not_found" or len(dig(error, "path") or []) < 2:
                return GRAPHQL_STATUSES.get(kind, 400)
    return reply.status


def _pause(headers: Mapping[str, str]) -> float:
    """Seconds until a service wants to hear from us again, by its own clock."""
    now, stated = time.time(), headers.get("retry-after", "")
    with suppress(ValueError):
        now = parsedate_to_datetime(headers.get("date", "")).timestamp()
    pauses = [float(stated)] if stated.isdecimal() else []
    with suppress(ValueError):
        pauses.append(parsedate_to_datetime(stated).timestamp() - now)
    # With requests to spare, it was another limit than the one whose end is given.
    if headers.get("x-ratelimit-remaining", "0") == "0":
        resets = [(headers.get(name, ""), unit) for name, unit in RESETS.items()]
        pauses += [int(reset) / unit - now for reset, unit in resets if reset.isdecimal()]
    return min(pauses[0], LONGEST_PAUSE) if pauses else UNSTATED_PAUSE


def _complaints(data: Any) -> list[str]:
    """The messages in an error's body, in any of the services' shapes."""
    if isinstance(data, list):
        return [text for each in data for text in _complaints(each)]
    if isinstance(data, dict):
        known = [
            data[key] for key in ("message", "error", "errorMessages", "errors") if key in data
        ]
        return _complaints(known or list(data.values()))
    return [data] if isinstance(data, str) and data else []
