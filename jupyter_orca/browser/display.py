"""A private X display in memory. Only who has its cookie can show on it, see it or type on it."""

import base64
import concurrent.futures
import io
import os
import secrets
import struct
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

from PIL import Image

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import Gesture, ScreenFrame, ScreenState, VirtualDisplay
from jupyter_orca.browser import xinput
from jupyter_orca.browser.running import Running
from jupyter_orca.browser.view import FRAME_PATIENCE
from jupyter_orca.browser.xinput import HEIGHT, WIDTH

# Far from the numbers of real desktops and of ssh's forwarding.
NUMBERS = range(1000, 9000)
LOOK_SECONDS = 0.04
# Its input is a pipe from the engine, so Xvfb ends and the folder goes even if that is killed.
KEEPER = """
folder=$1; shift
"$@" </dev/null & server=$!
exec >&-
read -r _
kill $server; wait $server; rm -r "$folder"
"""
# Otherwise a toolkit would find the user's real desktop.
REAL_DESKTOP = ("WAYLAND_DISPLAY", "WAYLAND_SOCKET", "SESSION_MANAGER", "DESKTOP_STARTUP_ID")
ONLY_X11 = {
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    "SDL_VIDEODRIVER": "x11",
    "XDG_SESSION_TYPE": "x11",
}


class Display(Running):
    def __init__(self, program: str, idle_seconds: float) -> None:
        super().__init__(idle_seconds)
        self._program = program
        self._ready: concurrent.futures.Future[tuple[int, Path]] = concurrent.futures.Future()

    def variables(self, env: dict[str, str]) -> dict[str, str]:
        number, folder = self._ready.result()
        kept = {name: value for name, value in env.items() if name not in REAL_DESKTOP}
        return kept | ONLY_X11 | {"DISPLAY": f":{number}", "XAUTHORITY": str(folder / "cookie")}

    def describe(self) -> VirtualDisplay:
        env = self.variables({})
        return VirtualDisplay(
            display=env["DISPLAY"],
            xauthority=env["XAUTHORITY"],
            width=WIDTH,
            height=HEIGHT,
            windows=[self._xdotool(["getwindowname", id]).stdout.strip() for id in self.windows()],
        )

    def windows(self) -> list[str]:
        """The ids of those that are shown and have a title."""
        return self._xdotool(["search", "--onlyvisible", "--name", "."]).stdout.split()

    def point_at(self, window: str) -> None:
        """There is no window manager, so keys go to the window under the pointer."""
        self._xdotool(["mousemove", "--window", window, "2", "2"])

    def send(self, words: list[str], text: str = "") -> None:
        with self.in_use():
            done = self._xdotool(words, text)
        if "No such key" in done.stderr + done.stdout:
            raise xinput.unknown_key(words[-1].removesuffix("+"))
        if done.returncode:
            raise OrcaError("unavailable", f"xdotool failed: {done.stderr.strip()[:300]}")

    def perform(self, gestures: list[Gesture]) -> None:
        for words, text in xinput.commands(gestures):
            self._xdotool(words, text)

    def screenshot(self) -> bytes:
        return _encoded(self._pixels(), format="PNG")

    def frame(self, seen: str) -> ScreenFrame:
        deadline = time.monotonic() + FRAME_PATIENCE
        while (mark := str(zlib.crc32(pixels := self._pixels()))) == seen:
            if time.monotonic() > deadline or self.stopping.wait(LOOK_SECONDS):
                break
        jpeg = b"" if mark == seen else _encoded(pixels, format="JPEG", quality=85, subsampling=0)
        state = ScreenState(
            url="",
            title="",
            device="desktop",
            width=WIDTH,
            height=HEIGHT,
            loading=False,
            notice="",
            dialog=None,
            copied="",
        )
        return ScreenFrame(state=state, picture=base64.b64encode(jpeg).decode() or None, seen=mark)

    def _pixels(self) -> bytes:
        """Xvfb keeps its screen in an XWD file, which ends with them."""
        try:
            with open(self._ready.result()[1] / "Xvfb_screen0", "rb") as file:
                file.seek(-4 * WIDTH * HEIGHT, os.SEEK_END)
                return file.read()
        except FileNotFoundError:
            raise OrcaError("unavailable", "The display has closed. Try again.") from None

    def _xdotool(self, words: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
        env = self.variables({"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"})
        try:
            return subprocess.run(
                ["xdotool", *words],
                input=text,
                env=env,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=20 + len(text) / 5,
            )
        except subprocess.TimeoutExpired:
            raise OrcaError("timeout", "The display doesn't answer. Stop it.") from None

    def _live(self) -> None:
        try:
            # Another user may take the same number at the same moment.
            if not any(self._serve(number) for number in _free_numbers(3)):
                raise OrcaError("unavailable", "Xvfb did not start. Run it by hand to see why.")
        except (OrcaError, OSError) as error:
            if not self._ready.done():
                self._ready.set_exception(error)
        finally:
            self.stopping.set()

    def _serve(self, number: int) -> bool:
        """False if it didn't start."""
        folder = Path(tempfile.mkdtemp(prefix="orca-display-", dir="/tmp"))
        (folder / "cookie").write_bytes(_authority(number))
        command = [
            *("/bin/sh", "-c", KEEPER, "sh", str(folder), self._program, f":{number}"),
            *("-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", str(folder), "-noreset"),
            *("-auth", str(folder / "cookie"), "-nolisten", "tcp", "-displayfd", "1", "-s", "0"),
        ]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=nowhere, cwd="/", start_new_session=True
        ) as keeper:
            if not (keeper.stdout and keeper.stdout.readline()):
                return False
            self._ready.set_result((number, folder))
            self._keep()
        return True

    def _answers(self) -> bool:
        return self._xdotool(["getmouselocation"]).returncode == 0

    def _keep(self) -> None:
        while not self.stopping.wait(min(self._idle_seconds / 2, 5)) and self._answers():
            # A window may hold unsaved work.
            if self.windows():
                self.claim()
            self.stop_if_idle()
        self.stopping.set()


def _free_numbers(count: int) -> list[int]:
    numbers = secrets.SystemRandom().sample(NUMBERS, 100)
    return [number for number in numbers if not os.path.exists(f"/tmp/.X11-unix/X{number}")][:count]


def _authority(number: int) -> bytes:
    fields = (b"", str(number).encode(), b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    any_host = b"\xff\xff"
    return any_host + b"".join(struct.pack(">H", len(field)) + field for field in fields)


def _encoded(pixels: bytes, format: str, **options: int) -> bytes:
    output = io.BytesIO()
    Image.frombytes("RGB", (WIDTH, HEIGHT), pixels, "raw", "BGRX").save(output, format, **options)
    return output.getvalue()
