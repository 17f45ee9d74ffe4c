"""What a service's answer means, in whichever way that service says it."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

UNSTATED_PAUSE = 60
LONGEST_PAUSE = 24 * 3600
# The headers that say when a limit ends, and their units in a second.
RESETS = {"x-ratelimit-reset": 1, "ratelimit-reset": 1, "x-ratelimit-requests-reset": 1000}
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


def dig(data: Any, *keys: str) -> Any:
    """None if anything on the way is."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def status_of(reply: Reply, graphql: bool) -> int:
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


def pause_in(headers: Mapping[str, str]) -> float:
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


def complaints(data: Any) -> list[str]:
    """The messages in an error's body, in any of the services' shapes."""
    if isinstance(data, list):
        return [text for each in data for text in complaints(each)]
    if isinstance(data, dict):
        known = [
            data[key] for key in ("message", "error", "errorMessages", "errors") if key in data
        ]
        return complaints(known or list(data.values()))
    return [data] if isinstance(data, str) and data else []
