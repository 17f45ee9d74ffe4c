"""The one error that reaches users, and the envelope that carries results."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

ErrorCode = Literal[
    "ambiguous",
    "approval_required",
    "cancelled",
    "conflict",
    "forbidden",
    "git_failed",
    "inside_lane",
    "internal",
    "interrupted",
    "invalid_argument",
    "invalid_config",
    "missing_agent",
    "no_commits",
    "not_a_repository",
    "not_found",
    "rate_limited",
    "refused",
    "stale",
    "timeout",
    "too_large",
    "unauthorized",
    "unavailable",
    "unreachable",
    "version_mismatch",
]


class OrcaError(Exception):
    """A failure that the user can act on. The message gives the cause and the next step."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    def envelope(self) -> dict[str, Any]:
        return {"ok": False, "error": {"code": self.code, "message": self.message}}

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would only bury the message.
        return [f"OrcaError: {self.message}".replace("\x1b", "\ufffd")]


def invalid(cause: str) -> OrcaError:
    return OrcaError("invalid_argument", cause)


def missing_extra(extra: str, feature: str, package: str | None) -> OrcaError:
    advice = f"Run: pip install 'jupyter-orca[{extra}]'"
    return OrcaError("unavailable", f"{feature} needs the package {package}. {advice}")


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """Around the imports of what an optional extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra(extra, feature, error.name) from error
