"""Get a prompt to an agent as text: never as an option, a slash command or keys."""

import os
import re
from itertools import chain
from pathlib import Path

from jupyter_orca.agents.adapters import Place, adapter_of
from jupyter_orca.agents.catalog import has_placeholder
from jupyter_orca.agents.presets import Preset, preset_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.agents import Launch
from jupyter_orca.worktrees.environment.venv_files import write_file

PROMPT_LIMIT = 10**6
# Linux allows 128 KiB in one argument.
ARGUMENT_LIMIT = 120_000
# A terminal drops what goes past 4 KiB on one line, unless the program reads raw keys.
TYPED_LINE_LIMIT = 4000
# The TUIs treat an Enter that follows a paste at once as part of it.
PASTE_SECONDS = 0.3
CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _size(text: str) -> int:
    return len(text.encode())


def without_controls(text: str) -> str:
    """A terminal would take them for keys."""
    return CONTROLS.sub("", re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode()))


def checked_prompt(prompt: str, launch: Launch) -> str:
    text = without_controls(prompt)
    if not text.strip():
        raise OrcaError("invalid_argument", "The prompt is empty. Say what the agent should do.")
    if _size(text) > PROMPT_LIMIT:
        raise OrcaError("too_large", "The prompt is over 1 MB. Put it in a file and name that.")
    if _size(text) > ARGUMENT_LIMIT and any("{prompt}" in word for word in launch.command):
        raise OrcaError(
            "too_large",
            f"The prompt is over {ARGUMENT_LIMIT // 1000} kB, too long for a command line. "
            f"Use {{prompt_file}} in the command of agent {launch.name}.",
        )
    return text


def goes_on_command_line(launch: Launch, prompt: str, resume: bool) -> bool:
    if not (preset := preset_of(launch)):
        return has_placeholder(launch.command)
    template = preset.resume if resume else preset.start
    return has_placeholder(template) and _size(prompt) <= ARGUMENT_LIMIT


def guarded(prompt: str, preset: Preset) -> str:
    if prompt.lstrip().startswith(tuple(preset.command_marks)):
        prompt = f"Prompt: {prompt}"
    # The CLIs trim these spaces. The first keeps it from being an option or a command, the last
    # closes the file pop-up that `@name` opens.
    return f" {prompt} "


def _fill(word: str, values: dict[str, str]) -> str:
    # In one pass, so that braces in the prompt stay as they are.
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), word)


def preset_options(launch: Launch, env: dict[str, str], *, as_root: bool) -> list[str]:
    """For its trust, model and effort. Options that are variables go into `env`."""
    preset = preset_of(launch)
    assert preset
    levels = preset.trust | (preset.trust_as_root if as_root else {})
    values = {"model": launch.model or "", "effort": launch.effort or ""}
    wanted = [preset.model if launch.model else [], preset.effort if launch.effort else []]
    options = []
    for word in chain(levels[launch.trust], *wanted):
        if word.startswith("$"):
            name, _, value = word[1:].partition("=")
            env[name] = _fill(value, values)
        else:
            options.append(_fill(word, values))
    return options


def preset_command(
    launch: Launch, prompt: str | None, session: str, resume: bool, place: Place
) -> list[str]:
    """The command line. Options that are variables go into `place.env`."""
    preset = preset_of(launch)
    assert preset
    values = {"session": session, "prompt": guarded(prompt or "", preset)}
    options = preset_options(launch, place.env, as_root=os.geteuid() == 0)
    argv = list(launch.command)
    for word in preset.resume if resume else preset.start:
        if word == "{options}":
            argv += options + adapter_of(launch).options(launch, place)
        elif prompt or "{prompt}" not in word:
            argv.append(_fill(word, values))
    return argv


def custom_command(launch: Launch, prompt: str | None, prompt_file: Path) -> list[str]:
    prompt = prompt or ""
    if any("{prompt_file}" in word for word in launch.command):
        write_file(prompt_file.parent, prompt_file, prompt)
    return filled_command(launch, prompt, str(prompt_file))


def filled_command(launch: Launch, prompt: str, prompt_file: str) -> list[str]:
    values = {"prompt": prompt, "prompt_file": prompt_file, "model": launch.model or ""}
    values["effort"] = launch.effort or ""
    argv: list[str] = []
    for word in launch.command:
        option_like = word.startswith("{prompt}") and prompt.startswith("-") and "--" not in argv
        argv.append(" " * option_like + _fill(word, values))
    return argv


def keys_for(prompt: str, launch: Launch, takes_paste: bool) -> bytes:
    """What to write to a running agent, before Enter."""
    if preset := preset_of(launch):
        # Ctrl-U clears a line that was left in the input box.
        return f"\x15\x1b[200~{guarded(prompt, preset)}\x1b[201~".encode()
    if takes_paste:
        return f"\x1b[200~{prompt}\x1b[201~".encode()
    if max(map(_size, prompt.split("\n"))) > TYPED_LINE_LIMIT:
        raise OrcaError(
            "too_large",
            f"A line of the prompt is over {TYPED_LINE_LIMIT} bytes, more than can be typed into "
            f"{launch.name}. Break it into shorter lines.",
        )
    return prompt.encode()
