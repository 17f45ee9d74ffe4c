import base64
import io
import random
from pathlib import Path

import pytest
from PIL import Image

import jupyter_orca as orca
from jupyter_orca.api.operations.browsing import NextFrame, PickElement, SendGestures
from jupyter_orca.client.connection import call
from tests.support import wait_for, write
from tests.support.pages import colours

BOX = (
    "<div id={} style='position:absolute;left:{}px;top:{}px;width:{}px;height:{}px;background:{}'>"
)


def test_the_element_at_a_point_is_found_and_cut_out(repo):
    """In a scrolled page, in a frame of another origin, and in a shadow root."""
    chance = random.Random(10)
    boxes = {
        name: [chance.randrange(10, 60) for _ in range(4)] for name in ("plain", "framed", "hidden")
    }
    paints = {"plain": (255, 0, 0), "framed": (0, 128, 0), "hidden": (0, 0, 255)}
    html = {name: BOX.format(name, *boxes[name], f"rgb{paints[name]}") + "</div>" for name in boxes}
    page = f"""<meta name=viewport content="width=device-width"><body style="height:3000px">
    <style>section, iframe {{position: absolute; left: 20px; width: 150px; height: 150px}}</style>
    <section style="top:1000px">{html["plain"]}</section>
    <iframe style="top:1200px;border:7px solid" sandbox srcdoc="{html["framed"]}"></iframe>
    <section id=host style="top:1400px"><template shadowrootmode=open>{html["hidden"]}</template>
    </section>"""
    write(Path(orca.worktrees.create("page").path), {"page.html": page})
    orca.goto("page.html", "page")
    origins = {"plain": (20, 100), "framed": (27, 307), "hidden": (20, 500)}

    for device, view, density in (("desktop", (1280, 800), 1), ("phone", (390, 844), 2)):
        orca.browsers.emulate(device, "page")
        orca.eval("scrollTo(0, 900)", worktree="page")
        for name, (left, top, width, height) in boxes.items():
            x, y = origins[name][0] + left + 2, origins[name][1] + top + 2
            point = [x / view[0], y / view[1]]
            picked = call(PickElement("page", point))
            assert picked["label"] == f"div#{name}"
            size, found = colours(base64.b64decode(picked["picture"]))
            assert size == (density * width, density * height)
            assert paints[name] in found and (255, 255, 255) not in found
        assert picked["selector"] == "#host #hidden"
        assert call(PickElement("page", point, outward=1))["selector"] == "#host"

    # A viewer ends up with the page as it is, and then hears nothing more.
    call(SendGestures("page", "browser", [{"type": "wheel", "x": 0.9, "y": 0.9, "dy": -100}]))
    frames = [{"seen": ""}]

    def at_rest():
        frames.append(call(NextFrame("page", "browser", seen=frames[-1]["seen"])))
        return frames[-1]["seen"] == frames[-2]["seen"]

    wait_for(at_rest)
    last = [frame["picture"] for frame in frames if frame.get("picture")][-1]
    image = Image.open(io.BytesIO(base64.b64decode(last)))
    assert image.size == (780, 1688)
    assert image.getpixel((2 * x + 6, 2 * (y + 100) + 6)) == pytest.approx((0, 0, 255), abs=12)
