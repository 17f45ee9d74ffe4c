import os
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.support import commit, git, wait_for, write
from tests.support.panel import Panel


def refusal(function, *values, **named):
    with pytest.raises(orca.OrcaError) as raised:
        function(*values, **named)
    return raised.value


def test_a_repository_is_added_hidden_and_stays_hidden(repo, tmp_path):
    panel = Panel()
    (repo / "deep").mkdir()
    assert orca.repos.add(repo / "deep") == {"path": str(repo), "name": "repo"}
    panel.until(lambda _: str(repo) in panel.repositories)
    worktree = orca.worktrees.create("kept")
    orca.repos.remove(orca.repos.list()[0])
    panel.until(lambda _: not panel.repositories)
    orca.repos.show()
    assert orca.repos.list() == []
    assert Path(worktree.path, "model.py").exists()

    gone = shutil.copytree(repo, tmp_path / "gone")
    orca.repos.add(gone)
    assert orca.worktrees.list(repo=gone) == []
    shutil.rmtree(gone)
    orca.repos.remove(gone)
    assert orca.repos.list() == []


def test_a_clone_is_listed_with_its_remote_branches_and_overwrites_nothing(repo, tmp_path):
    git(repo, "branch", "feature")
    os.chdir(tmp_path)
    added = orca.repos.add("deep/er/copy", url=repo.as_uri())
    assert orca.repos.list() == [added]
    assert orca.repos.show(added).branches == ["main", "origin/feature", "origin/main"]
    assert git(added.path, "status", "--porcelain") == ""
    (tmp_path / "empty").mkdir()
    for path in (None, "empty", "repo/model.py"):
        assert "exists already" in refusal(orca.repos.add, path, url=f"{repo}/").message
    assert "Can't create" in refusal(orca.repos.add, "repo/model.py/x", url=str(repo)).message


@pytest.mark.parametrize(
    "url", ["--upload-pack=touch ran", "ext::sh -c touch% ran", "$(touch ran)", "a\nb", " "]
)
def test_a_url_is_never_an_option_or_a_command(repo, url, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "ext:file")
    before = sorted(repo.iterdir())
    assert refusal(orca.repos.add, "a/b", url=url).code in ("invalid_argument", "git_failed")
    assert (sorted(repo.iterdir()), orca.repos.list()) == (before, [])


@pytest.fixture
def private_server():
    class Refuse(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_private_clone_neither_prompts_nor_shows_credentials(
    home, repo, private_server, monkeypatch, capsys
):
    write(home.parent, {"ask": f"#!/bin/sh\ntouch {repo}/asked\n"})
    (home.parent / "ask").chmod(0o755)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(home.parent / "ask"))
    before = sorted(repo.iterdir())
    for user, query in (("", ""), ("me:s3cret@", ""), ("s3cret@", ""), ("", "?token=s3cret")):
        error = refusal(orca.repos.add, url=f"http://{user}{private_server}/x.git{query}")
        assert f"Could not clone http://{private_server}/x.git" in error.message
        assert "s3cret" not in error.message + capsys.readouterr().out
    assert sorted(repo.iterdir()) == before
    assert not any(b"s3cret" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize("killed", ["client", "engine"])
def test_a_clone_that_is_cut_short_leaves_nothing(repo, tmp_path, killed):
    # The test's own stand-in for ssh never answers.
    stall = f"echo $$ > {tmp_path}/pid; exec sleep 100 #"
    engine, before = psutil.Process(orca.status().engine_pid), sorted(repo.iterdir())
    client = subprocess.Popen(
        [sys.executable, "-m", "jupyter_orca", "repo", "add", "--url", "host.invalid:slow.git"],
        env=os.environ | {"GIT_SSH_COMMAND": stall, "GIT_SSH_VARIANT": "simple"},
        stderr=subprocess.PIPE,
        text=True,
    )
    with client:
        assert "Cloning host.invalid:slow.git" in client.stderr.readline()
        pid = wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        ssh = psutil.Process(int(pid))
        assert sorted(repo.iterdir()) != before
        if killed == "client":
            client.send_signal(signal.SIGINT)
            wait_for(lambda: not is_alive(ssh))
        else:
            for process in (engine, ssh.parent(), ssh):
                process.kill()
    assert orca.repos.list() == []
    wait_for(lambda: sorted(repo.iterdir()) == before)


def test_unusual_repositories_get_a_sensible_base_or_the_next_step(home, tmp_path):
    folder = tmp_path / "plain"
    folder.mkdir()
    os.chdir(folder)
    assert "git init" in refusal(orca.repos.add).message
    assert "git init" in refusal(orca.worktrees.create, "w").message
    assert orca.worktrees.ps() == []

    git(folder, "init", "-q", "-b", "master")
    assert orca.repos.show(orca.repos.add()).branches == []
    assert "git commit" in refusal(orca.worktrees.create, "w").message
    commit(folder, {"a.txt": "a"})
    assert orca.worktrees.create("no remote").target == "master"

    git(folder, "remote", "add", "origin", str(tmp_path / "nowhere"))
    git(folder, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/gone")
    assert orca.worktrees.create("dangling").target == "master"
    assert sorted(orca.repos.show().branches) == ["dangling", "master", "no-remote"]
