"""What a worktree gets besides its checkout."""

from collections.abc import Mapping
from pathlib import Path

from jupyter_orca.api.results import DataMode
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import is_within, listed
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.data import copy_data, repository_paths, require_room_for_data
from jupyter_orca.worktrees.environments import Environments
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.shells import Shells

DATA_FOLDERS = ("data", "dataset", "datasets", "input", "inputs")
DATA_SUFFIXES = (".csv", ".tsv", ".parquet", ".feather", ".duckdb", ".sqlite", ".xlsx", ".npz")


def _absent_data_notes(source: Checkout, data: list[str]) -> list[str]:
    ignored = source.fields(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    absent = [
        path
        for path in (entry.rstrip("/") for entry in ignored)
        if (path.endswith(DATA_SUFFIXES) or any(part in DATA_FOLDERS for part in path.split("/")))
        and not any(is_within(path, [given]) or is_within(given, [path]) for given in data)
    ]
    note = f"Git ignores {listed(absent)}, so lanes don't have it. To give it to them, use `data`."
    return [note] if absent else []


class Provisioner:
    def __init__(
        self, store: Store, worktrees: Worktrees, shells: Shells, environments: Environments
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._environments = environments

    def start(self) -> None:
        """Take up the setup scripts that an earlier engine began."""

    def plan(
        self,
        call: Call,
        source: Checkout,
        folder: str,
        data: list[str] | Mapping[str, DataMode] | None,
        *,
        copies: int,
    ) -> tuple[Provisions, list[str]]:
        """Decide and vet everything, before anything is created. Returns notes for the user too.

        `data` is as the user gave it, from `folder` in `source`. Several `copies` mean a race.
        """
        notes = []
        if data is None:
            settings = Settings(self._worktrees.home, self._worktrees.main_checkout(source).path)
            paths = settings.value(lambda config: config.worktree.data) or []
            missing = [path for path in paths if not (source.path / path).exists()]
            notes = [f"The configured data {path!r} does not exist here." for path in missing]
            data, folder = [path for path in paths if path not in missing], ""
        paths = repository_paths(data, source.path, source.path / folder, "The data")
        require_room_for_data(source.path, paths, copies, self._worktrees.home)
        notes += _absent_data_notes(source, paths) if copies > 1 else []
        return Provisions(data=paths), notes

    def freeze(self, call: Call, provisions: Provisions, source: Checkout, folder: Path) -> None:
        """Keep a race's data as it is now, as the source for its lanes and checks."""
        copy_data(source.path, provisions.data, folder)

    def provide(self, call: Call, record: WorktreeRecord, source: Path) -> None:
        """Complete a new checkout, from the user's files or from a frozen folder."""
        if record.provisions.data:
            call.progress(f"Copying data into {record.name}")
            copy_data(source, record.provisions.data, Path(record.path))

    def set_up(self, call: Call, record: WorktreeRecord) -> None:
        """Start, or start again, the setup script and tabs of a worktree that is ready."""

    def tear_down(self, call: Call | None, record: WorktreeRecord) -> list[str]:
        """Run the archive script before a removal. Returns notes; raises to keep the worktree."""
        return []
