import json
import os
from pathlib import Path

import nbformat

from tests.support import commit, git, write


def test_the_drive_stays_inside_a_ready_worktree(jupyter, repo, tmp_path):
    write(tmp_path, {"outside/secret.txt": "secret"})
    write(repo, {".cache/shared.txt": "shared"})
    config = "worktree: {sharedDirectories: [.cache]}"
    commit(repo, {".gitignore": ".cache", "orca.yaml": config, "sub/page.html": "<p>Hi</p>"})
    jupyter.call("approve", yes=True)
    worktree = jupyter.call("worktree.create", name="task")
    folder, id = Path(worktree["path"]), worktree["id"]

    def ask(method, path, body=None):
        return jupyter.request(method, f"orca/drive/api/contents/{id}/{path}", body)

    text = {"type": "file", "format": "text", "content": "new"}
    notebook = {"type": "notebook", "content": nbformat.v4.new_notebook()}
    assert ask("PUT", "a.ipynb", notebook)[0] == ask("PUT", "notes.txt", text)[0] == 201
    assert git(folder, "status", "--porcelain", "--", ":!.cache") == "?? a.ipynb\n?? notes.txt"
    assert json.loads(ask("GET", ".cache/shared.txt")[1])["content"] == "shared"

    (folder / "sub/out").symlink_to(tmp_path / "outside")
    (folder / ".~model.py").symlink_to(tmp_path / "outside/secret.txt")
    (folder / ".cache").unlink()
    (folder / ".cache").symlink_to(tmp_path / "outside")
    climb = os.path.relpath(tmp_path / "outside/secret.txt", folder).replace("/", "%2F")
    for path in ("sub/out/secret.txt", ".cache/secret.txt", climb, ".git", "a%00"):
        assert {ask("GET", path)[0], ask("PUT", path, text)[0], ask("DELETE", path)[0]} == {404}
        assert jupyter.request("GET", f"orca/drive/files/{id}/{path}")[0] == 404
    assert ask("PATCH", "notes.txt", {"path": f"{id}/sub/out/moved.txt"})[0] == 404
    assert ask("PUT", "model.py", text)[0] == 403
    assert [item["name"] for item in json.loads(ask("GET", "sub")[1])["content"]] == ["page.html"]
    assert ask("POST", "", {"copy_from": f"{id}/sub"})[0] == 201
    assert (folder / "sub-Copy1/out").is_symlink()
    assert [path.read_text() for path in (tmp_path / "outside").iterdir()] == ["secret"]

    assert ask("DELETE", "")[0] == ask("DELETE", "%2E")[0] == 400
    assert ask("DELETE", "notes.txt")[0] == 204
    assert (Path.home() / ".local/share/Trash/files/notes.txt").read_text() == "new"

    jupyter.call("worktree.remove", worktree=id)
    assert ask("PUT", "late.txt", text)[0] == 404
    session = {"path": f"orca:{id}/a.ipynb", "type": "notebook", "name": "a.ipynb"}
    status, body = jupyter.request("POST", "api/sessions", session)
    assert (status, b"task has no folder" in body) == (500, True)
    assert json.loads(jupyter.request("GET", "api/kernels")[1]) == []
