import shutil
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.home import AGENT_VARIABLE
from tests.support import commit, shell_agents, write
from tests.support.pages import bystander

FETCH = "Promise.all({}.map(path => fetch(path).then(it => (it.ok ? it.text() : it.status))))"
FROM_OUTSIDE = """async origin => {
  const add = (tag, path) => new Promise(done => {
    const node = Object.assign(document.createElement(tag), {src: origin + path});
    node.onload = node.onerror = () => done(node);
    document.body.append(node);
  });
  const [, image, frame] = await Promise.all(
    [add('script', '/figures.js'), add('img', '/plot.svg'), add('iframe', '/index.html')]
  );
  const text = await fetch(origin + '/linked/a.csv').then(it => it.text(), () => null);
  return [window.total ?? null, image.naturalWidth, frame.contentDocument, text];
}"""


def fetched(*paths):
    return orca.eval(FETCH.format(list(paths))).value


def test_a_report_gets_the_given_data_and_no_secrets(repo, home, tmp_path, monkeypatch):
    pages = {
        "index.html": "<title>Report</title>Rides",
        "figures.js": "total = 4711",
        "plot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    }
    commit(
        repo,
        pages | {".gitignore": "linked\nmounted*\n.env\n.cache\n", ".worktreeinclude": ".env\n"},
    )
    write(repo, {"linked/a.csv": "a", "mounted/b.csv": "b", "mounted.csv": "c", ".env": "KEY=1"})
    write(repo, {"linked/page.html": "<title>Among the data</title>", ".cache/token": "Secret"})
    write(tmp_path, {"private/secret.txt": "Secret", "disk/d.csv": "d"})
    (repo / "mounted/more").symlink_to(tmp_path / "disk")
    mode = "mount" if shutil.which("bwrap") else "copy"
    data = ["linked=link", ".cache=link", f"mounted={mode}", f"mounted.csv={mode}"]
    shell_agents(home, sleeper="sleep 600")
    folder = Path(orca.worktrees.create("report", data=data).path)
    (folder / "linked/planted").symlink_to(tmp_path / "private")
    (folder / "plain.txt").symlink_to(".env")
    agent = orca.agents.run("report", agent="sleeper", prompt="Rest", trust="suggest")
    monkeypatch.chdir(folder)

    for caller in ("user", "agent"):
        if caller == "agent":
            monkeypatch.setenv(AGENT_VARIABLE, agent.id)
        orca.goto("index.html")
        given = fetched("linked/a.csv", "mounted/b.csv", "mounted.csv", "mounted/more/d.csv")
        assert given == ["a", "b", "c", "d"]
        barred = (".env", "plain.txt", ".git", "linked/planted/secret.txt", "linked%2f..%2f.env")
        assert set(fetched(*barred, ".cache/token")) == {403}
        assert orca.goto("linked/page.html").title == "Among the data"
        if caller == "user":
            origin = orca.eval("origin").value
            with bystander() as server:
                orca.goto(server.host)
                assert orca.eval(f"({FROM_OUTSIDE})('{origin}')").value == [None, 0, None, None]
                assert "Rides" not in orca.snapshot().snapshot

    # Its sandbox is read-only, and the browser is no way round that.
    write(folder, {"figure.png": "The only copy"})
    with pytest.raises(orca.OrcaError, match="may not write"):
        orca.screenshot("figure.png")
    assert Path(orca.screenshot().path).exists()

    # A link of ours counts by where it should lead.
    (folder / "linked").unlink()
    (folder / "linked").symlink_to(tmp_path / "private")
    assert fetched("/linked/secret.txt") == [404]
