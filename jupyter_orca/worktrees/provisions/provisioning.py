"""What a worktree gets besides its checkout."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.common import DataMode
from jupyter_orca.api.wording import listed
from jupyter_orca.config.approval import require
from jupyter_orca.config.schema import data_modes
from jupyter_orca.config.scripts import (
    TAB_SUBJECT,
    links_approval,
    script_approval,
    script_subject,
)
from jupyter_orca.config.settings import Settings
from jupyter_orca.git.borrowing import fill_submodules
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.index import overlook, staged, tracked_links
from jupyter_orca.git.raw import LINK
from jupyter_orca.store.provisions import Provisions, Script
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.copies import copy_paths, remove_paths
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.mounts import require_sound_links
from jupyter_orca.worktrees.environment.ports import free_ports
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees, is_intact
from jupyter_orca.worktrees.provisions import ignored, large_files
from jupyter_orca.worktrees.provisions.data import (
    around_tracked,
    choose_modes,
    place,
    requested_modes,
)
from jupyter_orca.worktrees.provisions.links import repoint
from jupyter_orca.worktrees.provisions.scripts import Scripts
from jupyter_orca.worktrees.provisions.witness import record_originals


def configured_script(settings: Settings, kind: Literal["setup", "archive"]) -> Script | None:
    if not (text := settings.value(lambda config: getattr(config.scripts, kind))):
        return None
    subject = script_subject(kind) if getattr(settings.repository.scripts, kind) else None
    return Script(title=kind.capitalize(), text=text, subject=subject)


def _tabs(settings: Settings) -> list[Script]:
    return [
        Script(
            title=(tab.title or tab.command or "Terminal")[:200],
            text=tab.command or "",
            subject=TAB_SUBJECT if tab.command and settings.repository.default_tabs else None,
        )
        for tab in settings.value(lambda config: config.default_tabs) or []
    ]


def _require_approval(
    provisions: Provisions, settings: Settings, root: Path, approved: Container[str], links: bool
) -> None:
    for script in (provisions.script, *provisions.tabs):
        if script and script.subject:
            require(script_approval(script.subject, script.text, root, approved))
    if links and (approval := links_approval(settings, root, approved)):
        require(approval)


def _sharing_notes(provisions: Provisions) -> list[str]:
    kinds = {
        "Writable links, so that a write there changes your own files": provisions.links,
        "Mounted read-only, for the programs that jupyter-orca starts": provisions.mounts,
    }
    return [f"{kind}: {listed(paths)}." for kind, paths in kinds.items() if paths]


class Provisioner:
    def __init__(
        self, store: Store, worktrees: Worktrees, shells: Shells, environments: Environments
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._environments = environments
        self._scripts = Scripts(store, shells, environments)

    def start(self) -> None:
        """Take up the setup scripts that an earlier engine began."""
        self._scripts.start()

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
        home, root, race = self._worktrees.home, source.path, copies > 1
        repo = self._worktrees.main_checkout(source)
        settings, notes, configured = Settings(home, repo.path), [], data is None
        if data is None:
            wanted = data_modes(settings.value(lambda config: config.worktree.data) or [], root)
            data, folder = {path: mode for path, mode in wanted if (root / path).exists()}, ""
            missing = [path for path, _ in wanted if path not in data]
            notes += [f"The configured data {path!r} does not exist here." for path in missing]
        modes = requested_modes(data, root, root / folder)
        sections = settings.user.worktree, settings.repository.worktree
        shared, unshared = ignored.shared_directories(
            source, [path for section in sections for path in section.shared_directories], modes
        )
        script = configured_script(settings, "setup")
        provisions = Provisions(
            source=str(root),
            links=shared,
            included=ignored.included_files(source, [*modes, *shared], home),
            script=script,
            setup="running" if script else None,
            tabs=[] if race else _tabs(settings),
        )
        links = bool(shared) or (configured and "link" in modes.values())
        _require_approval(
            provisions, settings, repo.path, self._worktrees.approved(repo.path), links
        )
        provisions = choose_modes(call, provisions, modes, copies, home)
        dvc = large_files.dvc_outputs(source, provisions.given)
        notes += unshared + _sharing_notes(provisions)
        notes += large_files.vet(call, source, dvc, copies, home)
        if provisions.data and not race:
            provisions = around_tracked(provisions, staged(source))
        require_sound_links(provisions)
        return provisions, notes

    def freeze(self, call: Call, provisions: Provisions, source: Checkout, folder: Path) -> None:
        """Keep a race's data as it is now, as the source for its lanes and checks."""
        if provisions.copies:
            call.progress("Copying the data")
        record_originals(provisions, folder.parent)
        copy_paths(source.path, provisions.copies, folder, call.cancelled)

    def provide(self, call: Call, record: WorktreeRecord, source: Path) -> None:
        """Complete a new checkout, from the user's files or from a frozen folder."""
        provisions, folder = record.provisions, Path(record.path)
        git, theirs = GitFolder(folder, call.env), Path(provisions.source or record.repo)
        shortfalls = []
        if empty := fill_submodules(git, theirs, call.cancelled):
            shortfalls.append(
                f"The submodule {listed(empty)} is empty, since your checkout lacks its commit. "
                "Run `git submodule update --init --recursive` here."
            )
        if provisions.given:
            call.progress(f"Providing data for {record.name}")
            if not record.race:
                provisions = around_tracked(provisions, staged(git))
            place(provisions, source, folder, call.cancelled)
        raw = record.base_files.raw if record.base_files else {}
        links = {*tracked_links(folder), *(path for path in raw if raw[path].mode == LINK)}
        provisions = replace(provisions, source=str(theirs))
        repointed = repoint(folder, sorted(links), provisions, [record.repo])
        provisions = replace(provisions, repointed=repointed)
        if provisions.left_out:
            checkout = Checkout.at(folder)
            with self._worktrees.lock(checkout):
                overlook(
                    checkout, provisions.left_out, self._environments.venv(record) / "excludes"
                )
        shortfalls += large_files.check_out_dvc(
            git, theirs, provisions.given + provisions.withheld, call.env, call.python
        )
        # DVC or a submodule may have brought them, inside a folder.
        remove_paths(folder, provisions.withheld)
        with self._store.transaction():
            ports = free_ports(self._store, record.id)
            provisions = replace(provisions, ports=ports, shortfalls=shortfalls)
            self._store.worktrees.update(record.id, provisions=provisions)

    def set_up(self, call: Call, record: WorktreeRecord) -> None:
        """Start, or start again, the setup script and tabs of a worktree that is ready."""
        if record.provisions.setup == "failed":
            self._renew_script(record)
        self._scripts.set_up(call, record.id)

    def tear_down(self, call: Call | None, record: WorktreeRecord) -> list[str]:
        """Run the archive script before a removal. Returns notes; raises to keep the worktree."""
        if record.provisions.untrusted:
            return []
        try:
            script = configured_script(Settings(self._worktrees.home, Path(record.repo)), "archive")
        except OrcaError as error:
            return [f"No archive script was run. {error}"]
        return self._scripts.archive(call, record, script) if script and is_intact(record) else []

    def _renew_script(self, record: WorktreeRecord) -> None:
        """The user may have corrected the script itself."""
        script = configured_script(Settings(self._worktrees.home, Path(record.repo)), "setup")
        script = script or Script(title="Setup", text="echo There is no setup script now.")
        self._store.worktrees.amend(record.id, "provisions", script=script)
