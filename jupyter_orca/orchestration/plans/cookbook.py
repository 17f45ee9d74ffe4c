"""Recipes: YAML files of tasks and gates. They are shipped, the user's own, or a repository's."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError, invalid
from jupyter_orca.api.results.plans import Recipe, RecipeInput
from jupyter_orca.api.results.system import Approval
from jupyter_orca.api.wording import listed
from jupyter_orca.config.approval import describe
from jupyter_orca.config.commands import split_command
from jupyter_orca.orchestration.plans.items import converted, read_document, vetted
from jupyter_orca.store.plans import Item

Source = Literal["shipped", "user", "repository"]
SHIPPED = Path(__file__).with_name("recipes")
IN_REPOSITORY = ".orca/recipes"
SUFFIXES = (".yaml", ".yml")
PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
SHIPPING_QUESTION = "Push the merged result and open a pull request?"


class Input(Struct, forbid_unknown_fields=True):
    description: str = ""
    default: str | None = None


class Entry(Struct, forbid_unknown_fields=True):
    name: str
    title: str = ""
    spec: str = ""
    needs: list[str] = []
    agent: str | None = None
    gate: str | None = None
    use: Literal["ticket", "pull_request", "report"] | None = None


class RecipeFile(Struct, forbid_unknown_fields=True):
    tasks: list[Entry]
    description: str = ""
    objective: str = ""
    inputs: dict[str, Input] = {}
    agents: list[str] = []
    check: str | None = None


class Found(NamedTuple):
    name: str
    source: Source
    path: Path

    def read(self) -> RecipeFile:
        recipe: RecipeFile = converted(read_document(self.path), RecipeFile, self.path.name)
        # With stand-ins for the inputs, so that a mistake shows before anything is asked for.
        filled(recipe, dict.fromkeys(recipe.inputs, "…"))
        return recipe


def _item(entry: Entry) -> Item:
    if entry.gate is not None and (entry.spec or entry.use not in (None, "pull_request")):
        raise invalid(f"The gate {entry.name} only asks its question. Make the rest another task.")
    if entry.agent and (entry.gate or entry.use):
        raise invalid(f"No agent does {entry.name}, so leave out its `agent`.")
    spec = entry.gate or entry.spec or (SHIPPING_QUESTION if entry.use == "pull_request" else "")
    return Item(
        name=entry.name,
        title=entry.title,
        spec=spec,
        needs=entry.needs,
        agent=entry.agent,
        kind=entry.use or ("agent" if entry.gate is None else "gate"),
    )


def filled(recipe: RecipeFile, given: Mapping[str, str]) -> tuple[str, list[Item]]:
    """The objective and the tasks. Inputs are text for agents, and never enter a command."""
    if unknown := [name for name in given if name not in recipe.inputs]:
        takes = listed(recipe.inputs, 20) or "none"
        raise invalid(f"The recipe has no input {unknown[0]!r}. It takes: {takes}.")
    values = {name: given.get(name) or each.default for name, each in recipe.inputs.items()}
    for name, value in values.items():
        if value is None:
            meaning = f" ({text})" if (text := recipe.inputs[name].description) else ""
            raise invalid(f"The recipe needs the input `{name}`{meaning}. Give {name}=VALUE.")
    if any(name in values for name in PLACEHOLDER.findall(recipe.check or "")):
        raise invalid("An input can't be part of the `check`, which is a command. Remove it there.")

    def fill(text: str) -> str:
        # Other braces stay: a spec may well quote a dbt or Jinja template.
        return PLACEHOLDER.sub(lambda m: (values[m[1]] or "") if m[1] in values else m[0], text)

    items = map(_item, recipe.tasks)
    return fill(recipe.objective or recipe.description).strip(), vetted(
        replace(item, title=fill(item.title), spec=fill(item.spec)) for item in items
    )


def recipe_approval(name: str, check: str, root: Path, approved: Container[str]) -> Approval:
    words = [check, *split_command(check, operators=True)]
    return describe(f"the check of recipe {name}", check, words, root, approved)


class Cookbook:
    def __init__(self, home: Path) -> None:
        self._home = home
        # Files that were asked for by their path, by repository, for `approve` to show too.
        self._strays: defaultdict[Path, set[Found]] = defaultdict(set)

    def find(self, name: str, root: Path, folder: Path) -> Found:
        known = self._known(root)
        if name in known:
            return known[name]
        if not (name.endswith(SUFFIXES) or "/" in name):
            raise OrcaError("not_found", f"No recipe {name!r}. There are: {listed(known, 20)}.")
        path = Path(os.path.abspath(folder / os.path.expanduser(name)))
        if same := next((found for found in known.values() if found.path == path), None):
            return same
        # Wherever it lies, it may have come with someone's repository.
        self._strays[root].add(found := Found(path.stem, "repository", path))
        return found

    def listing(self, root: Path | None) -> list[Recipe]:
        return [_described(found) for found in self._known(root).values()]

    def approvals(self, root: Path, approved: Container[str]) -> list[Approval]:
        items = {}
        for found in (*self._known(root).values(), *self._strays.get(root, ())):
            try:
                if found.source == "repository" and (check := found.read().check):
                    approval = recipe_approval(found.name, check, root, approved)
                    items[approval["digest"]] = approval
            except OrcaError:
                continue  # it can't run either
        return list(items.values())

    def _known(self, root: Path | None) -> dict[str, Found]:
        """A repository can't put its own in the place of one that the user knows."""
        folders: dict[Source, Path | None] = {
            "repository": root and root / IN_REPOSITORY,
            "shipped": SHIPPED,
            "user": self._home / "recipes",
        }
        known = {
            path.stem: Found(path.stem, source, path)
            for source, folder in folders.items()
            for path in (folder.glob("*") if folder else ())
            if path.suffix in SUFFIXES
        }
        return dict(sorted(known.items()))


def _described(found: Found) -> Recipe:
    try:
        recipe, problem = found.read(), ""
    except (OrcaError, OSError) as error:
        recipe, problem = RecipeFile(tasks=[]), str(error)
    return Recipe(
        name=found.name,
        description=recipe.description,
        source=found.source,
        path=str(found.path),
        inputs=[
            RecipeInput(name=name, description=each.description, default=each.default)
            for name, each in recipe.inputs.items()
        ],
        tasks=[entry.name for entry in recipe.tasks],
        problem=problem,
    )
