import time

from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_orca.integrations.services.tracker import Details
from jupyter_orca.integrations.tickets.quoting import prompt_for, quoted

TICKET = {"service": "github", "kind": "issue", "key": "#1", "url": "https://x.test", "title": "T"}


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("a> \n\r\x0b\x0c\x1b\x85\u2028\u2029\u202e\U000e0041\ud800@/")))
def test_no_line_escapes_the_quotation(text):
    lines = quoted(text).splitlines()
    assert all(line.startswith(">") and line.isprintable() for line in lines)
    assert " @/" not in "".join(lines)


def test_a_huge_ticket_still_fits_on_a_command_line():
    start = time.process_time()
    for piece in ("数\n", "<!--", "`", "@.", " @a"):
        prompt = prompt_for(Details(TICKET, piece * 300_000))
        assert len(prompt.encode()) < 100_000 and prompt.endswith("too long to quote.)")
    assert time.process_time() - start < 5
