"""How an agent runs on a worker, where nobody can answer it: what it would ask about is denied."""

import json
from pathlib import Path

from jupyter_orca.agents import prompts
from jupyter_orca.agents.adapters import claude_rules, codex_settings
from jupyter_orca.agents.catalog import has_placeholder
from jupyter_orca.agents.presets import presets
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.conversations.transcripts import READERS, claude, codex
from jupyter_orca.remote.dask.messages import PLACE, Program, Transcript
from jupyter_orca.store.agents import Launch

PATTERNS = {"claude": claude.PATTERN, "codex": codex.PATTERN}


def require_headless(launch: Launch) -> None:
    if launch.preset and launch.preset not in PATTERNS:
        raise OrcaError(
            "invalid_argument",
            f"{launch.name} can't run on a cluster, where agents are headless: only claude, codex "
            "and agents with a `command` of their own can. Keep it here: `cluster_for='checks'`.",
        )


def plain_program(argv: list[str], env: dict[str, str | None]) -> Program:
    return Program(
        argv=argv,
        argv_as_root=argv,
        prompt="",
        reads_prompt=False,
        folder="",
        env=env,
        limit=None,
        transcript=None,
        sandboxed=False,
    )


def _preset_command(launch: Launch, *, as_root: bool) -> list[str]:
    options = prompts.preset_options(launch, {}, as_root=as_root)
    if launch.preset == "codex":
        if "-a" in options:
            # `exec` lacks that flag, and would go by the worker's settings on who approves.
            index = options.index("-a")
            options[index : index + 2] = ["-c", 'approval_policy="never"']
        settings = codex_settings(launch, [], [Path(PLACE, "venv")])
        return [*launch.command, "exec", "--json", *options, *settings, "-"]
    # It skips the dialog that asks whether a repository's own hooks and servers may run.
    options += ["--setting-sources", "user", "--strict-mcp-config"]
    options += ["--settings", json.dumps({"permissions": {"allow": claude_rules(launch)}})]
    return [*launch.command, "-p", "--output-format", "stream-json", "--verbose", *options]


def agent_program(launch: Launch, prompt: str, env: dict[str, str | None]) -> Program:
    require_headless(launch)
    if not launch.preset:
        program = plain_program(prompts.filled_command(launch, prompt, f"{PLACE}/prompt"), env)
        return program | {"prompt": prompt, "reads_prompt": not has_placeholder(launch.command)}
    preset = presets()[launch.preset]
    return plain_program(_preset_command(launch, as_root=False), env) | {
        "argv_as_root": _preset_command(launch, as_root=True),
        "prompt": prompts.guarded(prompt, preset),
        "reads_prompt": True,
        "sandboxed": launch.preset == "codex" and launch.trust != "full",
        "transcript": Transcript(
            variable=preset.account_variable or "",
            usual_folder=READERS[launch.preset].usual_folder,
            pattern=PATTERNS[launch.preset],
        ),
    }


def follow_up(earlier: list[str], reply: str, prompt: str) -> str:
    """Each turn may get another worker, so it is a new conversation that is told of the old."""
    parts = [f"You were told earlier:\n\n{text}" for text in earlier]
    parts += [f"You last replied:\n\n{reply}"] if reply else []
    parts.append("The work that was done since is in your files; `git status` shows it.")
    return "\n\n".join([*parts, f"Now:\n\n{prompt}"])
