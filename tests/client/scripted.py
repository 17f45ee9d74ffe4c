"""Shell agents and a race between them, for the tests of all clients."""

from tests.support import shell_agents

RULES = {"check": "python evaluate.py", "minimize": "rmse"}
RULE_FLAGS = ("--check", "python evaluate.py", "--minimize", "rmse")


def add_agents(home):
    """Adds `good`, `bad`, `echo` and `held`, which works until the returned file exists."""
    release = home.parent / "release"
    shell_agents(
        home,
        good="echo 'ERROR = 5.0' > model.py",
        bad="echo 'ERROR = 12.0' > model.py",
        echo='printf %s "$1" > prompt.txt; printf %s "$GREETING" > greeting.txt',
        held=f"echo thinking; until [ -e '{release}' ]; do sleep 0.05; done; "
        "echo 'ERROR = 2.0' > model.py",
    )
    return release
