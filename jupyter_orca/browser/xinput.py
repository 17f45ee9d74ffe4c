"""Clicks and keys as arguments for xdotool, which would read free text there as commands."""

import re
from collections.abc import Iterator
from contextlib import suppress

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import Gesture

WIDTH, HEIGHT = 1280, 800
BUTTONS = {"left": "1", "middle": "2", "right": "3"}
WHEEL = {"up": "4", "down": "5", "left": "6", "right": "7"}
NOTCH_PIXELS = 50
# A browser's names for keys, where X has others.
KEYSYMS = {
    **{f"arrow{way.lower()}": way for way in ("Up", "Down", "Left", "Right")},
    **{name.lower(): name for name in ("Tab", "Escape", "Delete", "Home", "End", "Return")},
    "enter": "Return",
    "backspace": "BackSpace",
    "pageup": "Prior",
    "pagedown": "Next",
    "control": "ctrl",
    "meta": "super",
    "esc": "Escape",
    "space": "space",
}


def unknown_key(key: str) -> OrcaError:
    return OrcaError("invalid_argument", f"{key!r} is no key. Try Enter, Tab, F5 or Control+s.")


def press(key: str) -> list[str]:
    def keysym(name: str) -> str:
        if len(name) == 1 and not (name.isascii() and name.isalnum()):
            return f"U{ord(name):04X}"
        if not re.fullmatch(r"\w{1,40}", name, re.ASCII):
            raise unknown_key(key)
        return KEYSYMS.get(name.lower(), name)

    keys = "+".join(map(keysym, re.split(r"(?<=[^+])\+(?=.)", key)))
    # With the `+`, a word such as `exec` is still a key's name.
    return ["key", f"{keys}+"]


def typing(text: str) -> tuple[list[str], str]:
    """xdotool lends a key to each character that has none, which a program must notice in time."""
    delay = "8" if text.isascii() else "100"
    return ["type", "--delay", delay, "--file", "-"], text.replace("\r\n", "\n")


def click(x: int, y: int, button: str, times: int) -> list[str]:
    if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
        raise OrcaError("invalid_argument", f"{x}, {y} is off the display of {WIDTH} x {HEIGHT}.")
    return ["mousemove", str(x), str(y), "click", "--repeat", str(times), "--delay", "20", button]


def commands(gestures: list[Gesture]) -> Iterator[tuple[list[str], str]]:
    """Each run's arguments and input."""
    for gesture, following in zip(gestures, [*gestures[1:], None], strict=False):
        kind, text = gesture["type"], gesture.get("text", "")
        held = [KEYSYMS.get(name.lower(), name.lower()) for name in gesture.get("modifiers", ())]
        x, y = (min(max(side, 0), 1) for side in (gesture.get("x", 0), gesture.get("y", 0)))
        x, y = round(x * (WIDTH - 1)), round(y * (HEIGHT - 1))
        move = ["mousemove", str(x), str(y)]
        if kind == "text":
            yield typing(text)
        elif kind == "key":
            with suppress(OrcaError):
                yield press("+".join([*held, text])), ""
        elif kind == "move" and not (following and following["type"] == "move"):
            yield move, ""
        elif kind in ("down", "up"):
            act = [f"mouse{kind}", BUTTONS[gesture.get("button", "left")]]
            keys = "+".join(held)
            yield move + (["keydown", keys, *act, "keyup", keys] if keys else act), ""
        elif kind == "wheel" and (distance := gesture.get("dy", 0)):
            notches = min(max(round(abs(distance) / NOTCH_PIXELS), 1), 10)
            yield click(x, y, WHEEL["down" if distance > 0 else "up"], notches), ""
