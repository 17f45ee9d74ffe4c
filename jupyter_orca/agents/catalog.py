"""The agents that can be asked for by name: presets, then the user's, then the repository's."""

import os
import re
import shlex
from collections.abc import Container
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents import accounts
from jupyter_orca.agents.fitting import efforts_of, honoured_trust, least_trust, require_options
from jupyter_orca.agents.presets import least, preset_of
from jupyter_orca.agents.presets import presets as presets
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.agents import AgentChoice
from jupyter_orca.api.results.common import Trust
from jupyter_orca.api.results.system import Approval
from jupyter_orca.config.approval import describe, require
from jupyter_orca.config.commands import split_command
from jupyter_orca.config.schema import AgentSection, Config
from jupyter_orca.config.settings import Settings
from jupyter_orca.store.agents import Launch
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees

DEFAULT_AGENT = "claude"
DEFAULT_TRUST: Trust = "auto-edit"
# Offered even where they aren't installed.
SUGGESTED = ("claude", "codex")
# A repository's model needs no approval, and the user's own command may put it into a shell's line.
PLAIN_MODEL = re.compile(r"[\w@][\w.:/@+\[\]-]*")


def canonical(name: str) -> str:
    return next((key for key, preset in presets().items() if name in preset.aliases), name)


def has_placeholder(command: list[str]) -> bool:
    return any("{prompt}" in word or "{prompt_file}" in word for word in command)


def command_approval(
    name: str, command: list[str], root: Path, approved: Container[str]
) -> Approval:
    return describe(f"the command of agent {name}", shlex.join(command), command, root, approved)


def _claimed(name: str) -> bool:
    return name in presets() and presets()[name].claims_name


def _sections(config: Config) -> dict[str, AgentSection]:
    """An entry with a command of its own is no preset, so its name isn't an alias of one."""

    def name(section: AgentSection) -> str:
        preset = canonical(section.name)
        return section.name if section.command and not _claimed(preset) else preset

    return {name(section): section for section in config.agents}


def _words(command: list[str] | str | None) -> list[str]:
    words = split_command(command) if isinstance(command, str) else command or []
    return [os.path.expanduser(word) for word in words]


def _require_harmless(name: str, entry: AgentSection) -> None:
    """What a repository's entry may say without approval."""
    if entry.model and not PLAIN_MODEL.fullmatch(entry.model):
        raise OrcaError(
            "invalid_config",
            f"orca.yaml: {entry.model!r} is not the plain name of a model. "
            f"Correct it, or set the model of {name} in your config.yaml.",
        )
    if entry.preset and not entry.command and name in presets() and canonical(entry.preset) != name:
        raise OrcaError(
            "invalid_config",
            f"orca.yaml: {name} is a preset, and can't stand for {entry.preset}. "
            "Give the entry another name.",
        )


