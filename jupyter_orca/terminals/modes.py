"""The settings that a program made long ago and that a new viewer still needs."""

ALTERNATE_SCREEN = (47, 1047, 1049)
FOCUS_REPORTS = 1004
BRACKETED_PASTE = 2004
_ON_BY_DEFAULT = (7, 25)  # wrapping, a visible cursor
_MOUSE = (9, 1000, 1002, 1003, 1006, 1016)
_KEYS_AND_CURSOR = (1, 6, 12, 45, 66)
_KNOWN = {
    *ALTERNATE_SCREEN,
    *_ON_BY_DEFAULT,
    *_MOUSE,
    *_KEYS_AND_CURSOR,
    FOCUS_REPORTS,
    BRACKETED_PASTE,
}
_KEYPAD = 66


class Modes:
    """DEC private modes and the scrolling region."""

    def __init__(self) -> None:
        # In order of last change: mouse modes override each other.
        self._changed: dict[int, bool] = {}
        self.margins = b""

    def set(self, mode: int, on: bool) -> None:
        if mode in _KNOWN:
            self._changed.pop(mode, None)
            self._changed[mode] = on

    def set_keypad(self, on: bool) -> None:
        self.set(_KEYPAD, on)

    def get(self, mode: int) -> bool | None:
        """None for a mode that isn't tracked."""
        return self._changed.get(mode, mode in _ON_BY_DEFAULT) if mode in _KNOWN else None

    def reset(self, *, soft: bool) -> None:
        kept = (*ALTERNATE_SCREEN, *_MOUSE) if soft else ()
        self._changed = {mode: on for mode, on in self._changed.items() if mode in kept}
        self.margins = b""

    @property
    def alternate_screen(self) -> bool:
        switches = [on for mode, on in self._changed.items() if mode in ALTERNATE_SCREEN]
        return bool(switches) and switches[-1]

    def sequences(self) -> bytes:
        """What puts a fresh terminal into these modes."""
        switches = (
            b"\x1b[?%d%s" % (mode, b"h" if on else b"l") for mode, on in self._changed.items()
        )
        return b"".join(switches) + self.margins
