"""Other people's text inside Markdown of ours."""

import re


def fenced(text: str, language: str = "") -> str:
    """A code block that nothing in the text can end."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}{language}\n{text}\n{fence}"
