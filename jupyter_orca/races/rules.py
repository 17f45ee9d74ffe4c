"""Settle how a race is scored, from its arguments and the configuration."""

import os
import re
import shlex
from collections.abc import Container, Iterable
from fnmatch import fnmatch
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.system import Approval
from jupyter_orca.config.approval import describe, require
from jupyter_orca.config.commands import named_paths, path_candidates, split_command
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import is_notebook, is_within, outermost, parents
from jupyter_orca.git.index import ignored_among
from jupyter_orca.git.snapshot import UNTRACKED
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.races import RaceRequest, Rules
from jupyter_orca.worktrees.environment.venvs import NOTEBOOK_PROGRAM
from jupyter_orca.worktrees.provisions.data import repository_paths
from jupyter_orca.worktrees.provisions.ignored import is_environment

TEST_FILES = ("test_*.py", "*_test.py", "conftest.py")
TEST_FOLDERS = ("test", "tests")
# Protected even if they don't exist, since adding one can skip every test.
PYTEST_SETUP = ("conftest.py", "pytest.ini")


def _runs_notebook(check: str, origin: Path) -> bool:
    return is_notebook(check) and (" " not in check or os.path.isfile(origin / check))


def shell_form(check: str, origin: Path) -> str:
    if not _runs_notebook(check, origin):
        return check
    if not os.path.isfile(origin / check):
        raise OrcaError("invalid_argument", f"There is no notebook {check} in {origin}.")
    return shlex.join([NOTEBOOK_PROGRAM, check])


def check_approval(check: str, root: Path, approved: Container[str]) -> Approval:
    words = [check] if _runs_notebook(check, root) else split_command(check, operators=True)
    return describe("the race's check", check, words, root, approved)


def prompts_of(request: RaceRequest) -> str:
    return "\n".join([request.prompt, *(lane.get("prompt", "") for lane in request.agents)])


def _metrics_file(request: RaceRequest, provisions: Provisions) -> str | None:
    """Relative to the repository. It need not exist yet."""
    if not request.metrics_file:
        return None
    root = provisions.source
    path = os.path.relpath(os.path.join(root, request.folder, request.metrics_file), root)
    if path.split("/")[0] in (".", "..", ".git") or os.path.isdir(os.path.join(root, path)):
        problem = f"is not a file inside {root}"
    elif is_within(path, provisions.links + provisions.mounts):
        problem = "is in data that is linked or mounted, which all lanes share"
    else:
        return path
    raise OrcaError(
        "invalid_argument",
        f"The metrics file {request.metrics_file!r} {problem}. Have the check write it elsewhere.",
    )


def _tests(repo: Checkout, folder: str) -> set[str]:
    found = {os.path.join(place, name) for place in {"", folder} for name in PYTEST_SETUP}
    for path in repo.fields("ls-files", "-z", "--cached", *UNTRACKED):
        test_folders = (p for p in parents(path) if os.path.basename(p) in TEST_FOLDERS)
        if test_folder := next(test_folders, None):
            found.add(test_folder)
        elif any(fnmatch(os.path.basename(path), pattern) for pattern in TEST_FILES):
            found.add(path)
    return found


def _named_by_check(repo: Checkout, check: str, folder: str, data: list[str]) -> set[str]:
    words = split_command(check, operators=True)
    paths = {path for path in named_paths(words, repo.path, folder) if (repo.path / path).is_file()}
    # The base has no version of these. They are built in each lane, as by the setup script.
    paths -= ignored_among(repo, paths)
    if any(os.path.basename(word) in ("pytest", "py.test", "unittest") for word in words):
        paths |= _tests(repo, folder)
    return {path for path in paths if not is_within(path, data)}


