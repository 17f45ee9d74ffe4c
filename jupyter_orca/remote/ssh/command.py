"""The system's `ssh`, with the user's configuration, and never a prompt that nobody would see."""

import re
import shlex
from collections.abc import Mapping

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.hosts import Target

DESTINATION = re.compile(r"[\w\[][\w.@:%/+\[\]-]*")
# They come first, so they win over the user's own. Checking host keys is left to those.
OPTIONS = (
    *("BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=4", "ServerAliveCountMax=3"),
    *("RequestTTY=no", "RemoteCommand=none", "ControlPersist=no", "ClearAllForwardings=yes"),
    "LogLevel=ERROR",
)
# A jump host's `ssh` doesn't get our options, and would ask through these.
ASKING = ("DISPLAY", "WAYLAND_DISPLAY", "SSH_ASKPASS")
CHANGED_KEY = "REMOTE HOST IDENTIFICATION HAS CHANGED"
SSH_FAILED = 255


def checked_destination(destination: str) -> str:
    if not DESTINATION.fullmatch(destination) or len(destination) > 300:
        raise OrcaError(
            "invalid_argument",
            f"{destination[:100]!r} is not an SSH destination. Give a Host of your "
            "~/.ssh/config, or USER@MACHINE.",
        )
    return destination


def ssh_command(target: Target, words: list[str], *flags: str) -> list[str]:
    """Runs `words` there, in a login shell, which has the PATH and keys that agents need."""
    options = [word for option in (*OPTIONS, *target.options) for word in ("-o", option)]
    config = ["-F", target.config] if target.config else []
    script = f'exec "$SHELL" -l -c {shlex.quote(f"exec {shlex.join(words)}")}'
    return ["ssh", *config, *options, *flags, "--", target.destination, script]


def ssh_variables(env: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in env.items() if name not in ASKING}
    return kept | {"SSH_ASKPASS_REQUIRE": "never"}


def no_ssh() -> OrcaError:
    return OrcaError("unavailable", "There is no `ssh` on PATH. Install OpenSSH's client.")


def ssh_failure(target: Target, complaint: str) -> OrcaError:
    """`unauthorized` for what trying again can't mend."""
    name, lines = target.destination, [line.strip() for line in complaint.splitlines()]
    said = " ".join([line for line in lines if line and not line.startswith("@")][-2:])[-400:]
    by_hand = f"`ssh {'-F ' + target.config + ' ' if target.config else ''}{name}`"
    if CHANGED_KEY in complaint:
        return OrcaError(
            "unauthorized",
            f"The host key of {name} has changed, so the connection was refused. Someone may be "
            f"posing as it. If you know why it changed, {by_hand} tells how to replace the key.",
        )
    if "Host key verification failed" in complaint:
        return OrcaError(
            "unauthorized",
            f"The host key of {name}, or of its jump host, is not known. Run {by_hand} once in a "
            "terminal to check and accept it.",
        )
    if "Permission denied (" in complaint:
        return OrcaError(
            "unauthorized",
            f"{name} refused the login: {said} We can't ask for a password. Load a key with "
            f"`ssh-add`, so that {by_hand} asks nothing, and run `jupyter-orca host connect`.",
        )
    return OrcaError("unreachable", f"{name} can't be reached: {said.rstrip('.') or 'it hung up'}.")
