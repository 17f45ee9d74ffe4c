import random
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_orca.text.patch import unified_patch

texts = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "é\f\n", "-- x\n", "d"])).map(
    "".join
)


def applied_by_git(folder, before, patch):
    file = folder / "file"
    file.write_bytes(before.encode())
    header = "--- a/file\n+++ b/file\n"
    command = ["git", "apply", "--whitespace=nowarn"]
    subprocess.run(command, input=(header + patch.text).encode(), cwd=folder, check=True)
    return file.read_bytes().decode()


def numbered(count):
    return [f"line {number}\n" for number in range(count)]


def test_equal_texts_have_an_empty_patch():
    assert unified_patch("a\nb", "a\nb") == ("", 0, 0)


def test_a_new_file_starts_at_line_zero():
    assert unified_patch("", "a\nb\n") == ("@@ -0,0 +1,2 @@\n+a\n+b\n", 2, 0)


def test_a_missing_final_newline_is_marked():
    patch = unified_patch("a\nb", "a\nb\n")
    assert patch.text == "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n"


@pytest.mark.parametrize(
    ("second", "headers"),
    [(17, ["@@ -8,14 +8,14 @@"]), (18, ["@@ -8,7 +8,7 @@", "@@ -16,7 +16,7 @@"])],
)
def test_edits_share_a_hunk_only_if_their_context_touches(second, headers):
    after = numbered(30)
    after[10] = after[second] = "changed\n"
    patch = unified_patch("".join(numbered(30)), "".join(after))
    assert [line for line in patch.text.splitlines() if line.startswith("@@")] == headers


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_git_applies_every_patch(tmp_path_factory, before, after):
    patch = unified_patch(before, after)
    result = applied_by_git(tmp_path_factory.mktemp("p"), before, patch) if patch.text else before
    assert result == after
    marks = [line[:1] for line in patch.text.split("\n")]
    assert (patch.additions, patch.deletions) == (marks.count("+"), marks.count("-"))


def test_a_long_insertion_in_a_long_file_is_found_exactly():
    lines = numbered(80_000)
    after = lines[:100] + lines[70_000:] + lines[100:]
    patch = unified_patch("".join(lines), "".join(after))
    assert (patch.additions, patch.deletions) == (10_000, 0)


def test_a_megabyte_without_one_unique_line_is_quick_and_right(tmp_path):
    lines = random.Random(0).choices(["0\n", "1\n", "2\n"], k=500_000)
    before = "".join(lines)
    after = "".join(line for number, line in enumerate(lines) if number % 5000)
    started = time.process_time()
    patch = unified_patch(before, after)
    assert time.process_time() - started < 10
    assert (patch.additions, patch.deletions) == (0, 100)
    assert applied_by_git(tmp_path, before, patch) == after


def test_a_shuffled_megabyte_is_quick():
    lines = numbered(90_000)
    before, after = "".join(lines), "".join(random.Random(0).sample(lines, len(lines)))
    started = time.process_time()
    patch = unified_patch(before, after)
    assert time.process_time() - started < 10
    assert patch.additions == patch.deletions > 80_000
