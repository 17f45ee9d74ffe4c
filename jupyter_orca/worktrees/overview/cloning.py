"""Clone beside the folder that was asked for, which appears only once the clone is complete."""

import logging
import os
import time
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import format_size
from jupyter_orca.git.clone import checked_url, clone, folder_name, without_credentials
from jupyter_orca.git.files import delete_tree
from jupyter_orca.store.records import new_id
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.overview.sizes import disk_use

REPORT_SECONDS = 1.0

log = logging.getLogger(__name__)


class Clones:
    def __init__(self, home: Path) -> None:
        # A link to each unfinished clone, from which the next engine can clear it away.
        self._intents = home / "cloning"

    def unfinished(self) -> list[Path]:
        return list(self._intents.glob("*"))

    def discard(self, intent: Path) -> None:
        try:
            delete_tree(intent.readlink())
            intent.unlink()
        except OSError as error:
            log.warning("An unfinished clone is left until the next start: %s", error)

    def make(self, call: Call, url: str, path: str | None) -> Path:
        url = checked_url(url)
        target = call.cwd / (os.path.expanduser(path) if path else folder_name(url))
        taken = OrcaError(
            "refused",
            f"{target} exists already. Add it by its `path` alone, or give another `path`.",
        )
        if os.path.lexists(target):
            raise taken
        intent = self._intents / new_id("clone")
        staging = next(filter(Path.exists, target.parents)) / f".orca-{intent.name}"
        self._intents.mkdir(exist_ok=True)
        intent.symlink_to(staging)
        try:
            staging.mkdir()
            _download(call, os.path.expanduser(url), staging)
            target.mkdir(parents=True)  # fails if it has appeared meanwhile, as a rename might not
            staging.rename(target)
        except FileExistsError:
            raise taken from None
        except OSError as error:
            raise OrcaError(
                "refused", f"Can't create {target}: {error.strerror}. Give another `path`."
            ) from error
        finally:
            self.discard(intent)
        return target


def _download(call: Call, url: str, folder: Path) -> None:
    doing, reported = f"Cloning {without_credentials(url, url)}", time.monotonic()
    call.progress(doing)

    def report_and_ask() -> bool:
        nonlocal reported
        if time.monotonic() - reported > REPORT_SECONDS:
            call.progress(f"{doing}: {format_size(disk_use([folder]))} so far")
            reported = time.monotonic()
        return call.abandoned() or call.cancelled()

    clone(url, folder, call.cwd, call.env, report_and_ask)
