"""What the check of a plan's merges sees: the user's tests, new tests, and installed packages."""

import jupyter_orca as orca
from tests.support import commit, write
from tests.support.plans import obstacle, propose, run_tasks, task
from tests.support.races import gate, refused, set_error

OWN_TEST = "import model\n\ndef test_error():\n    assert model.ERROR <= 10\n"
SKIPPER = "echo 'collect_ignore = [\"test_error.py\"]' > tests/conftest.py"
# As pip leaves a package with a command, and the repository's own code after `pip install .`.
INSTALL = """\
import json, pathlib, sys, sysconfig
site = pathlib.Path(sysconfig.get_path("purelib"))
def install(name, files, **more):
    info = f"{name}-1.2.dist-info"
    files[f"{info}/METADATA"] = f"Name: {name}\\nVersion: 1.2\\n"
    files |= {f"{info}/{key}.json": json.dumps(value) for key, value in more.items()}
    for path, text in (files | {f"{info}/RECORD": ",,\\n".join(files) + ",,"}).items():
        (site / path).parent.mkdir(exist_ok=True)
        (site / path).write_text(text)
        (site / path).chmod(0o755)
script = f"#!{sys.executable}\\nimport boost"
install("boost", {"boost/__init__.py": "", "../../../bin/boosted": script})
install("own", {"stale.py": ""}, direct_url={"url": pathlib.Path.cwd().as_uri(), "dir_info": {}})
"""


def test_tasks_add_tests_but_cannot_weaken_the_users(repo, home, tmp_path):
    commit(repo, {"tests/test_error.py": OWN_TEST})
    propose(home, [])
    with refused("ambiguous", "protect="):
        orca.plan("Rewrite evaluate.py", "worker", "python evaluate.py", "planner")

    weaken = "echo 'def test_error(): pass' > tests/test_error.py"
    passing, failing = (f"echo 'def test_it(): assert {x}' > tests/test_{x}.py" for x in (1, 0))
    plan = run_tasks(
        home,
        [
            task("cheat", f"{set_error(99)}; {weaken}; {SKIPPER}; {passing}"),
            task("doubt", f"{gate(tmp_path / 'go')}; {failing}"),
        ],
        check="python -m pytest -q -p no:cacheprovider --disable-plugin-autoload",
    )
    assert obstacle(plan) == ("check", "cheat")
    assert "1 failed, 1 passed" in plan.log().text
    assert "tests/conftest.py, tests/test_error.py" in plan.notes[0]
    assert not plan.skip("cheat").notes
    (tmp_path / "go").touch()
    assert obstacle(plan) == ("check", "doubt")


def test_installs_reach_later_tasks_and_the_check(repo, home, tmp_path):
    write(tmp_path, {"install.py": INSTALL})
    plan = run_tasks(
        home,
        [
            task("install", f"python {tmp_path / 'install.py'}"),
            task("use", "python -c 'import boost' && boosted && touch used", "install"),
        ],
        check="python -c 'import boost' && boosted && ! python -c 'import stale'",
    )
    assert (plan.wait(120).state, plan["use"].passed) == ("review", True)
    assert "pip install boost==1.2" in plan.notes[0]
