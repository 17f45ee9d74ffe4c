"""A bar chart as a PNG, so that the project needs no plotting library."""

import struct
import zlib

import numpy as np
import pandas as pd

HEIGHT, BAR_WIDTH, GAP = 180, 16, 4
WHITE, GREY, BLUE = (255, 255, 255), (200, 205, 212), (25, 118, 210)


def bars_and_marks(bars: "pd.Series[float]", marks: "pd.Series[float]") -> bytes:
    """A grey bar for each value of `bars`, and a blue mark for each of `marks`."""
    pixels = np.full((HEIGHT, len(bars) * (BAR_WIDTH + GAP) + GAP, 3), WHITE, np.uint8)
    scale = (HEIGHT - 10) / max(bars.max(), marks.max())
    for index, (bar, mark) in enumerate(zip(bars, marks.clip(lower=0), strict=True)):
        left = GAP + index * (BAR_WIDTH + GAP)
        column = pixels[:, left : left + BAR_WIDTH]
        column[: round(bar * scale)] = GREY
        column[round(mark * scale) :][:4] = BLUE
    return png(pixels[::-1])


def png(pixels: np.ndarray) -> bytes:
    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + rows, b"IEND")
    )
