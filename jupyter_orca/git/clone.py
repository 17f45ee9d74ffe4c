"""Clone from a URL that is only ever an address, and whose credentials are never shown."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.command import QUIET, Cancelled, GitFolder
from jupyter_orca.git.remotes import NO_PROMPTS

URL_LIMIT = 4000
USER = re.compile(r"(?<=://)\S*@")
QUERY = re.compile(r"(://[^\s?]*)\?[^\s']*")


def checked_url(url: str) -> str:
    url = url.strip()
    if len(url) > URL_LIMIT:
        raise OrcaError("too_large", f"A URL to clone has at most {URL_LIMIT:,} characters.")
    # `helper::address` would have git start a program of that name.
    if not url or re.search(r"^-|^[\w+.-]*::|[\x00-\x1f\x7f]", url):
        raise OrcaError(
            "invalid_argument",
            "That is not a URL to clone. Give one such as https://host/owner/name.git or "
            "git@host:owner/name.git, or a repository's folder.",
        )
    return url


def without_credentials(text: str, url: str) -> str:
    user = url.partition("://")[2].rpartition("@")[0]
    text = QUERY.sub(r"\1", USER.sub("", text.replace(f"://{user}@", "://")))
    if password := user.partition(":")[2]:
        text = text.replace(password, "***").replace(unquote(password), "***")
    return text


def folder_name(url: str) -> str:
    """The folder that `git clone` would make."""
    address = QUERY.sub(r"\1", USER.sub("", url)).rstrip("/").removesuffix(".git").rstrip("/")
    name = re.split("[/:]", address)[-1]
    if name in ("", ".", ".."):
        raise OrcaError("invalid_argument", "That URL names no folder. Give one as `path`.")
    return name


def clone(url: str, folder: Path, cwd: Path, env: Mapping[str, str], cancelled: Cancelled) -> None:
    git = GitFolder(cwd, {**env, **QUIET, **NO_PROMPTS})
    outcome = git.attempt("clone", "--quiet", "--", url, str(folder), cancelled=cancelled)
    if outcome.code:
        raise OrcaError(
            "git_failed",
            without_credentials(f"Could not clone {url} \n{outcome.message}\n", url)
            + "Check the URL. No password is asked for, so a private repository needs an SSH key "
            "or a credential helper.",
        )
