"""The HTML that diffs and comparisons share. Nothing of a lane's is ever taken as markup."""

import base64
import re
from collections.abc import Iterable
from typing import Any

from jupyter_orca.api.wording import count, cut
from jupyter_orca.widgets.diff_labels import Grid, patch_lines
from jupyter_orca.widgets.markup import NO_MATH, escape, stylesheet

# The output is saved in the notebook, so it is kept to what a person would read there.
MOST_LINES = 400
MOST_OUTPUTS = 6
LONGEST_TEXT = 2_000
LARGEST_PLOT = 1_000_000
BITMAPS = ("image/png", "image/jpeg", "image/gif")
SVG = "image/svg+xml"
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def frame(heading: str, content: str) -> str:
    inside = part("heading", escape(heading)) + content
    return f'{stylesheet("diff")}<div class="jp-orca-patch {NO_MATH}">{inside}</div>'


def part(name: str, content: str, tag: str = "div") -> str:
    return f'<{tag} class="jp-orca-patch-{name}">{content}</{tag}>' if content else ""


def notes(texts: Iterable[str | None]) -> str:
    return "".join(part("note", escape(text or "")) for text in texts)


def patch(text: str) -> str:
    lines = patch_lines(text)
    shown = (part(kind, f"{escape(_clip(line))}\n", "span") for kind, line in lines[:MOST_LINES])
    rest = len(lines) - MOST_LINES
    more = f"{count(rest, 'more line')}; print the diff to see all" if rest > 0 else ""
    return part("lines", "".join(shown), "pre") + part("note", more)


def grid(table: Grid) -> str:
    headings, rows = table
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    body = "".join(
        "<tr>"
        + "".join(f'<td class="jp-orca-patch-is-{kind}">{escape(text)}</td>' for text, kind in row)
        + "</tr>"
        for row in rows
    )
    html = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return part("grid", html) if rows else ""


def picture(mime_type: str, data: str, alt: str) -> str:
    """As an `img`, an SVG runs no script and loads nothing."""
    return f'<img alt="{alt}" src="data:{escape(mime_type)};base64,{escape(data)}">'


def outputs(all_outputs: list[dict[str, Any]]) -> str:
    rest = len(all_outputs) - MOST_OUTPUTS
    more = part("muted", count(rest, "more output")) if rest > 0 else ""
    return "".join(map(_output, all_outputs[:MOST_OUTPUTS])) + more


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    plots = {kind: "".join(str(data[kind]).split()) for kind in BITMAPS if kind in data}
    if SVG in data:
        plots[SVG] = base64.b64encode(str(data[SVG]).encode()).decode()
    for kind, plot in plots.items():
        if len(plot) <= LARGEST_PLOT:
            return picture(kind, plot, "An output of the cell")
    if plots:
        return part("muted", "A picture that is too large to show here")
    if output.get("output_type") == "error":
        text = f"{output.get('ename')}: {output.get('evalue')}"
    else:
        text = str(output.get("text", data.get("text/plain", ", ".join(data))))
    return part("text", escape(_clip(COLOUR_CODE.sub("", text))), "pre")


def _clip(text: str) -> str:
    return cut(text, LONGEST_TEXT)
