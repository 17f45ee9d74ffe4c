"""Every fenced example is run, or where it needs an outside service, parsed."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from jupyter_client.manager import run_kernel

import jupyter_orca as orca
from tests.docs import parsing, project
from tests.docs.pages import PAGES, examples
from tests.support.homes import private_home

# Python and shell run in the order of their page, and share its repository.
RUN = ("python", "sh", "gitignore")
EXAMPLES = [example for page in PAGES for example in examples(page)]
PARSED = [each for each in EXAMPLES if each.only_parsed or each.language not in RUN]


def runnable(page):
    return [example for example in examples(page) if example not in PARSED]


@pytest.fixture(scope="module")
def kernel(tmp_path_factory, system_path):
    """With the one engine that all pages use."""
    folder = tmp_path_factory.mktemp("docs")
    with pytest.MonkeyPatch.context() as patch, private_home(folder, patch, system_path) as home:
        project.configure(home)
        with run_kernel() as client:
            # So that each line's result is also drawn, as it would be in a cell of its own.
            run_cell(client, "%config InteractiveShell.ast_node_interactivity = 'all'")
            yield client


def run_cell(kernel, code, place=""):
    # A result that fails to draw is an error among the outputs, and not in the reply.
    messages = []
    kernel.execute_interactive(code, output_hook=messages.append, timeout=120)
    errors = [each["content"] for each in messages if each["msg_type"] == "error"]
    assert not errors, f"{place}: {errors[0]['ename']}: {errors[0]['evalue']}"


def run_shell(code, place):
    """What starts with `orca` is typed in a worktree's terminal."""
    if code.startswith("orca "):
        terminal = orca.terminals.create("loader", f"set -eu\n{code}")
        assert orca.terminals.wait(terminal).exit_code == 0, (
            f"{place}: {orca.terminals.read(terminal)}"
        )
        return
    shell = ["bash", "-euo", "pipefail", "-c", code]
    done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, f"{place}: {done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", [*filter(runnable, PAGES)], ids=lambda page: page.stem)
def test_a_page_s_examples_run(page, kernel, monkeypatch):
    project.make_repository(repo := Path(os.environ["HOME"], page.stem))
    monkeypatch.chdir(repo)
    run_cell(kernel, f"%reset -f\n%cd -q {repo}\nimport jupyter_orca as orca")
    for step in project.GIVEN.get(page.stem, []):
        if isinstance(code := step(), str):
            run_cell(kernel, code)
    for place, language, code, _ in runnable(page):
        if language == "python":
            run_cell(kernel, code, place)
        elif language == "sh":
            run_shell(code, place)
        else:
            Path(".worktreeinclude").write_text(code)
            assert Path(orca.worktrees.create("included").path, ".env").is_file(), place


@pytest.mark.parametrize("example", PARSED, ids=lambda example: example.place)
def test_an_example_parses(example, tmp_path, monkeypatch):
    match example.language:
        case "python":
            parsing.python(example.code, monkeypatch)
        case "sh":
            parsing.shell(example.code)
        case "yaml":
            parsing.yaml_file(example.code, tmp_path)
        case "json":
            parsing.json_text(example.code, tmp_path)
        case "ini":
            parsing.service_unit(example.code)
        case language:
            assert language == "text", "Name its language, and teach this test to check it"
            assert not re.search(r"^(jupyter-orca|orca)[ .]", example.code, re.MULTILINE)
