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
EDGES = """(node, inner) => {
  const [box, style] = [node.getBoundingClientRect(), getComputedStyle(node)];
  const inset = side =>
    parseFloat(style[`border${side}Width`]) + parseFloat(style[`padding${side}`]);
  return ['Left', 'Top', 'Right', 'Bottom'].map(
    (side, index) => box[side.toLowerCase()] + (inner ? (index < 2 ? 1 : -1) * inset(side) : 0)
  );
}"""
SELECTION = """node => node.selectionEnd > node.selectionStart && node.type !== 'password'
  ? node.value.slice(node.selectionStart, node.selectionEnd) : String(getSelection())"""


class Description(msgspec.Struct):
    label: str
    selector: str = ""
    html: str = ""
    css: str = ""


async def page_point(window: Window, x: float, y: float) -> tuple[float, float]:
    """CSS pixels, for fractions of the view."""
    width, height, mobile, _ = window.view.metrics
    scale = (await window.viewport())["scale"] if mobile else 1
    return x * width / scale, y * height / scale


async def element_at(window: Window, point: list[float] | None, outward: int) -> ElementHandle:
    """Without a point, the one with the focus. Frames and shadow roots are looked into."""
    frame, at = window.page.main_frame, None
    if point:
        left, top, width, height = await _view(window)
        at = [left + point[0] * width, top + point[1] * height]
    while element := (await frame.evaluate_handle(INNERMOST, at)).as_element():
        if not (inner := await element.content_frame()):
            ancestor = await element.evaluate_handle(ANCESTOR, min(outward, 1000))
            return ancestor.as_element() or element
        left, top, *_ = await element.evaluate(EDGES, True)
        frame, at = inner, at and [at[0] - left, at[1] - top]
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


async def _view(window: Window) -> tuple[float, float, float, float]:
    """The part of the layout that is shown, which on a phone may be less than all."""
    viewport = await window.viewport()
    return viewport["offsetX"], viewport["offsetY"], *await page_point(window, 1, 1)


async def _box_in_view(window: Window, element: ElementHandle) -> list[float]:
    """Playwright's own box misses the border of a frame from another origin."""
    edges, frame = await element.evaluate(EDGES, False), await element.owner_frame()
    while frame and frame.parent_frame:
        left, top, right, bottom = await (await frame.frame_element()).evaluate(EDGES, True)
        sides = zip(edges, 2 * [(left, right), (top, bottom)], strict=True)
        edges = [min(low + max(edge, 0), high) for edge, (low, high) in sides]
        frame = frame.parent_frame
    x, y, width, height = await _view(window)
    left, right = (min(max((edge - x) / width, 0), 1) for edge in edges[::2])
    top, bottom = (min(max((edge - y) / height, 0), 1) for edge in edges[1::2])
    return [left, top, right - left, bottom - top]


def _cropped(png: bytes, box: list[float]) -> bytes:
    image, output = Image.open(io.BytesIO(png)), io.BytesIO()
    left, top = round(box[0] * image.width), round(box[1] * image.height)
    right, bottom = round((box[0] + box[2]) * image.width), round((box[1] + box[3]) * image.height)
    image.crop((left, top, max(right, left + 1), max(bottom, top + 1))).save(output, "PNG")
    return output.getvalue()