def require_relative(check: str, root: Path, folder: str) -> None:
    """By an absolute path a check would score the user's own files, for every lane alike."""
    counterparts = {}
    words = split_command(check, operators=True)
    for word in {*words, *path_candidates(words)}:
        path = Path(os.path.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", word)))
        if not path.is_absolute():
            continue
        for place in (*reversed(path.parents), path):
            real = Path(os.path.realpath(place))
            if real.is_relative_to(root):
                inside = real / path.relative_to(place)
                above = (p for p in (inside, *inside.parents) if root in p.parents)
                if not any(map(is_environment, above)):
                    counterparts[word] = os.path.relpath(inside, root / folder)
                break
    if named := sorted((word for word in counterparts if word in check), key=len, reverse=True):
        relative = check
        for word in named:
            relative = relative.replace(word, counterparts[word])
        raise OrcaError(
            "invalid_argument",
            f"The check names {named[-1]} in your own checkout, so every lane would be scored "
            f"on your files. It runs in a copy of the lane: write `{relative}`.",
        )


def mentioned(paths: Iterable[str], prompts: str, root: Path) -> list[str]:
    return [
        path
        for path in sorted(paths)
        if (root / path).is_file()
        and re.search(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w-]|\.\w)", prompts)
    ]


def settle_rules(
    request: RaceRequest,
    repo: Checkout,
    settings: Settings,
    approved: Container[str],
    provisions: Provisions,
) -> Rules:
    root, origin = repo.path, repo.path / request.folder
    if request.minimize and request.maximize:
        raise OrcaError("invalid_argument", "Give `minimize` or `maximize`, not both.")
    if not request.check_timeout > 0:
        raise OrcaError("invalid_argument", "`check_timeout` is a positive number of seconds.")
    configured = settings.value(lambda config: config.race.check)
    check = (configured if request.check is None else request.check.strip()) or None
    # What a file configures is meant from the repository's root, wherever the caller stands.
    folder = "" if request.check is None else request.folder
    minimize, maximize = request.minimize, request.maximize
    if check and not (minimize or maximize) and (check == configured or not configured):
        minimize, maximize = settings.metric()
    if (minimize or maximize) and not check:
        raise OrcaError(
            "invalid_argument",
            f"The metric {minimize or maximize} needs a `check`: a command whose last line of "
            f'output is JSON, such as {{"{minimize or maximize}": 0.5}}.',
        )

    if request.rounds > 1 and not (minimize or maximize):
        raise OrcaError(
            "invalid_argument", "`rounds` needs a score to improve: give `minimize` or `maximize`."
        )
    if not check and (request.metrics_file or request.repeats > 1):
        raise OrcaError("invalid_argument", "`metrics_file` and `repeats` need a `check`.")

    metrics_file = _metrics_file(request, provisions)
    if command := check and shell_form(check, root / folder):
        require_relative(command, root, folder)
    protected: set[str] = set()
    if check and request.check is None and settings.repository.race.check:
        approval = check_approval(check, root, approved)
        require(approval)
        protected.update(approval["files"])
    configured_protect = settings.value(lambda config: config.race.protect)
    if request.protect is not None:
        protected.update(repository_paths(request.protect, root, origin, "The protected path"))
    elif check and check == configured and configured_protect is not None:
        protected.update(repository_paths(configured_protect, root, root, "The protected path"))
    elif command:
        protected |= _named_by_check(repo, command, folder, provisions.left_out) - {metrics_file}
        if both := mentioned(protected, prompts_of(request), root):
            example = os.path.relpath(root / both[0], origin)
            raise OrcaError(
                "ambiguous",
                f"Both the prompt and the check name {', '.join(both)}. The check uses your copy "
                "of the files that it names, so an agent's edits there would not count. Say what "
                f"is off limits with `protect`: protect=[{example!r}] "
                "keeps it so, and protect=[] (a bare --protect) lets agents change anything.",
            )
    return Rules(
        check=check,
        folder=folder,
        metric=minimize or maximize,
        goal="minimize" if minimize else "maximize" if maximize else None,
        protected=outermost(protected),
        provisions=provisions,
        metrics_file=metrics_file,
        check_command=command,
    )
