"""Both sides of a changed image."""

import base64

from jupyter_orca.api.results.diffs import Image, ImageDiff
from jupyter_orca.api.wording import format_size
from jupyter_orca.review.changes import IMAGE_TYPES, Change, Changes, suffix
from jupyter_orca.worktrees.sides import Side

IMAGE_LIMIT = 20 * 10**6


def image_diff(changes: Changes, change: Change) -> ImageDiff:
    sides = (changes.old, change.old_path), (changes.new, change.path)
    if max(side.size(path) or 0 for side, path in sides) > IMAGE_LIMIT:
        note = f"Too large to show: the limit is {format_size(IMAGE_LIMIT)}."
        return ImageDiff(before=None, after=None, note=note)
    return ImageDiff(before=_image(*sides[0]), after=_image(*sides[1]), note=None)


def _image(side: Side, path: str) -> Image | None:
    if (content := side.read(path)) is None:
        return None
    return Image(mime_type=IMAGE_TYPES[suffix(path)], data=base64.b64encode(content).decode())
