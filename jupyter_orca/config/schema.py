"""The schema that config.yaml and orca.yaml share, and how such a file is read.

Each key's annotation is its description in docs/configuration.md.
"""

import io
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import yaml

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.common import DataMode, Trust
from jupyter_orca.config.browser import BrowserSection
from jupyter_orca.config.fleet import FleetSection
from jupyter_orca.config.machines import MachineRecipe
from jupyter_orca.config.sections import NUMBER, Section, SharedSection
from jupyter_orca.config.trackers import ForgeKind, TrackersSection

SIZE_LIMIT = 256 * 1024
CHOICES = {".trust": Trust, ".data": DataMode, ".hosts": ForgeKind}


class ProjectSection(Section, frozen=True):
    name: Annotated[str | None, "The repository's name in the panel"] = None
    default_agent: Annotated[str | None, "The agent when none is named (default: claude)"] = None
    worktree_base: Annotated[
        str | None, "What new worktrees start from; races start from your files"
    ] = None


class AgentSection(Section, frozen=True):
    name: Annotated[str, "A preset's name, or a new one"]
    command: Annotated[list[str] | str | None, "Your own program, or where a preset's is"] = None
    trust: Annotated[Trust | None, "What it may do unasked (default: auto-edit)"] = None
    model: Annotated[str | None, "Its model"] = None
    effort: Annotated[str | None, "How hard the model thinks"] = None
    account: Annotated[str | None, "Its account; only in config.yaml"] = None
    preset: Annotated[str | None, "Run it as this preset"] = None


class ScriptsSection(SharedSection, frozen=True):
    setup: Annotated[str | None, "Runs in each new worktree"] = None
    archive: Annotated[str | None, "Runs before a worktree is removed"] = None


class WorktreeSection(SharedSection, frozen=True):
    shared_directories: Annotated[list[str], "Ignored folders to link to; both files count"] = []
    data: Annotated[list[str] | dict[str, DataMode] | None, "The default `data`"] = None
    pool: Annotated[
        str | None, "Prepared checkouts: 0 to 16, or off (default: 3); only in config.yaml", NUMBER
    ] = None


class TabSection(SharedSection, frozen=True):
    title: Annotated[str | None, "The tab's title"] = None
    command: Annotated[str | None, "What it runs (default: a shell)"] = None


class RaceSection(Section, frozen=True):
    check: Annotated[str | None, "The default check; it runs at the repository's root"] = None
    minimize: Annotated[str | None, "The default metric, lowest first"] = None
    maximize: Annotated[str | None, "The default metric, highest first"] = None
    protect: Annotated[list[str] | None, "Paths that the check takes from your files"] = None


class PriceSection(Section, frozen=True):
    model: Annotated[str, "A model's name, in which * matches anything"]
    input: Annotated[str, "Dollars for a million input tokens", NUMBER]
    output: Annotated[str, "The same for output", NUMBER]
    cached: Annotated[str | None, "For cached input (default: as input)", NUMBER] = None
    cache_write: Annotated[
        str | None, "For input that is written to the cache (default: as input)", NUMBER
    ] = None


class Config(SharedSection, frozen=True):
    project: Annotated[ProjectSection, "The repository"] = ProjectSection()
    agents: Annotated[list[AgentSection], "Your own agents, and the settings of any"] = []
    scripts: Annotated[ScriptsSection, "Shell scripts for a worktree's start and end"] = (
        ScriptsSection()
    )
    worktree: Annotated[WorktreeSection, "What worktrees get besides a checkout"] = (
        WorktreeSection()
    )
    race: Annotated[RaceSection, "Defaults for races"] = RaceSection()
    prices: Annotated[list[PriceSection], "What tokens cost; only in config.yaml"] = []
    default_tabs: Annotated[list[TabSection] | None, "Terminals that open in a new worktree"] = None
    environment_recipes: Annotated[list[MachineRecipe], "Machine recipes"] = []
    fleet: Annotated[FleetSection, "The queue; only in config.yaml"] = FleetSection()
    trackers: Annotated[TrackersSection, "Where tickets come from"] = TrackersSection()
    browser: Annotated[BrowserSection, "The browser and display; only in config.yaml"] = (
        BrowserSection()
    )


