"""The panel with 400 worktrees. `pytest -s` prints the figures."""

import statistics

from playwright.sync_api import expect

from tests.support import git

ROWS = 400
SCROLL = """async panel => {
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  while (panel.scrollTop + panel.clientHeight < panel.scrollHeight - 1) {
    panel.scrollTop += 120;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""
# Our handler runs inside the socket's message event, and React's drawing just after it.
TIME_EVENTS = """
window.eventTimes = [];
window.WebSocket = class extends WebSocket {
  constructor(url, protocols) {
    super(url, protocols);
    this.addEventListener('message', ({ data }) => {
      if (String(data).includes('Comment ')) {
        const start = performance.now();
        setTimeout(() => eventTimes.push(performance.now() - start));
      }
    });
  }
};"""


def test_400_worktrees_scroll_smoothly(lab, jupyter, repo, tmp_path):
    for index in range(ROWS):
        git(repo, "worktree", "add", "-q", str(tmp_path / f"many/task-{index}"))
    listed = jupyter.call("worktree.list")
    watched = []
    lab.page.on("request", lambda it: "worktree.watch" in it.url and watched.append(it))
    lab.page.add_init_script(TIME_EVENTS)
    lab.open()
    with lab.page.expect_request("**/worktree.watch*"):
        lab.show_panel()
    expect(lab.panel.locator(".jp-orca-worktree")).to_have_count(ROWS)
    frames = sorted(lab.panel.evaluate(SCROLL))
    for index, worktree in enumerate(listed[:10]):
        jupyter.call("worktree.set", worktree=worktree["id"], comment=f"Comment {index}")
        expect(lab.panel).to_contain_text(f"Comment {index}")
    frame = statistics.median(frames)
    event = statistics.median(lab.page.evaluate("eventTimes"))
    print(f"frames: median {frame:.1f} ms, p95 {frames[len(frames) * 95 // 100]:.1f} ms")
    print(f"an event: median {event:.1f} ms")
    # Generous, since other tests share the processor.
    assert frame < 50
    assert event < 100
    assert max(len(it.post_data_json["args"]["worktrees"]) for it in watched) < 30
