import pytest

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.configuration import configuration, may_convert
from tests.support import git, write


def value(checkout):
    return {one.key: one.value for one in configuration(checkout)}.get("test.value")


def test_remembered_settings_follow_every_file_that_git_reads(repo, tmp_path, monkeypatch):
    checkout, reads = Checkout.at(repo), []
    fields = checkout.fields
    monkeypatch.setattr(checkout, "fields", lambda *args: reads.append(args) or fields(*args))
    assert (value(checkout), value(checkout), len(reads)) == (None, None, 1)
    git(repo, "config", "extensions.worktreeConfig", "true")
    for scope in ("--global", "--local", "--worktree"):
        git(repo, "config", scope, "test.value", scope.strip("-"))
        assert value(checkout) == scope.strip("-")
    git(repo, "config", "--worktree", "include.path", str(tmp_path / "later"))
    assert value(checkout) == "worktree"
    write(tmp_path, {"later": "[test]\nvalue = included\n"})
    assert value(checkout) == "included"


@pytest.mark.parametrize("cause", ["autocrlf", "info", "tree"])
def test_whatever_converts_files_is_noticed(repo, cause):
    checkout = Checkout.at(repo)
    assert not may_convert(checkout, ["a"])
    if cause == "autocrlf":
        git(repo, "config", "core.autocrlf", "true")
    elif cause == "info":
        write(repo, {".git/info/attributes": "* eol=crlf"})
    assert may_convert(checkout, ["src/.gitattributes" if cause == "tree" else "a"])
