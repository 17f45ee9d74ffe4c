"""Diffs of awkward files."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import notebook, press
from tests.support import commit, write


def open_diff(lab, files):
    write(Path(lab.server.call("worktree.create", name="task")["path"]), files)
    lab.open()
    lab.show_panel()
    press(lab.row("task"), "Diff")


def test_files_that_are_not_plain_text(lab, repo):
    lines = [f"value_{number} = {number}\n" for number in range(60)]
    commit(repo, {"broken.ipynb": notebook("1"), "long.py": "".join(lines)})
    lines[30] = "value_30 = 'changed'\n"
    open_diff(
        lab,
        {
            "broken.ipynb": '{"cells": [',
            "huge.csv": "1,2\n" * 600_000,
            "long.py": "".join(lines),
            "weights.bin": b"\0\1\2",
        },
    )
    expect(lab.file("broken.ipynb")).to_contain_text("can't be read by cell")
    expect(lab.file("broken.ipynb").locator(".cm-changedLine")).to_have_text('{"cells": [')
    expect(lab.file("weights.bin")).to_contain_text("Binary file: 3 bytes")
    expect(lab.file("long.py").locator(".cm-collapsedLines")).to_have_count(2)
    string = lab.file("long.py").get_by_text("'changed'", exact=True).last
    expect(string).to_have_css("color", "rgb(186, 33, 33)")
    lab.file("huge.csv").locator("summary").click()
    expect(lab.file("huge.csv")).to_contain_text("Too large")
    lab.shot("notes")


def test_many_files_are_paged_and_load_on_demand(lab):
    loaded = set()
    lab.page.on(
        "request",
        lambda sent: "diff.file" in sent.url and loaded.add(sent.post_data_json["args"]["path"]),
    )
    open_diff(lab, {f"{number:03}.txt": f"text {number}" for number in range(130)})
    expect(lab.diff.locator(".jp-orca-file")).to_have_count(100)
    press(lab.diff, "Show more")
    expect(lab.diff.locator(".jp-orca-file")).to_have_count(130)
    lab.file("129.txt").locator("summary").click()
    expect(lab.file("129.txt")).to_contain_text("text 129")
    assert loaded == {f"{number:03}.txt" for number in (*range(8), 129)}
