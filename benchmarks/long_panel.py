"""How smoothly the panel scrolls through hundreds of worktrees, and how soon it draws a change."""

import statistics

import jupyter_orca as orca
from benchmarks.browser import LAB_OPTIONS, execute, lab
from benchmarks.harness import Row, jupyter_server, scratch_home, settle
from benchmarks.trees import generated_repository

WORKTREES, CHANGES = 400, 10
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


def measure() -> list[Row]:
    with scratch_home() as scratch:
        repo = generated_repository(scratch / "repo", 50, 100_000)
        with jupyter_server(repo, *LAB_OPTIONS) as server, lab(server) as page:
            worktrees = [orca.worktrees.create(f"w{n}", repo=repo) for n in range(WORKTREES)]
            page.add_init_script(TIME_EVENTS)
            page.reload()
            page.locator(".jp-Launcher").wait_for()
            execute(page, "orca:show-panel")
            panel = page.locator("#jp-orca-panel")
            panel.locator(".jp-orca-worktree").nth(WORKTREES - 1).wait_for(state="attached")
            settle(server)
            frames = panel.evaluate(SCROLL)
            for number, worktree in enumerate(worktrees[:CHANGES]):
                orca.worktrees.set(worktree, comment=f"Comment {number}", repo=repo)
                panel.get_by_text(f"Comment {number}").wait_for(state="attached")
            changes = page.evaluate("eventTimes")
    return [
        Row(f"A frame, scrolling through {WORKTREES} worktrees", statistics.median(frames), "ms"),
        Row("The same, 95th percentile", statistics.quantiles(frames, n=20)[-1], "ms"),
        Row("Drawing a change to one of them", statistics.median(changes), "ms"),
    ]
