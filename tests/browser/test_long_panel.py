"""A panel with more worktrees than fit on the screen."""

from playwright.sync_api import expect

from tests.support import git

ROWS = 60


def test_only_the_worktrees_on_screen_are_watched(lab, jupyter, repo, tmp_path):
    for index in range(ROWS):
        git(repo, "worktree", "add", "-q", str(tmp_path / f"many/task-{index}"))
    jupyter.call("worktree.list")
    lab.open()
    with lab.page.expect_request(lambda request: bool(watched(request))) as at_top:
        lab.show_panel()
    rows, first = lab.panel.locator(".jp-orca-worktree"), watched(at_top.value)
    expect(rows).to_have_count(ROWS)
    with lab.page.expect_request(lambda request: bool(watched(request) - first)) as at_end:
        rows.last.scroll_into_view_if_needed()
    assert len(first) < ROWS / 2 and len(watched(at_end.value)) < ROWS / 2


def watched(request):
    is_watch = "worktree.watch" in request.url
    return set(request.post_data_json["args"]["worktrees"]) if is_watch else set()
