"""Find secrets: the user's own values, and the shapes of well-known tokens."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.worktrees.provisions.ignored import SECRET_FILE, ignored_secrets

SECRET_NAME = re.compile(
    r"(?i)secret|token(?!iz)|passw(or)?d|(api|access|private|account|signing)_?key|_key$|_pwd$"
)
ASSIGNMENT = re.compile(rb"""([A-Za-z_][\w.-]{0,80})["']?[ \t]*[=:][ \t]*["']?([^\s"',]+)""")
ADDRESS_PASSWORD = re.compile(rb"://[^\s:/@]{1,100}:([^\s/@]{1,200})@")
# Each begins with plain text, which is searched for many times faster than one of several.
SHAPES = [
    (label, re.compile(start + rb"(?<![A-Za-z0-9+/]" + start + b")" + rest))
    for label, start, rest in (
        ("a private key", b"PRIVATE KEY-----", rb"(?:\s|\\n|\\r|\",?)+[A-Za-z0-9+/]{32,64}"),
        ("an AWS key", b"AKIA", rb"(?!IOSFODNN7EXAMPLE)[0-9A-Z]{16}(?![\w+/])"),
        ("a GitHub token", b"gh", rb"[pousr]_[A-Za-z0-9]{36,}"),
        ("a GitHub token", b"github_pat_", rb"\w{50,}"),
        ("a GitLab token", b"glpat-", rb"[\w-]{20,}"),
        ("an API key", b"sk-", rb"(?:(?:ant|proj)-[\w-]{40,}|[A-Za-z0-9]{32,})"),
        ("a Google key", b"AIza", rb"[\w-]{35}(?![\w+/-])"),
        ("a Hugging Face token", b"hf_", rb"[A-Za-z]{34}\b"),
        ("a Slack token", b"xox", rb"[abprs]-\d[\w-]{20,}"),
        ("a Linear key", b"lin_api_", rb"\w{40}"),
        ("a Databricks token", b"dapi", rb"[0-9a-f]{32}\b"),
        ("a Stripe key", b"sk_live_", rb"\w{24,}"),
    )
]
# Not a placeholder, and not for a server on this machine.
SHAPES.append(
    (
        "an address with a password",
        re.compile(
            rb"://[\w.%+-]{1,100}:(?!(?i:pass|secret|your|xxx))[^\s/@$<{*\"']{8,200}@"
            rb"(?!localhost|127\.|example\.)\w"
        ),
    )
)
SHORTEST_VALUE = 8
LARGEST_SOURCE = 100_000
MOST_SOURCES = 500


def _is_telling(value: bytes) -> bool:
    """A word, a number or a path would turn up in innocent files."""
    plain = re.fullmatch(rb"[a-z_.-]{,15}|[\d.]+|[/~$<{].*|\./.*|https?://[^@]*", value)
    return len(value) >= SHORTEST_VALUE and not plain


def _values(pairs: Iterable[tuple[bytes, bytes]]) -> Iterable[tuple[str, bytes]]:
    for key, value in pairs:
        name = key.decode(errors="replace")
        found = [value] if SECRET_NAME.search(name) else []
        for secret in filter(_is_telling, found + ADDRESS_PASSWORD.findall(value)):
            yield name, secret


class Secrets:
    """Knows the values in the caller's variables, in files like `.env` and in those we copied."""

    def __init__(self, env: Mapping[str, str], root: Path, copied: list[str]) -> None:
        self._known: dict[bytes, str] = {}
        pairs = ((k.encode(errors="replace"), v.encode(errors="replace")) for k, v in env.items())
        for name, value in _values(pairs):
            self._known[value] = f"the value of your variable {name}"
        beside = [path.name for path in root.glob(".env*") if SECRET_FILE.search(path.name)]
        ignored = ignored_secrets(Checkout.at(root), []) if (root / ".git").exists() else []
        for path in [*beside, *ignored[:MOST_SOURCES], *copied[:MOST_SOURCES]]:
            with suppress(OSError):
                if (root / path).is_file() and (root / path).stat().st_size <= LARGEST_SOURCE:
                    for name, value in _values(ASSIGNMENT.findall((root / path).read_bytes())):
                        self._known[value] = f"the value of {name} from {path}"

    def found_in(self, content: bytes) -> dict[bytes, str]:
        """Each secret, with words for it that don't give it away."""
        shaped = {hit: label for label, shape in SHAPES for hit in shape.findall(content)}
        return shaped | {value: label for value, label in self._known.items() if value in content}

    def require_none(self, text: str, what: str) -> None:
        if found := self.found_in(text.encode(errors="replace")):
            raise OrcaError(
                "refused", f"{what} holds {next(iter(found.values()))}. Take that out first."
            )
