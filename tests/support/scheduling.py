"""The order in which tests run, and how the workers share them."""

from xdist.scheduler import LoadFileScheduling

# The long tests come first, so that no worker is left with one at the end.
LONG = (
    "tests/install/",
    "tests/examples/",
    "tests/agents/test_real_clis.py",
    "tests/engine/test_sudden_death.py",
    "tests/load/",
    "tests/worktrees/test_nothing_is_lost.py",
    "tests/docs/",
    "tests/remote/",
    "tests/browser/",
    "tests/demo/",
)
# Their tests share nothing, and are too much for one worker.
DIVIDED = ("tests/agents/test_real_clis.py", "tests/examples/")


def rank(test):
    return next((n for n, start in enumerate(LONG) if test.nodeid.startswith(start)), len(LONG))


class Scheduling(LoadFileScheduling):
    """A file's tests stay together, so that what they share is set up once."""

    def _split_scope(self, nodeid):
        return nodeid if nodeid.startswith(DIVIDED) else super()._split_scope(nodeid)
