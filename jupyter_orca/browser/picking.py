"""Design Mode: find the element at a point, describe it, and cut out its picture."""

import asyncio
import base64
import io
from pathlib import Path

import msgspec
from PIL import Image
from playwright.async_api import ElementHandle

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import PickedElement
from jupyter_orca.browser.gestures import page_point
from jupyter_orca.browser.window import Window

DESCRIBE = Path(__file__).with_name("element.js").read_text(encoding="utf-8")
INNERMOST = """point => {
  const find = root => (point ? root.elementFromPoint(...point) : root.activeElement);
  let node = find(document) ?? document.documentElement;
  while (node.shadowRoot && ![null, node].includes(find(node.shadowRoot))) {
    node = find(node.shadowRoot);
  }
  return node;
}"""
ANCESTOR = """(node, levels) => {
  while (levels-- > 0) node = node.parentElement ?? node.getRootNode().host ?? node;
  return node;
}"""
SELECTION = """node => node.selectionEnd > node.selectionStart && node.type !== 'password'
  ? node.value.slice(node.selectionStart, node.selectionEnd) : String(getSelection())"""


class Description(msgspec.Struct):
    label: str
    selector: str = ""
    html: str = ""
    css: str = ""


async def element_at(window: Window, point: list[float] | None, outward: int) -> ElementHandle:
    """Without a point, the one with the focus. Frames and shadow roots are looked into."""
    at = await page_point(window, *point) if point else None
    frame, local = window.page.main_frame, at
    while element := (await frame.evaluate_handle(INNERMOST, local and list(local))).as_element():
        inner = await element.content_frame()
        if not (inner and (box := await element.bounding_box())):
            ancestor = await element.evaluate_handle(ANCESTOR, min(outward, 1000))
            return ancestor.as_element() or element
        left, top = await element.evaluate("node => [node.clientLeft, node.clientTop]")
        frame, local = inner, at and (at[0] - box["x"] - left, at[1] - box["y"] - top)
    raise OrcaError("not_found", "There is no element there.")


async def selection(window: Window) -> str:
    return str(await (await element_at(window, None, 0)).evaluate(SELECTION))


async def describe(window: Window, element: ElementHandle, details: bool) -> PickedElement:
    try:
        found = msgspec.convert(await element.evaluate(DESCRIBE, details), Description)
    except msgspec.ValidationError:
        raise OrcaError("refused", "The page's scripts hide that element from us.") from None
    page, (width, height, mobile, _) = window.view.page(), window.view.metrics
    frame = await element.owner_frame() if details else None
    inside = f", in the frame {frame.url[:200]}" if frame and frame.parent_frame else ""
    picture = base64.b64encode(await picture_of(window, element)).decode() if details else None
    return PickedElement(
        page=page["url"],
        label=found.label[:80],
        box=await _box_in_view(window, element),
        selector=found.selector,
        html=found.html,
        css=found.css,
        view=f"{page['device'] if mobile else 'desktop'}, {width} x {height}{inside}",
        picture=picture,
    )


async def picture_of(window: Window, element: ElementHandle) -> bytes:
    """The part of it that is in view, cut from what the user sees. Nothing scrolls for it."""
    box = await _box_in_view(window, element)
    if not (box[2] and box[3]):
        raise OrcaError("refused", "That element is not in view. Choose one that is.")
    return await asyncio.to_thread(_cropped, await window.camera.capture(), box)


async def _box_in_view(window: Window, element: ElementHandle) -> list[float]:
    if not (box := await element.bounding_box()):
        return [0, 0, 0, 0]
    width, height = await page_point(window, 1, 1)
    left, right = (min(max(x / width, 0), 1) for x in (box["x"], box["x"] + box["width"]))
    top, bottom = (min(max(y / height, 0), 1) for y in (box["y"], box["y"] + box["height"]))
    return [left, top, right - left, bottom - top]


def _cropped(png: bytes, box: list[float]) -> bytes:
    image, output = Image.open(io.BytesIO(png)), io.BytesIO()
    left, top = round(box[0] * image.width), round(box[1] * image.height)
    right, bottom = round((box[0] + box[2]) * image.width), round((box[1] + box[3]) * image.height)
    image.crop((left, top, max(right, left + 1), max(bottom, top + 1))).save(output, "PNG")
    return output.getvalue()
