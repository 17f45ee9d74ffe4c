"""Shipments and pull requests as text."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.pulls import PullDetails, PullRequest
from jupyter_orca.api.results.shipping import (
    TREATMENTS,
    Shipment,
    Shipped,
    ShippedFile,
    exposure_line,
)
from jupyter_orca.api.wording import count
from jupyter_orca.client.page import AMBER, BOLD, DIM, GREEN, RED, Page, brief

CHECK_STYLES = {"passed": GREEN, "failed": RED, "pending": AMBER, "skipped": DIM}
VERDICTS = {"approve": "approved", "request_changes": "requested changes", "comment": "commented"}
SHOWN = 50


def _rest(page: Page, total: int) -> None:
    if total > SHOWN:
        page.add(f"  and {total - SHOWN} more; --json lists them", DIM)


def _files(page: Page, files: list[ShippedFile]) -> None:
    page.table((), ([f"  {file['status']}", file["path"]] for file in files[:SHOWN]))
    _rest(page, len(files))


def _shipment(page: Page, shipment: Shipment) -> None:
    where = f" to {shipment['remote']} ({shipment['url']})" if shipment["remote"] else ""
    page.add(shipment["branch"] + where + (f", for {b}" if (b := shipment["base"]) else ""), BOLD)
    if commits := shipment["commits"]:
        page.add(f"{count(len(commits), 'commit')} to push:")
        page.table((), ([f"  {c['id'][:8]}", c["subject"], c["author"]] for c in commits[:SHOWN]))
        _rest(page, len(commits))
    if files := shipment["files"]:
        page.add(f"{count(len(files), 'file')} to commit:")
        _files(page, files)
    if not (commits or files):
        page.add("There is nothing new to commit or push.")
    for treatment, heading in TREATMENTS.items():
        if exposures := [each for each in shipment["exposures"] if each["treatment"] == treatment]:
            page.add(f"{heading}:", RED if treatment == "published" else AMBER)
            for exposure in exposures:
                page.table((), [[f"  {exposure_line(exposure)}"]])
    page.notes(shipment["notes"])
    if shipment["needs_confirmation"]:
        page.add(f"To ship exactly this, add `--confirm {shipment['confirmation']}`.")


def _shipped(page: Page, shipped: Shipped) -> None:
    if commit := shipped["commit"]:
        page.add(f"Committed {count(len(shipped['files']), 'file')} as {commit[:8]}.")
        _files(page, shipped["files"])
    where = f" on {shipped['remote']}" if shipped["remote"] else ""
    page.add(f"{shipped['branch']}{where} is at {shipped['head'][:8]}.")
    page.notes(shipped["notes"])


def _state(pull: PullRequest) -> str:
    if pull["state"] != "open":
        return pull["state"]
    return ("draft" if pull["draft"] else "open") + (", conflicts" if pull["conflicts"] else "")


def _pull(page: Page, pull: PullRequest) -> None:
    page.table((), [[(f"{pull['label']} {pull['title']}", BOLD), _state(pull)]])
    page.table(
        (), [[f"{pull['branch']} into {pull['base']}, at {pull['head'][:12]}"], [pull["url"]]]
    )
    checks = (((f"  {c['state']}", CHECK_STYLES[c["state"]]), c["name"]) for c in pull["checks"])
    page.table((), checks)
    page.table((), ([f"  {r['author']} {VERDICTS[r['verdict']]}"] for r in pull["reviews"]))
    page.notes(filter(None, [pull["problem"], *pull["notes"]]))
    if pull["state"] == "merged":
        page.add("`pull clean` removes its worktree and branch.")


def _details(page: Page, pull: PullDetails) -> None:
    _pull(page, pull)
    for comment in pull["comments"]:
        place = ":".join(str(part) for part in (comment["path"], comment["line"]) if part)
        state = "resolved" if comment["resolved"] else ""
        page.add()
        page.table((), [[(comment["author"], BOLD), place, state, (comment["id"], DIM)]])
        for line in comment["body"].splitlines():
            page.add(f"  │ {line}")


def _pulls(page: Page, pulls: list[PullRequest]) -> None:
    def tally(words: list[str]) -> str:
        return ", ".join(f"{number} {word}" for word, number in sorted(Counter(words).items()))

    rows = (
        [
            pull["worktree_name"],
            pull["label"],
            _state(pull),
            tally([check["state"] for check in pull["checks"]]),
            tally([VERDICTS[review["verdict"]] for review in pull["reviews"]]),
            brief(pull["title"]),
        ]
        for pull in pulls
    )
    page.table(("WORKTREE", "PULL", "STATE", "CHECKS", "REVIEWS", "TITLE"), rows)
    page.notes(dict.fromkeys(pull["problem"] for pull in pulls if pull["problem"]))


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {
    Shipment: _shipment,
    Shipped: _shipped,
    list[ShippedFile]: _files,
    PullRequest: _pull,
    PullDetails: _details,
    list[PullRequest]: _pulls,
}
