"""Requests to a service: when one is repeated, and what a failure tells the user."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import quote, urlencode

from jupyter_orca.api.errors import ErrorCode, OrcaError
from jupyter_orca.integrations.services.replies import Reply, complaints, dig, pause_in, status_of

ATTEMPTS = 3
# A rate limit that ends within this many seconds is waited out.
PATIENCE = 10
CODES: dict[int, ErrorCode] = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    410: "not_found",
}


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
            status = status_of(reply, graphql=path == "graphql")
            if status < 300:
                return reply
            if status == 429 or (status >= 500 and "retry-after" in reply.headers):
                self._gate.closed_until = time.monotonic() + pause_in(reply.headers)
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
        said = self._tidy("; ".join(dict.fromkeys(complaints(reply.data)))) or f"HTTP {status}"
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
