"""What is stored of the things that a worktree gets besides its checkout."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.git.files import is_within


class Script(Struct, frozen=True, kw_only=True):
    """Shell text from the configuration. A tab without any opens a shell."""

    title: str
    text: str
    # For one from orca.yaml: what it was approved as.
    subject: str | None = None


class Provisions(Struct, frozen=True, kw_only=True):
    """Paths are relative to the repository."""

    # The user's checkout that they come from.
    source: str = ""
    # Given as `data`. Those that are neither among `mounts` nor `links` are copies.
    data: list[str] = []
    included: list[str] = []
    mounts: list[str] = []
    # Writable paths that lead to the user's own files.
    links: list[str] = []
    # The command that mounts, and the real folders that mounted data links to.
    mounter: list[str] = []
    read_only: list[str] = []
    # The repository's own links that led to the user's files, and now lead to the worktree's.
    repointed: list[str] = []
    # A holdout's files, which the worktree must not have.
    withheld: list[str] = []
    # The folder of files that were dropped on a terminal, once there is one.
    attachments: list[str] = []
    # Variables for its programs: its share of the machine, and the veil over its git.
    resources: dict[str, str] = {}
    # On a host: the folders from which Python imports the repository's code on the user's machine.
    import_folders: list[str] = []
    script: Script | None = None
    setup: Literal["running", "done", "failed"] | None = None
    setup_terminal: str | None = None
    setup_failure: str = ""
    # Those that are yet to be opened.
    tabs: list[Script] = []
    ports: list[int] = []
    shortfalls: list[str] = []
    # Its files are someone else's, so no script or git hook runs on them.
    untrusted: bool = False

    @property
    def copies(self) -> list[str]:
        shared = {*self.mounts, *self.links}
        return [path for path in self.data + self.included if not is_within(path, shared)]

    @property
    def given(self) -> list[str]:
        """All that comes from the user's files and not from git."""
        return list(dict.fromkeys(self.data + self.included + self.links))

    @property
    def left_out(self) -> list[str]:
        """The paths that are ours, and so never part of a snapshot, a diff or a landing."""
        return self.given + self.repointed + self.withheld + self.attachments

    @property
    def notes(self) -> list[str]:
        return self.shortfalls + ([self.setup_failure] if self.setup_failure else [])
