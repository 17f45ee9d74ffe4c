"""Whatever the pages' text points to exists."""

import re
from urllib.parse import urlsplit

import pytest

import jupyter_orca as orca
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.cli.commands import LOCAL, find
from jupyter_orca.cli.generated import MODULES
from jupyter_orca.client.flags import Parser
from jupyter_orca.config.schema import RaceSection
from tests.docs.pages import PAGES, ROOT, anchors, inline

GROUPS = {name.split()[0] for name in MODULES if " " in name}
OBJECTS = {"race": orca.Race(""), "lane": orca.Lane(None, ""), "plan": orca.Plan("")}
NAMES = {
    "orca.yaml",
    *OPERATIONS,
    *(f"race.{key}" for key in RaceSection.__struct_fields__),
    *(f"{name}.{member}" for name, each in OBJECTS.items() for member in dir(each)),
    *(f"orca.{name}" for name in dir(orca)),
    *(f"orca.{name}.{member}" for name in dir(orca) for member in dir(getattr(orca, name))),
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def links(page):
    for token in inline(page, "link_open", "image"):
        url = urlsplit(token.attrs.get("href") or token.attrs["src"])
        if not url.scheme:
            yield (page.parent / url.path).resolve() if url.path else page, url.fragment


@each_page
def test_links_lead_to_a_file_and_one_heading(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchors(target).count(anchor) == 1, f"{target.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(ROOT / "README.md")} == set()


@each_page
def test_commands_and_their_flags_exist(page):
    for span in (token.content for token in inline(page, "code_inline")):
        words = (bare := re.sub(r"^(jupyter-orca|orca) ", "", span)).split()
        is_command = bare != span or (len(words) > 1 and words[0] in GROUPS)
        if is_command and re.fullmatch(r"[a-z][a-z-]*", words[0]) and words[0] not in LOCAL:
            operation, flags = find(words)
            offered = re.findall(r"--[\w-]+", Parser(operation, "").format_help())
            assert set(re.findall(r"--[\w-]+", " ".join(flags))) <= {*offered, "--json"}, span


@each_page
def test_python_names_exist(page):
    spans = "\n".join(token.content for token in inline(page, "code_inline"))
    assert set(re.findall(r"^(?:orca(?:\.\w+)?|race|lane|plan)\.\w+", spans, re.M)) - NAMES == set()
