"""Have an agent write a commit's message. It is shown the change, in an empty folder."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from jupyter_orca.agents import accounts
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.agents.prompts import custom_command, without_controls
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.outgoing import patch
from jupyter_orca.integrations.shipping.survey import Survey
from jupyter_orca.integrations.tickets.quoting import quoted
from jupyter_orca.store.agents import Launch
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import caller_variables

SECONDS = 180
SHOWN_CHARACTERS = 20_000
LONGEST_LINE = 300
INSTRUCTION = (
    "Write a git commit message for the change below: a subject in the imperative of at most 72 "
    "characters, then if it helps a blank line and a few lines on why. Answer with the message "
    "alone. Use no tools."
)


def _prompt(found: Survey, task: str) -> str:
    selection = found.selection
    change = patch(found.work.git, selection.parent, selection.tree).split("\n")
    parts = {
        "The task": task[:4000],
        "The changed files": "\n".join(f"{f['status']} {f['path']}" for f in selection.files[:100]),
        "The diff": "\n".join(line[:LONGEST_LINE] for line in change)[:SHOWN_CHARACTERS],
    }
    quotes = (f"{label}, as quoted material:\n{quoted(text)}" for label, text in parts.items())
    return "\n\n".join([INSTRUCTION, *quotes])


def _command(launch: Launch, prompt: str, repo: Path, folder: Path) -> list[str]:
    if not (preset := preset_of(launch)):
        first, *rest = custom_command(launch, prompt, folder / "prompt")
        # Its script may be named from the top of the repository.
        named = {word for word in launch.command if os.path.isfile(repo / word)}
        rest = [str(repo / word) if word in named else word for word in rest]
        return [str(repo / first) if "/" in first else first, *rest]
    if not preset.once:
        raise OrcaError(
            "refused",
            f"{preset.label} can't be asked for a message. Write it yourself, or have another "
            "agent draft it with `ship draft --agent`.",
        )
    model = [word.replace("{model}", launch.model) for word in preset.model] if launch.model else []
    return [*launch.command, *preset.once, *model]


def _variables(call: Call, launch: Launch) -> dict[str, str]:
    env, preset = caller_variables(call.env, {}, ""), preset_of(launch)
    if launch.preset and launch.account_folder and preset and preset.account_variable:
        account = {preset.account_variable: launch.account_folder}
        return accounts.without_overrides(launch.preset, env) | account
    return env


def draft_message(call: Call, launch: Launch, found: Survey, task: str) -> str:
    if not found.selection.files:
        raise OrcaError("refused", f"{found.work.record.name} has nothing to commit.")
    call.progress(f"Asking {launch.name} for a message")
    prompt = _prompt(found, task)
    with tempfile.TemporaryDirectory(prefix="orca-draft-", ignore_cleanup_errors=True) as folder:
        process = subprocess.Popen(
            _command(launch, prompt, found.work.repo.path, Path(folder)),
            cwd=folder,
            env=_variables(call, launch) | {"PWD": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        with process:
            try:
                answer, complaint = process.communicate(prompt, SECONDS)
            except subprocess.TimeoutExpired as error:
                os.killpg(process.pid, signal.SIGKILL)
                message = f"{launch.name} wrote no message in {SECONDS} s. Write it yourself."
                raise OrcaError("timeout", message) from error
    message = re.sub(r"(?s)\A```\w*\n(.*)\n```\Z", r"\1", without_controls(answer).strip())
    if process.returncode or not message:
        said = without_controls(complaint or answer).strip()[-600:]
        raise OrcaError(
            "unavailable",
            f"{launch.name} wrote no message (exit code {process.returncode}). Check that it is "
            f"logged in, or write the message yourself.\n{said}".strip(),
        )
    return message