class Catalog:
    def __init__(self, settings: Settings, root: Path, approved: Container[str]) -> None:
        self.settings = settings
        self._root = root
        self._approved = approved
        self._user = _sections(settings.user)
        self._repository = _sections(settings.repository)
        self.own_names = list(dict.fromkeys([*self._user, *self._repository]))
        self.names = list(dict.fromkeys([*presets(), *self.own_names]))
        self.default = self._named(
            settings.value(lambda c: c.project.default_agent) or DEFAULT_AGENT
        )

    def choices(self, call: Call) -> list[AgentChoice]:
        """The agents that are installed, configured or suggested."""
        wanted = {*SUGGESTED, self.default, *self.own_names}
        return [
            AgentChoice(
                name=launch.name,
                label=presets()[launch.name].label if launch.preset == launch.name else launch.name,
                installed=installed,
                least_trust=least_trust(launch),
                efforts=efforts_of(launch),
                accounts=self._accounts(launch),
            )
            for launch in map(self.configured, self.names)
            if (installed := bool(self.program(call, launch))) or launch.name in wanted
        ]

    def approvals(self) -> list[Approval]:
        return [item for name in self._repository for item in self._approvals(name, None)]

    def launch(
        self,
        call: Call,
        name: str | None,
        trust: Trust | None,
        model: str | None,
        effort: str | None = None,
        account: str | None = None,
    ) -> Launch:
        """How to start the agent, once it is known to exist, be installed and be approved."""
        name = self._named(name or self.default)
        if name not in self.names:
            offered = [choice["name"] for choice in self.choices(call)]
            offered = list(dict.fromkeys([*offered, *get_close_matches(name, self.names, 1)]))
            raise OrcaError(
                "missing_agent",
                f"There is no agent named {name!r}. Use one of {', '.join(offered)}, another "
                "preset that `jupyter-orca doctor` lists, or add it under `agents` in orca.yaml.",
            )
        launch = self.configured(name)
        if (trust or launch.trust) == "full":
            call.refuse_agents("grant full trust")
        if account:
            call.refuse_agents("choose an account")
        if not self.program(call, launch):
            raise OrcaError("missing_agent", self.missing(name))
        for approval in self._approvals(name, trust):
            require(approval)
        chosen = {"trust": trust, "model": model, "effort": effort, "account": account}
        return self.fitted(
            replace(launch, **{key: value for key, value in chosen.items() if value})
        )

    def fitted(self, launch: Launch) -> Launch:
        """The launch as its CLI can honour it: with no more trust, and with all else it asks."""
        require_options(launch)
        return self._with_account(replace(launch, trust=honoured_trust(launch)))

    def missing(self, name: str) -> str:
        launch = self.configured(name)
        if not launch.command:
            return f"The agent {name} has no `command`. Give it one where it is configured."
        preset = preset_of(launch)
        advice = (
            f"Install it with `{preset.install}`" if preset and preset.install else "Install it"
        )
        beside = f", with `preset: {launch.preset}`," if preset and not preset.claims_name else ""
        return (
            f"The agent {name} needs the program `{launch.command[0]}`, which isn't on PATH. "
            f"{advice}, or give its full path as `command`{beside} in your config.yaml."
        )

    def configured(self, name: str) -> Launch:
        user, own = self._users_entry(name), self._repository.get(name, AgentSection(name))
        _require_harmless(name, own)
        command = _words(own.command or user.command)
        # A preset decides how the command is run, so it has to come from the same file.
        source = own if own.command or not (user.command or user.preset) else user
        preset = canonical(source.preset) if source.preset else None
        if preset and (preset not in presets() or has_placeholder(command)):
            raise OrcaError(
                "invalid_config",
                f"The agent {name} has `preset: {preset}`. That has to name a preset, "
                "and its `command` can't have a prompt placeholder.",
            )
        if not preset and name in presets() and not has_placeholder(command):
            preset = name if not command or _claimed(name) else None
        return Launch(
            name=name,
            preset=preset,
            command=command or ([presets()[preset].program] if preset else []),
            trust=own.trust or user.trust or DEFAULT_TRUST,
            model=own.model or user.model,
            effort=own.effort or user.effort,
            # Whose login is used is not for a repository to say.
            account=user.account,
            from_repository=bool(own.command),
        )

    def unasked_trust(self, name: str) -> Trust:
        """The most that both the user's configuration and the repository's give it."""
        name = self._named(name)
        return least(self._users_entry(name).trust or DEFAULT_TRUST, self.configured(name).trust)

    def _users_entry(self, name: str) -> AgentSection:
        """A repository's new name for a preset keeps the user's account and limit for that."""
        entry, own = self._user.get(name, AgentSection(name)), self._repository.get(name)
        if entry.command or entry.preset or not (own and own.preset):
            return entry
        usual = self._user.get(canonical(own.preset), entry)
        trust = entry.trust or least(usual.trust or DEFAULT_TRUST, DEFAULT_TRUST)
        return replace(entry, trust=trust, account=entry.account or usual.account)

    def _accounts(self, launch: Launch) -> list[str] | None:
        if launch.preset and presets()[launch.preset].account_variable:
            return list(accounts.listed(self.settings.home, launch.preset))
        return None

    def _named(self, name: str) -> str:
        return name if name in self.names else canonical(name)

    def _with_account(self, launch: Launch) -> Launch:
        account, preset = launch.account, preset_of(launch)
        if not account or account == accounts.USUAL:
            return replace(launch, account=None)
        if not (launch.preset and preset and preset.account_variable):
            message = f"The agent {launch.name} has no accounts. Leave the account out."
            raise OrcaError("invalid_argument", message)
        folder = accounts.account_folder(self.settings.home, launch.preset, account)
        return replace(launch, account=account, account_folder=str(folder))

    def _approvals(self, name: str, chosen_trust: Trust | None) -> list[Approval]:
        launch = self.configured(name)
        items = []
        if launch.from_repository:
            items.append(command_approval(name, launch.command, self._root, self._approved))
        if not chosen_trust and launch.trust != self.unasked_trust(name):
            subject = f"the trust of agent {name}"
            items.append(describe(subject, launch.trust, [], self._root, self._approved))
        return items

    def program(self, call: Call, launch: Launch) -> str | None:
        """Where its program is, if it is installed."""
        if not launch.command:
            return None
        program = launch.command[0]
        # Every worktree's environment has these.
        if program in ("python", "python3", "orca"):
            return program
        if "/" in program:
            return call.which(str(self._root / program))
        return call.which(program) or call.which(str(Path(call.python).with_name(program)))


def catalog_of(worktrees: Worktrees, repo: str | Path) -> Catalog:
    return Catalog(Settings(worktrees.home, Path(repo)), Path(repo), worktrees.approved(repo))
