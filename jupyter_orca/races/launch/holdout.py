"""Settle which files only the holdout gets, and keep them from the lanes."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.reports import BEGINNING
from jupyter_orca.api.wording import listed
from jupyter_orca.config.commands import named_paths, split_command
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import is_notebook, is_within, outermost, parents, require_room
from jupyter_orca.git.snapshot import UNTRACKED
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.rules import mentioned, prompts_of, require_relative, shell_form
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.races import RaceRequest, Rules
from jupyter_orca.worktrees.copies import Meter, copy_paths, remove_paths, walk
from jupyter_orca.worktrees.provisions.data import repository_paths
from jupyter_orca.worktrees.provisions.ignored import DATA_SUFFIXES, is_environment

SCRIPT_LIMIT = 10**6
# Not notebooks: the one that made the split, or that starts the race, names the holdout's data.
CODE = [f"*.{kind}" for kind in ("py", "[Rr]", "jl", "sql", "sh", "yml", "yaml", "toml")]
QUOTED_PATH = re.compile(r"""["'}]([\w./-]+)\\?["']""")


def _named(command: str, root: Path, folder: str) -> set[str]:
    paths = named_paths(split_command(command, operators=True), root, folder, globs=True)
    return {
        path
        for path in paths
        if path != folder
        and path.split("/")[0] != ".git"
        and not any(is_environment(root / place) for place in (*parents(path), path))
    }


def _own_files(request: RaceRequest, rules: Rules, command: str, root: Path) -> set[str]:
    """What the holdout names, less what the lanes are plainly meant to have."""
    assert rules.check_command
    origin, checked = root / request.folder, _named(rules.check_command, root, rules.folder)
    data = repository_paths(request.holdout_data, root, origin, "The holdout's data")
    if both := [path for path in checked if is_within(path, data)]:
        raise OrcaError(
            "invalid_argument",
            f"The check names {listed(sorted(both))}, which `holdout_data` would keep from it.",
        )
    shared = {*checked, *(folder for path in checked for folder in parents(path))}
    shared |= {path for path in rules.provisions.data if (root / path).is_dir()}
    shared |= {rules.metrics_file or "", *(rules.protected if request.protect else [])}
    named = _named(command, root, request.folder) - shared
    if both := mentioned(named - set(data), prompts_of(request), root):
        raise OrcaError(
            "ambiguous",
            f"Both the prompt and the holdout name {listed(both)}, but lanes lack the files that "
            "only the holdout names. If agents are to work on it, move its name from the holdout's "
            "command into the holdout's script. If not, list it in `holdout_data`.",
        )
    return set(outermost([*named, *data]))


def _withhold(provisions: Provisions, paths: set[str]) -> Provisions:
    def kept(given: list[str]) -> list[str]:
        return [path for path in given if not is_within(path, paths)]

    links, mounts = kept(provisions.links), kept(provisions.mounts)
    if exposed := [path for path in paths if is_within(path, links + mounts)]:
        raise OrcaError(
            "invalid_argument",
            f"The holdout's {listed(sorted(exposed))} is inside data that is linked or mounted, "
            "where lanes would see it. Move it out, or give that data with the mode `copy`.",
        )
    return replace(
        provisions,
        data=kept(provisions.data),
        included=kept(provisions.included),
        links=links,
        mounts=mounts,
        withheld=sorted(paths),
    )


def _data_names(script: Path) -> set[str]:
    if script.name.endswith(DATA_SUFFIXES) or not script.is_file():
        return set()
    if script.stat().st_size >= SCRIPT_LIMIT and not is_notebook(script.name):
        return set()
    names = QUOTED_PATH.findall(script.read_text(errors="replace"))
    return {name for name in names if name.endswith(DATA_SUFFIXES)}


def _ending_in(tails: Collection[str], repo: Checkout, data: list[str]) -> set[str]:
    """For each, the files of the repository and its data that share most of its end."""
    given = (entry.path for path in data for entry in walk(repo.path / path) if entry.is_file)
    paths = repo.fields("ls-files", "-z", "--cached", *UNTRACKED)
    paths += (str(file.relative_to(repo.path)) for file in given)
    found: set[str] = set()
    for parts in (tail.split("/") for tail in tails):
        endings = ("/".join(["", *parts[start:]]) for start in range(len(parts)))
        matches = ([path for path in paths if f"/{path}".endswith(end)] for end in endings)
        found.update(next(filter(None, matches), []))
    return found


def _data_read_by(paths: Collection[str], repo: Checkout, folder: str, data: list[str]) -> set[str]:
    """The other data files that the scripts among these files name."""
    found, unplaced = set(), set()
    for script in paths:
        for name in _data_names(repo.path / script):
            starts = folder, os.path.dirname(script)
            tried = (os.path.normpath(os.path.join(start, name)) for start in starts)
            inside = (path for path in tried if not path.startswith(("/", "../")))
            if placed := {path for path in inside if os.path.isfile(repo.path / path)}:
                found |= placed
            else:  # as in `DATA / "test.csv"`
                unplaced.add(name)
    if unplaced:
        found |= _ending_in(unplaced, repo, data)
    return {path for path in found if not is_within(path, paths)}


def _is_needed(
    path: str, own: set[str], request: RaceRequest, rules: Rules, repo: Checkout
) -> bool:
    """Whether the prompt, the check or any code but the holdout's `own` names the file."""
    name = os.path.basename(path)
    if name in f"{prompts_of(request)} {rules.check}":
        return True
    places = [*CODE, *(f":(literal){file}" for file in rules.protected)]
    places += [f":(exclude,literal){file}" for file in own]
    return repo.attempt("grep", "--untracked", "-qF", "-e", name, "--", *places).code != 1


def _earlier_reports(repo: Checkout) -> set[str]:
    """Those with holdout scores, by which agents could tune against this holdout too."""
    marks = "--all-match", "-e", BEGINNING, "-e", ">Holdout<"
    found = repo.attempt("grep", "--untracked", "-lzF", *marks, "--", "*.html", "*.htm").stdout
    return set(filter(None, os.fsdecode(found).split("\0")))


def with_holdout(
    rules: Rules, request: RaceRequest, repo: Checkout, home: Path
) -> tuple[Rules, list[str]]:
    """Returns notes for the user too."""
    if not request.holdout:
        if request.holdout_data:
            raise OrcaError("invalid_argument", "`holdout_data` needs a `holdout` to read it.")
        return rules, []
    if not rules.check:
        raise OrcaError("invalid_argument", "A `holdout` needs a `check` to be compared with.")
    root = repo.path
    command = shell_form(request.holdout, root / request.folder)
    require_relative(command, root, request.folder)
    own = _own_files(request, rules, command, root)
    read = _data_read_by(own, repo, request.folder, rules.provisions.data)
    if not request.holdout_data:
        own |= {path for path in read if not _is_needed(path, own, request, rules, repo)}
    provisions = _withhold(rules.provisions, own | _earlier_reports(repo))
    withheld, meter = provisions.withheld, Meter(home)
    size = sum(meter.cost(root / path) for path in withheld)
    require_room("The holdout's files", size, 2, home, "Hold out less.")
    notes = [f"Only the holdout gets: {listed(withheld, 10) or 'no file, as it names none'}."]
    if unnamed := sorted(read - own):
        notes.append(
            f"The holdout seems to read {listed(unnamed)} too, which is not withheld. "
            "If lanes must not have it, give it as `holdout_data`."
        )
    protected = [path for path in rules.protected if not is_within(path, withheld)]
    holdout = {"holdout": request.holdout, "holdout_command": command}
    return replace(rules, provisions=provisions, protected=protected, **holdout), notes


def freeze_holdout(rules: Rules, folder: RaceFolder) -> None:
    """After the data, which may have had some of these files inside it."""
    if rules.holdout:
        folder.holdout_files.mkdir(parents=True)
        copy_paths(Path(rules.provisions.source), rules.provisions.withheld, folder.holdout_files)
        remove_paths(folder.data, rules.provisions.withheld)
