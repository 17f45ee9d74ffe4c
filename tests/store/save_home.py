"""Fill a home by using the product, and save it for the present format.

python -m tests.store.save_home
"""

import json
import lzma
import os
import re
import shutil
import sys
import tempfile
import venv
from pathlib import Path

import jupyter_orca as orca
from jupyter_orca.api.home import engine_socket
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.client.connection import call
from jupyter_orca.store.migrations import MIGRATIONS
from tests.conversations import scripted_claude
from tests.notebooks.builders import code, notebook
from tests.store.saved_home import FORMATS, pack
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.runs import WORKER

USER = "[user]\nname = User\nemail = user@example.invalid\n[init]\ndefaultBranch = main\n"
FILES = {
    ".gitignore": "*.bin\ndata/\n",
    "error": "9\n",
    "check.sh": 'echo "{\\"error\\": $(cat error)}"\n',
    "orca.yaml": "race: {check: sh check.sh, minimize: error}\n",
    "report.txt": "one\ntwo\nthree\n",
    "analysis.ipynb": notebook(code("load()", "a"), code("fit()", "b")),
}
AGENTS = {
    "halve": "echo $(($(cat error) / 2)) > error; echo weights > model.bin; echo Halved it",
    "lower": "echo $(($(cat error) - 1)) > error; echo Lowered it",
    "scribe": 'echo "$1" | head -n 1 >> log.txt; echo Noted',
    "worker": WORKER,
}
# They belong to the processes that ran, and name this machine.
PASSING = ("engine.*", "host.*", "*-wal", "*-shm")


def do(operation, /, **args):
    """For a caller whose Python has no packages, which keeps the environments small."""
    return call(OPERATIONS[operation](**args), python=str(Path("../python/bin/python").absolute()))


def worktree(name, files):
    path = Path(do("worktree.create", name=name)["path"])
    write(path, files)
    return path


def fill_worktrees(home):
    edited = worktree("edited", {"report.txt": "one\n2\nthree\n"})
    do("checkpoint.create", worktree="edited", label="First draft")
    commit(edited, {"committed.txt": "committed\n"})
    changed = notebook(code("load()", "a"), code("fit(depth=3)", "b", printed="0.9\n"))
    write(edited, {"report.txt": "one\n2\n3\n", "analysis.ipynb": changed, "cache.bin": "cache\n"})
    do("comment.add", worktree="edited", path="report.txt", text="Spell it out", line=2)
    do("comment.add", worktree="edited", path="analysis.ipynb", text="Why 3?", cell=2)
    do("review.mark", worktree="edited", path="report.txt")
    do("worktree.set", worktree="edited", pinned=True, comment="In review")
    terminal = do("terminal.create", worktree="edited", command="seq 300; exit 3", title="Count")
    do("terminal.wait", terminal=terminal["id"])
    do("agent.wait", id=do("agent.run", worktree="edited", agent="scribe", prompt="First")["id"])

    worktree("talk", {})
    do("agent.wait", id=do("agent.run", worktree="talk", agent="claude", prompt="Hello")["id"])
    worktree("merged", {"merged.txt": "merged\n"})
    do("worktree.merge", worktree="merged")
    for verb in ("remove", "archive"):
        path = worktree(f"{verb}d", {"untracked.txt": "only copy\n", "model.bin": "weights\n"})
        commit(path, {"committed.txt": "committed\n"})
        do(f"worktree.{verb}", worktree=f"{verb}d")
    wait_for(lambda: len(list(home.glob("trash/*/dropped.json"))) == 2)


def fill_races():
    for name in ("landed", "open"):
        do("race.start", prompt="Lower it", agents=["halve", "lower"], name=name, data=["data"])
        assert do("race.wait", race=name)["best"] == "halve"
        if name == "landed":
            do("race.pick", race=name, lane="halve")


def fill_orchestration():
    def o(verb, **args):
        return do(f"orchestration.{verb}", **args)

    o("run_create", objective="Write the report")
    first = o("task_create", spec="echo facts > facts.txt; report Gathered")["id"]
    o("worker_start", task=first, agent="worker")
    wait_for(lambda: o("task_show", id=first)["status"] == "completed")
    second = o("task_create", spec="cp facts.txt summary.txt; report Summed", deps=[first])["id"]
    o("gate_create", task=second, question="Go on?", options=["yes", "no"])
    trigger = "DTSTART:20900101T090000 RRULE:FREQ=DAILY"
    do("automations.create", name="nightly", prompt="Tidy", provider="scribe", trigger=trigger)
    do("automations.wait", id=do("automations.run", id="nightly")["id"])


def fill(root):
    repo, home = root / "repo", root / "orca"
    write(root, {"user/.gitconfig": USER, "orca/config.yaml": "fleet: {max_agents: 5}\n"})
    write(repo, {"data/train.csv": "x,y\n1,2\n"})
    venv.create(root / "python", symlinks=True)
    for script in (root / "python/bin").glob("[aA]ctivate*"):
        script.unlink()
    os.environ.clear()
    os.environ.update(HOME=str(root / "user"), JUPYTER_ORCA_HOME=str(home), PATH="/usr/bin:/bin")
    os.chdir(repo)
    git(repo, "init", "-q", "--template=")
    commit(repo, FILES, "Start")
    claude = [sys.executable, shutil.copy(scripted_claude.__file__, str(root / "user/claude.py"))]
    with (home / "config.yaml").open("a") as config:
        config.write(f"agents: [{json.dumps({'name': 'claude', 'command': claude})}]\n")
    shell_agents(home, **AGENTS)
    try:
        do("approve", yes=True)
        fill_worktrees(home)
        write(repo, {"mine.txt": "not committed\n"})
        fill_races()
        fill_orchestration()
    finally:
        orca.shutdown(terminals=True)
    wait_for(lambda: not engine_socket(str(home)) and not list(home.glob("*-wal")))
    for path in (path for pattern in PASSING for path in home.glob(pattern)):
        path.unlink()


def main():
    archive = FORMATS / f"{len(MIGRATIONS)}.tar.xz"
    if archive.exists():
        sys.exit(f"{archive} is saved already, and every later version must open it as it is.")
    own = [Path.home(), Path(orca.__file__).parents[1], sys.prefix, tempfile.gettempdir()]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        fill(root)
        pack(root, draft := root / archive.name)
        content = lzma.decompress(draft.read_bytes()).decode(errors="replace")
        content += git(root / "repo", "log", "--all", "--patch")
        if found := re.findall(
            rf"(?<!\w)(?:{'|'.join(re.escape(str(p)) for p in own)})/.*", content
        ):
            sys.exit(f"Nothing was saved, as it names this machine's paths: {found[:5]}")
        shutil.copyfile(draft, archive)
    print(f"Saved {archive}, {archive.stat().st_size // 1000} kB.")


if __name__ == "__main__":
    main()
