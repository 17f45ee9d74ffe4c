"""Carry to another repository the objects that it lacks: without refs, from shallow clones too."""

from collections.abc import Iterable
from pathlib import Path

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import line_joined

HELD = "refs/orca/held/"


def held(repo: Checkout) -> list[str]:
    """The commits and trees that it has received, each with all that it leads to."""
    return repo.line("for-each-ref", "--format=%(objectname) %(tree)", HELD).split()


def hold(repo: Checkout, tip: str) -> None:
    repo.run("update-ref", f"{HELD}{tip}", tip)


def present(repo: Checkout, ids: Iterable[str]) -> list[str]:
    lines = repo.line(
        "cat-file", "--batch-check=%(objectname)", stdin=line_joined(ids)
    ).splitlines()
    return [line for line in lines if " " not in line]


def write_pack(repo: Checkout, tip: str, known: Iterable[str], folder: Path) -> Path:
    revisions = line_joined([tip, *(f"^{id}" for id in present(repo, known))])
    options = ("--revs", "--delta-base-offset", "--quiet", str(folder / "pack"))
    return folder / f"pack-{repo.line('pack-objects', *options, stdin=revisions)}.pack"


def pack_place(repo: Checkout, name: str) -> Path:
    """Where a pack is put for `take_pack`. Until then git overlooks it."""
    return repo.common_dir / "objects/pack" / f"pack-{name}.pack"


def take_pack(repo: Checkout, pack: Path) -> None:
    try:
        repo.run("index-pack", str(pack))
    except BaseException:
        pack.unlink()
        raise


def boundary(repo: Checkout) -> str:
    """The commits at which a shallow clone's history ends."""
    file = repo.common_dir / "shallow"
    return file.read_text() if file.exists() else ""


def follow(checkout: Checkout, commit: str) -> None:
    """Move HEAD and the index to a commit that was made elsewhere. Files stay as they are."""
    checkout.run("reset", "--quiet", "--mixed", commit, "--")
