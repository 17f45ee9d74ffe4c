"""The schema that config.yaml and orca.yaml share, and how such a file is read."""

from pathlib import Path
from typing import Any

import msgspec
import yaml

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results import Trust

SIZE_LIMIT = 256 * 1024


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ProjectSection(Section, frozen=True):
    name: str | None = None
    default_agent: str | None = None
    worktree_base: str | None = None


class AgentSection(Section, frozen=True):
    name: str
    command: list[str] | str | None = None
    trust: Trust | None = None
    model: str | None = None


class ScriptsSection(Section, frozen=True):
    setup: str | None = None
    archive: str | None = None


class WorktreeSection(Section, frozen=True, rename="camel"):
    shared_directories: list[str] = []
    data: list[str] | None = None
    pool: str | None = None


class RaceSection(Section, frozen=True):
    check: str | None = None
    minimize: str | None = None
    maximize: str | None = None
    protect: list[str] | None = None


class Config(Section, frozen=True, rename="camel"):
    project: ProjectSection = ProjectSection()
    agents: list[AgentSection] = []
    scripts: ScriptsSection = ScriptsSection()
    worktree: WorktreeSection = WorktreeSection()
    race: RaceSection = RaceSection()
    # The Orca desktop app reads the same file, so its keys are no mistake.
    default_tabs: Any = None
    issue_command: Any = None
    environment_recipes: Any = None

    def inactive_keys(self) -> list[str]:
        values = {
            "scripts.setup": self.scripts.setup,
            "scripts.archive": self.scripts.archive,
            "worktree.sharedDirectories": self.worktree.shared_directories,
            "defaultTabs": self.default_tabs,
            "issueCommand": self.issue_command,
            "environmentRecipes": self.environment_recipes,
        }
        return [key for key, value in values.items() if value]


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


def read_config(path: Path) -> Config:
    def invalid(cause: object) -> OrcaError:
        return OrcaError("invalid_config", f"{path}: {cause}. Correct the file and try again.")

    if not path.is_file():
        return Config()
    if path.stat().st_size > SIZE_LIMIT:
        raise invalid(f"it is larger than {SIZE_LIMIT // 1024} KiB")
    try:
        with path.open("rb") as file:
            config = msgspec.convert(yaml.load(file, TextLoader) or {}, Config)
    except (yaml.YAMLError, RecursionError) as error:
        raise invalid(f"not valid YAML: {' '.join(str(error).split())}") from error
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object contains unknown field", "unknown key")
        raise invalid(cause.replace("`$.", "`")) from error
    if config.race.minimize and config.race.maximize:
        raise invalid("`race` has both `minimize` and `maximize`")
    names = [agent.name for agent in config.agents]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise invalid(f"the agent `{repeated}` appears twice")
    return config
