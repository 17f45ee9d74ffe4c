"""Have a host's engine run a check, with the base, the data and the holdout as they are here."""

import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import nul_joined
from jupyter_orca.git.files import is_within
from jupyter_orca.git.snapshot import Snapshot, tree_files
from jupyter_orca.races.checks import OUTPUTS
from jupyter_orca.races.folders import BASELINE, RaceFolder
from jupyter_orca.races.scoring.bench import Cancelled
from jupyter_orca.remote.listings import list_folder
from jupyter_orca.remote.mirror.accord import shared_data
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.remote.mirror.folder import Mirror
from jupyter_orca.remote.outpost.examiner import Paper
from jupyter_orca.store.provisions import Script
from jupyter_orca.store.races import RaceRecord, Verdict
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.scripts import ARCHIVE_SECONDS
from jupyter_orca.worktrees.sites import Check


class Examination:
    """`run` may be called again after a disconnect, and then finds the check where it is."""

    def __init__(
        self, id: str, check: Check, far: Far, mirror: Mirror, worktrees: Worktrees
    ) -> None:
        self._id = id
        self._check = check
        self._far = far
        self._mirror = mirror
        self._snapshots = worktrees.snapshots
        self._home = worktrees.home
        self._folder = RaceFolder(worktrees.home, check.race.id)

    def run(self) -> Verdict:
        check = self._check
        while not check.cancelled():
            if not (progress := self._far.examiner.progress(self._id)):
                self._far.examiner.begin(self._prepare())
                continue
            subject = check.lane.id if check.lane else BASELINE
            for kind in progress.outputs.keys() & OUTPUTS:
                file = self._folder.output(subject, kind, holdout=check.holdout)
                file.write_bytes(progress.outputs[kind])
            if progress.error:
                raise OrcaError(*progress.error)
            if progress.verdict:
                return progress.verdict
        raise Cancelled

    def run_script(self, script: Script) -> None:
        """In the place of the baseline's setup script, with nothing to check afterwards."""
        paper = self._prepare()
        provisions = replace(paper.race.rules.provisions, script=replace(script, subject=None))
        rules = replace(
            paper.race.rules,
            provisions=provisions,
            check_command=":",
            metric=None,
            metrics_file=None,
        )
        self._far.examiner.begin(replace(paper, race=replace(paper.race, rules=rules)))
        deadline = time.monotonic() + ARCHIVE_SECONDS
        while (progress := self._far.examiner.progress(self._id)) and not progress.verdict:
            if progress.error:
                raise OrcaError(*progress.error)
            if time.monotonic() > deadline:
                raise OrcaError("timeout", f"The archive script ran past {ARCHIVE_SECONDS} s.")

    def _prepare(self) -> Paper:
        check, far, mirror, folder = self._check, self._far, self._mirror, self._folder
        mirror.level(whole=True)
        race, data = self._race_there(), str(folder.data.relative_to(self._home))
        folder.data.mkdir(parents=True, exist_ok=True)
        frozen = list_folder(folder.data, far.digests, whole=True).files
        apart = check.race.rules.provisions.included
        sent = {path: frozen[path] for path in frozen if not is_within(path, apart)}
        far.furnish(data, sent, folder.data.joinpath)
        shared, sources = shared_data(mirror.record, far.digests)
        far.furnish(data, shared, sources.__getitem__)
        if check.holdout and folder.holdout_files.exists():
            files = list_folder(held := folder.holdout_files, far.digests, whole=True).files
            far.furnish(str(held.relative_to(self._home)), files, held.joinpath)
        base = self._send(race.base)
        return Paper(
            id=self._id,
            race=replace(race, base=base),
            baseline=not check.lane,
            files=base if check.files == race.base else self._send(check.files),
            overrides=check.overrides,
            shares=mirror.record.provisions.resources,
            slot=check.slot,
            holdout=check.holdout,
        )

    def _race_there(self) -> RaceRecord:
        """There, all data is a copy. The setup script was approved here, with the base's files."""
        race = self._check.race
        given = race.rules.provisions
        script = given.script and replace(given.script, subject=None)
        provisions = replace(
            given, included=[], mounts=[], links=[], mounter=[], read_only=[], script=script
        )
        lane = next(lane for lane in race.lanes if lane.worktree == self._mirror.id)
        return replace(
            race,
            lanes=[replace(lane, host=None)],
            request=replace(race.request, host=None, check_host=None),
            rules=replace(race.rules, provisions=provisions),
        )

    def _send(self, files: Snapshot) -> Snapshot:
        """The host has no LFS store, so it gets those files as they are on disk."""
        assert self._mirror.accord
        repo, raw = Checkout.at(self._check.race.repo), self._snapshots.raw
        self._far.send_objects(repo, self._mirror.accord.repository, files.tree)
        paths = nul_joined(tree_files(repo, files.tree).keys() - files.raw.keys())
        fields = repo.fields("check-attr", "-z", "--stdin", "filter", stdin=paths)
        large = [
            path for path, name in zip(fields[::3], fields[2::3], strict=True) if name == "lfs"
        ]
        with tempfile.TemporaryDirectory(dir=self._home) as temporary:
            self._snapshots.export(repo, files, large, folder := Path(temporary))
            written = list_folder(folder, raw, whole=True).files
            self._far.send({version.digest: folder / path for path, version in written.items()})
        self._far.send({one.digest: raw.folder / one.digest for one in files.raw.values()})
        return Snapshot(files.tree, files.raw | written)
