"""A check's log as plain text."""

import re

KEPT_BYTES = 200_000
# Colours and titles, GitLab's section marks, and the time that GitHub and GitLab put on each line.
NOISE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|section_(?:start|end):\d+:\S+"
    r"|^\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?",
    re.MULTILINE,
)


def log_text(log: bytes) -> str:
    text = NOISE.sub("", log[-KEPT_BYTES:].decode("utf-8-sig", errors="replace"))
    # A progress bar rewrites its line, and its last state is what one saw.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    if len(log) > KEPT_BYTES:
        lines[: min(1, len(lines) - 1)] = ["[earlier lines left out]"]
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", "\n".join(lines)).strip("\n")


def summary(*parts: str | None) -> str:
    """For a check whose log is kept elsewhere."""
    return log_text("\n\n".join(filter(None, parts)).encode(errors="replace")) or "It left no log."