def data_modes(
    data: list[str] | Mapping[str, DataMode], folder: Path
) -> list[tuple[str, DataMode]]:
    """Each path with its mode. `year=2024` may be a folder's name, so what exists is a path."""
    if isinstance(data, Mapping):
        return list(data.items())
    modes: list[tuple[str, DataMode]] = []
    for item in data:
        path, _, word = item.rpartition("=")
        mode = next((mode for mode in get_args(DataMode) if mode == word), None)
        if not path or (folder / item).exists():
            modes.append((item, "auto"))
        elif not mode and (folder / path).exists():
            choices = ", ".join(get_args(DataMode))
            raise OrcaError("invalid_argument", f"The mode in {item!r} must be one of {choices}.")
        else:
            modes.append((path, mode) if mode else (item, "auto"))
    return modes


def _unknown_keys(given: Any, parsed: Any, prefix: str = "") -> list[str]:
    if isinstance(parsed, list):
        pairs = zip(given, parsed, strict=True)
        return list({key: None for pair in pairs for key in _unknown_keys(*pair, prefix)})
    if not isinstance(parsed, SharedSection):
        return []
    names = dict(zip(parsed.__struct_encode_fields__, parsed.__struct_fields__, strict=True))
    return [
        unknown
        for key, value in given.items()
        for unknown in (
            _unknown_keys(value, getattr(parsed, names[key]), f"{prefix}{key}.")
            if key in names
            else [f"{prefix}{key}"]
        )
    ]


class TextLoader(yaml.SafeLoader):
    """Every value is text (`check: true`, `[sleep, 5]`), and a key without one isn't set."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                problem = f"the key `{key.value}` appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return {key: value for key, value in mapping.items() if value is not None}


def mismatch(error: msgspec.ValidationError) -> str:
    """How a file differs from its schema, in the words of those who write such files."""
    cause = str(error).replace("Object contains unknown field", "unknown key")
    for key, choices in CHOICES.items():
        if cause.startswith("Invalid enum") and key in cause.rpartition(" - at ")[2]:
            cause += f", which takes {', '.join(get_args(choices))}"
    return cause.replace("`$.", "`").replace(" enum value", " value")


@lru_cache(maxsize=16)
def _parsed(path: Path, content: bytes) -> Any:
    """Starting one agent reads the files several times, and PyYAML is slow."""
    stream = io.BytesIO(content)
    stream.name = str(path)  # errors then name the file, and don't quote its lines
    return yaml.load(stream, TextLoader) or {}


def read_config(path: Path) -> tuple[Config, list[str]]:
    """The file's values, and its keys that we don't act on."""

    def invalid(cause: object) -> OrcaError:
        return OrcaError("invalid_config", f"{path}: {cause}. Correct the file and try again.")

    if not path.is_file():
        return Config(), []
    if path.stat().st_size > SIZE_LIMIT:
        raise invalid(f"it is larger than {SIZE_LIMIT // 1024} KiB")
    try:
        given = _parsed(path, path.read_bytes())
        config = msgspec.convert(given, Config)
    except (yaml.YAMLError, RecursionError) as error:
        raise invalid(f"not valid YAML: {' '.join(str(error).split())}") from error
    except msgspec.ValidationError as error:
        raise invalid(mismatch(error)) from error
    if config.race.minimize and config.race.maximize:
        raise invalid("`race` has both `minimize` and `maximize`")
    names = [agent.name for agent in config.agents]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise invalid(f"the agent `{repeated}` appears twice")
    return config, _unknown_keys(given, config)
