"""Whatever a lane holds reaches a worker, and whatever a program does there comes back."""

import os
import random
import shutil

import pytest

from jupyter_orca.remote.dask.cargo import Cargo, Hold
from jupyter_orca.remote.dask.workplace import Workplace
from tests.support import commit, git, write
from tests.support.races import files_of, refused

NAMES = ["a", "b", "-x", '"q', "two\nlines", "数据", "back\\slash", os.fsdecode(b"\xff"), "c.txt"]


def mutate(root, rng):
    for _ in range(12):
        path = root.joinpath(*rng.choices(NAMES, k=rng.randint(1, 3)))
        for place in (*reversed(path.parents), path):
            if root in place.parents and (place.is_symlink() or place.is_file()):
                place.unlink()
        shutil.rmtree(path, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        match rng.choice(["file", "file", "program", "link", "folder", "nothing"]):
            case "link":
                path.symlink_to(rng.choice(["../nowhere", "a"]))
            case "folder":
                path.mkdir()
            case "file" | "program" as kind:
                path.write_bytes(rng.choice([b"", b"x\r\n$Id$\n", rng.randbytes(9)]))
                path.chmod(0o755 if kind == "program" else 0o644)


def contents(root):
    folders = {os.path.relpath(place, root) for place, *_ in os.walk(root)}
    return files_of(root), {folder for folder in folders if not folder.startswith(".git")}


def send(repo, tmp_path, **special):
    venv = str(tmp_path / "venv")
    files = {"git_folder": f"{repo}/.git", "tree": git(repo, "rev-parse", "HEAD^{tree}")}
    files |= dict.fromkeys(["root", "sources", "checkout"], str(repo))
    files |= {"venv": venv, "packages": f"{venv}/lib", "frozen": "", "returned": None}
    files |= {key: [] for key in ("data", "kept", "withheld", "shared", "caches", "unsent")}
    files |= special
    cargo = Cargo(Hold(tmp_path / "hold"), files, tmp_path / "cargo")
    (job := tmp_path / "worker/job").mkdir(parents=True)
    place = Workplace(job, {"files": files, "listing": cargo.listing, "common": cargo.common})
    place.fill(lambda wanted: cargo.base([]) if "trees" in wanted else cargo.blobs(wanted["blobs"]))
    place.mark()
    return cargo, place


@pytest.mark.parametrize("seed", range(8))
def test_any_change_makes_the_round_trip(seed, tmp_path):
    rng = random.Random(seed)
    (repo := tmp_path / "repo").mkdir()
    git(repo, "init", "-q")
    git(repo, "config", "user.name", "Test")
    git(repo, "config", "user.email", "test@example.invalid")
    mutate(repo, rng)
    git(repo, "add", "-A")
    commit(repo, {".gitattributes": "* text eol=crlf ident\n", ".gitignore": "b\n"})
    git(repo, "commit", "-qm", "More", "--allow-empty")
    mutate(repo, rng)
    cargo, place = send(repo, tmp_path)
    assert contents(place.root) == contents(repo)
    mutate(place.root, rng)
    assert (
        cargo.land(place.pack_changes(tmp_path / "result"), tmp_path / "result", {"x": "x"}) == []
    )
    assert contents(repo) == contents(place.root)

    for path in ("../out", "/tmp/out", ".git/hooks/pre-commit"):
        with refused("refused", "impossible path"):
            cargo.land({"work": {path: ["link", "x"]}}, tmp_path / "none", {})
    with refused("refused", "impossible path"):
        cargo.land({"scripts": {"x": ["120000", "0" * 40]}}, tmp_path / "none", {})


def test_a_file_that_is_not_sent_is_not_displaced(repo, tmp_path):
    """Under another name it would be sent with the next run, and be part of the lane's diff."""
    secrets = {".env": "KEY=1", "conf/token": "2", "keys/a": "3"}
    write(repo, secrets)
    cargo, place = send(repo, tmp_path, unsent=[".env", "conf/token", "keys"])
    before = files_of(repo)
    write(place.root, {".env": "KEY=", "conf": "", "keys/a": "", "keys/new": "made"})
    changes = place.pack_changes(tmp_path / "result")
    assert cargo.land(changes, tmp_path / "result", {"x": "x"}) == []
    assert files_of(repo) == before | {"keys/new": files_of(place.root)["keys/new"]}
    assert sorted(cargo.declined) == [".env", "conf", "keys/a"]
