"""What is particular to each vendor's CLI: hooks for one launch, permissions and errors.

Nothing here touches the agent's own settings.
"""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.agents import Launch
from jupyter_orca.terminals.hooks import hook_command
from jupyter_orca.worktrees.environment.venv_files import write_file, write_missing
from jupyter_orca.worktrees.environment.venvs import write_program

HOOK_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop"]
HOOK_SECONDS = 3
TRANSCRIPT_TAIL = 256 * 1024
PLUGINS = Path(__file__).with_name("plugins")


class Place(NamedTuple):
    """Where an agent starts. An adapter may add to `env`, and keep files in `venv`."""

    repo: Path
    venv: Path
    env: dict[str, str]
    # Its request folder, which its sandbox must let it write to.
    requests: Path
    beside_dask: bool = False

    def out_of_reach(self, variable: str) -> str:
        """A search path without the environment, and with the user's folders for the worktree's."""
        worktree = Path(self.env.get("ORCA_WORKTREE_PATH", self.repo))
        entries = map(Path, self.env.get(variable, "").split(os.pathsep))
        return os.pathsep.join(
            str(self.repo / one.relative_to(worktree) if one.is_relative_to(worktree) else one)
            for one in entries
            if one.is_absolute() and not one.is_relative_to(self.venv)
        )


class Failure(NamedTuple):
    message: str
    rate_limited: bool


def claude_rules(launch: Launch) -> list[str]:
    # In a rule `*` matches anything, which would grant more than the one command.
    rules = [f"Bash({command})" for command in launch.allow_exact if "*" not in command]
    rules += [f"Bash({command}{rest})" for command in launch.allow for rest in ("", " *")]
    return rules + (["WebFetch", "WebSearch"] if launch.network else [])


def claude_options(launch: Launch, place: Place) -> list[str]:
    hook = {"type": "command", "command": hook_command()}
    settings = {
        "hooks": {event: [{"hooks": [hook]}] for event in [*HOOK_EVENTS, "StopFailure"]},
        "permissions": {"allow": claude_rules(launch)},
        "sandbox": {"filesystem": {"allowWrite": [str(place.requests)]}},
    }
    return ["--settings", json.dumps(settings)]


