"""What a widget shows is stored in the notebook's metadata, but belongs to its cell."""

import json
import re
from collections.abc import Iterable

from jupyter_orca.notebooks.document import Json

STATE = "application/vnd.jupyter.widget-state+json"
MODEL_NAMED = re.compile(r'(?:"model_id": "|IPY_MODEL_)([\w-]+)')


def models_of(metadata: Json) -> Json:
    found = metadata
    for key in ("widgets", STATE, "state"):
        found = inner if isinstance(inner := found.get(key), dict) else {}
    return found


def with_models(metadata: Json, models: Json, like: Json) -> Json:
    """`like` is metadata that has models, and so the version of their format."""
    if not models:
        return {key: value for key, value in metadata.items() if key != "widgets"}
    return metadata | {"widgets": {STATE: like["widgets"][STATE] | {"state": models}}}


def shown_by(cells: Iterable[Json], models: Json) -> Json:
    reached: set[str] = set()
    sources = [cell.get("outputs") for cell in cells]
    while sources:
        named = models.keys() & MODEL_NAMED.findall(json.dumps(sources.pop()))
        sources += [models[name] for name in named - reached]
        reached |= named
    return {name: model for name, model in models.items() if name in reached}