def codex_options(launch: Launch, place: Place) -> list[str]:
    hook = {"type": "command", "command": hook_command(), "async": False, "timeout": HOOK_SECONDS}
    inline = f'{{type="command",command={json.dumps(hook_command())},timeout={HOOK_SECONDS}}}'
    settings = [f"hooks.{event}=[{{hooks=[{inline}]}}]" for event in HOOK_EVENTS]
    # Codex asks about hooks whose hash it doesn't know. Vouch for ours, and for no others.
    hashes = []
    for event in HOOK_EVENTS:
        name = "_".join(re.findall("[A-Z][a-z]+", event)).lower()
        identity = {"event_name": name, "hooks": [hook]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
        digest = hashlib.sha256(text.encode()).hexdigest()
        hashes.append(
            f'"/<session-flags>/config.toml:{name}:0:0"={{trusted_hash="sha256:{digest}"}}'
        )
    settings.append(f"hooks.state={{{','.join(hashes)}}}")
    # It counts the tips that it has shown in the user's config.toml.
    settings.append("tui.show_tooltips=false")
    settings += _codex_search_paths(launch, place)
    if place.beside_dask:
        # A worker keeps the check's files, and code that it runs, in the temporary folder.
        write_missing(place.venv, own := place.venv / "tmp", {}, 0)
        settings += [
            "sandbox_workspace_write.exclude_slash_tmp=true",
            "sandbox_workspace_write.exclude_tmpdir_env_var=true",
            f"shell_environment_policy.set.TMPDIR={json.dumps(str(own), ensure_ascii=False)}",
        ]
    return codex_settings(launch, settings, [place.venv, place.requests])


def _codex_search_paths(launch: Launch, place: Place) -> list[str]:
    """Codex itself runs outside its sandbox, so only its commands may find what that wrote."""
    paths = {name: place.env[name] for name in ("PATH", "PYTHONPATH") if name in place.env}
    place.env.update({name: place.out_of_reach(name) for name in paths})
    if paths:
        # It adds this command to its own PATH only.
        patch = shlex.join([*launch.command, "--codex-run-as-apply-patch"])
        write_program(place.venv / "bin/apply_patch", f'exec {patch} "${{1:-$(cat)}}"\n')
    return [
        f"shell_environment_policy.set.{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in paths.items()
    ]


def codex_settings(launch: Launch, settings: list[str], folders: list[Path]) -> list[str]:
    # Both read the user's profile, which may put another Python ahead of the worktree's on PATH.
    settings = [*settings, "allow_login_shell=false", "features.shell_snapshot=false"]
    if launch.network:
        settings.append("sandbox_workspace_write.network_access=true")
    writable = folders if launch.trust == "auto-edit" else []
    options = [("-c", setting) for setting in settings] + [("--add-dir", str(p)) for p in writable]
    return [word for option in options for word in option]


def codex_failure(transcript: Path) -> Failure | None:
    """Why the latest turn failed, once Codex has written that down. It fires no hook for it."""
    with transcript.open("rb") as file:
        file.seek(max(0, transcript.stat().st_size - TRANSCRIPT_TAIL))
        lines = file.read().split(b"\n")[1:-1]
    for line in reversed(lines):
        payload = json.loads(line).get("payload") or {}
        if payload.get("type") == "task_started":
            break
        if payload.get("type") == "task_complete" and (error := payload.get("error")):
            info = json.dumps(error.get("codex_error_info"))
            return Failure(error.get("message", ""), "usage_limit" in info or "429" in info)
    return None


def gemini_options(launch: Launch, place: Place) -> list[str]:
    settings = Path(place.env.get("GEMINI_CLI_HOME") or place.env.get("HOME", "/"), ".gemini")
    # It trusts folders by path, so it would ask about every worktree of a trusted repository.
    options = ["--skip-trust"] if _gemini_trusts(settings, place.repo) else []
    # A command is matched as JSON, so a closing quote marks its end.
    patterns = [re.escape(json.dumps(one, ensure_ascii=False)[1:]) for one in launch.allow_exact]
    grants = [("commandRegex", pattern) for pattern in patterns]
    grants += [("commandPrefix", command) for command in launch.allow]
    if grants:
        rule = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 0\n'
        policy = place.venv / "gemini-policy.toml"
        rules = (f"{rule}{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in grants)
        write_file(place.venv, policy, "".join(rules))
        # The option takes the place of the user's own policies, unless they are named too.
        options += [f"--policy={path}" for path in (settings / "policies", policy) if path.exists()]
    return options


def _gemini_trusts(settings: Path, repo: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        rules = json.loads((settings / "trustedFolders.json").read_bytes()).items()
        for path, level in sorted(rules, key=lambda rule: len(rule[0]), reverse=True):
            if repo.is_relative_to(Path(path).parent if level == "TRUST_PARENT" else path):
                return level in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def opencode_options(launch: Launch, place: Place) -> list[str]:
    try:
        config = json.loads(place.env.get("OPENCODE_CONFIG_CONTENT") or "{}")
    except ValueError as error:
        message = f"OPENCODE_CONFIG_CONTENT is not plain JSON: {error}. Correct it, or unset it."
        raise OrcaError("invalid_config", message) from error
    config["plugin"] = [*config.get("plugin", []), (PLUGINS / "opencode.mjs").as_uri()]
    if launch.trust != "full":
        granted = [command for command in launch.allow_exact if not re.search("[*?]", command)]
        granted += [f"{command}{rest}" for command in launch.allow for rest in ("", " *")]
        asked = ["edit"] if launch.trust == "suggest" else []
        asked += [] if launch.network else ["webfetch", "websearch"]
        rules: dict[str, Any] = dict.fromkeys(asked, "ask")
        rules["bash"] = {"*": "ask"} | dict.fromkeys(granted, "allow")
        place.env["OPENCODE_PERMISSION"] = json.dumps(rules)
        # The rules for its main agent come last, and the repository could set them.
        config.setdefault("agent", {}).setdefault("build", {})["permission"] = rules
    place.env.update(OPENCODE_CONFIG_CONTENT=json.dumps(config), ORCA_HOOK=hook_command())
    return []


def opencode_fork_options(variable: str, launch: Launch, place: Place) -> list[str]:
    # Settings that we can't add to are left as they are, and it runs without resuming.
    with suppress(ValueError, AttributeError):
        config = json.loads(place.env.get(variable) or "{}")
        config["plugin"] = [*config.get("plugin", []), (PLUGINS / "opencode-fork.mjs").as_uri()]
        place.env.update({variable: json.dumps(config), "ORCA_HOOK": hook_command()})
    return []


def oh_my_pi_options(launch: Launch, place: Place) -> list[str]:
    place.env.update(ORCA_HOOK=hook_command())
    return ["--extension", str(PLUGINS / "oh-my-pi.mjs")]


def pi_options(launch: Launch, place: Place) -> list[str]:
    allowed = json.dumps({"exact": launch.allow_exact, "prefixes": launch.allow})
    place.env.update(ORCA_ALLOWED=allowed, ORCA_HOOK=hook_command())
    return ["--extension", str(PLUGINS / "pi.mjs")]


class Adapter(NamedTuple):
    options: Callable[[Launch, Place], list[str]] = lambda launch, place: []
    failure: Callable[[Path], Failure | None] | None = None


ADAPTERS = {
    "claude": Adapter(claude_options),
    "codex": Adapter(codex_options, codex_failure),
    "gemini": Adapter(gemini_options),
    "opencode": Adapter(opencode_options),
    "pi": Adapter(pi_options),
    "kilocode": Adapter(partial(opencode_fork_options, "KILO_CONFIG_CONTENT")),
    "mimo-code": Adapter(partial(opencode_fork_options, "MIMOCODE_CONFIG_CONTENT")),
    "oh-my-pi": Adapter(oh_my_pi_options),
}


def adapter_of(launch: Launch) -> Adapter:
    return ADAPTERS.get(launch.preset or "", Adapter())
