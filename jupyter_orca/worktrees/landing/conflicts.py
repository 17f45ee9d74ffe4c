"""A file's conflicts one by one: what users are shown, and what their answers make of the file."""

import codecs
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.landings import Choice
from jupyter_orca.api.results.landings import Conflict as ConflictView
from jupyter_orca.api.wording import format_size, listed
from jupyter_orca.git.files import copy_file, is_notebook
from jupyter_orca.git.merge import union_text
from jupyter_orca.git.raw import blob_id
from jupyter_orca.git.regions import Answer, Edited, Regions, regions
from jupyter_orca.notebooks.disputes import Dispute, NotebookConflict
from jupyter_orca.notebooks.document import BrokenNotebook, Cell, parse
from jupyter_orca.notebooks.merge import merge_notebooks
from jupyter_orca.text.patch import split_lines
from jupyter_orca.worktrees.landing.choices import Resolved
from jupyter_orca.worktrees.landing.file_merge import (
    Clash,
    Conflict,
    Form,
    Obstacle,
    contents,
    write_merged,
)

SHOWN_LIMIT = 10**6
NEARBY_LINES = 3
EITHER: list[Choice] = ["yours", "theirs"]


class FileConflicts:
    """By cell or by region where the file allows that, and otherwise as a whole."""

    def __init__(self, clash: Clash) -> None:
        self._clash = clash
        cause = clash.cause.__cause__
        self._disputes = cause.disputes if isinstance(cause, NotebookConflict) else []
        self._mark = b""
        self._regions: Regions | None = None
        if all(clash.sides) and not cause and not isinstance(clash.cause, Obstacle):
            self._find_regions()

    @property
    def where(self) -> str:
        if self._disputes:
            noun, places = "cell", [dispute.cell for dispute in self._disputes]
        else:
            disputed = self._regions.disputed if self._regions else []
            noun, places = "line", [str(region.line) for region in disputed]
        return f"{noun}{'s' * (len(places) > 1)} {listed(places)}" if places else ""

    def views(self) -> list[ConflictView]:
        if self._disputes:
            notebooks = [parse(side) for side in contents(self._clash.sides)]
            # Not the outputs: a notebook that is open and running is saved again and again.
            version = repr([[cell.content for cell in each.cells] for each in notebooks])
            views = [self._cell_view(each, notebooks[1].language) for each in self._disputes]
        else:
            version = repr([side and blob_id(side) for side in self._clash.sides])
            views = self._region_views(self._regions) if self._regions else [self._file_view()]
        digest = hashlib.sha256(os.fsencode(self._clash.path) + version.encode()).hexdigest()
        for number, view in enumerate(views, 1):
            view["id"] = f"{digest[:10]}-{number}"
        return views

    def settle(self, answers: Sequence[Answer], result: Path) -> None:
        sides = self._clash.sides
        if self._disputes:
            write_merged(merge_notebooks(*contents(sides), answers), sides, result)
        elif self._regions:
            write_merged(self._mark + self._regions.settled(answers), sides, result)
        elif isinstance(answers[0], Edited):
            model = sides.ours or sides.theirs
            assert model
            copy_file(model, result)
            text = answers[0].text.encode(errors="replace")
            write_merged(Form.of(model.read_bytes()).given_to(text), sides, result)
        elif chosen := sides.ours if answers[0] == "yours" else sides.theirs:
            copy_file(chosen, result)

    def _find_regions(self) -> None:
        try:
            texts = contents(self._clash.sides)
        except Conflict:
            return
        self._mark = Form.of(texts[1]).mark
        found = regions(*(text.removeprefix(codecs.BOM_UTF8) for text in texts))
        self._regions = found if found and found.disputed else None

    def _view(self) -> ConflictView:
        return ConflictView(
            id="",
            path=self._clash.path,
            kind="file",
            where="the whole file",
            cause=str(self._clash.cause),
            language=None,
            base=None,
            yours=None,
            theirs=None,
            above="",
            below="",
            choices=EITHER,
            draft=None,
        )

    def _cell_view(self, dispute: Dispute, language: str) -> ConflictView:
        sides = dispute.base, dispute.ours, dispute.theirs
        view = self._view()
        view["kind"], view["where"] = "cell", f"cell {dispute.cell}"
        view["cause"] = f"it was {dispute.cause}"
        is_code = (dispute.ours + dispute.theirs)[0].type == "code"
        view["language"] = language if is_code else "markdown"
        view["base"], view["yours"], view["theirs"] = map(_sources, sides)
        view["choices"] = [*EITHER, "both"] if dispute.can_keep_both else EITHER
        if dispute.is_editable:
            texts = ["".join(c.terminated_source for c in side).encode() for side in sides]
            union = union_text(*texts) if all(sides) else texts[1] + texts[2]
            view["draft"] = union.decode().removesuffix("\n")
        return view

    def _region_views(self, found: Regions) -> list[ConflictView]:
        views = []
        for number, region in enumerate(found.disputed):
            view = self._view()
            view["kind"], view["where"] = "region", f"line {region.line}"
            view["base"], view["yours"], view["theirs"] = map(_shown, region[:3])
            view["above"] = "".join(split_lines(_shown(found.agreed[number]))[-NEARBY_LINES:])
            view["below"] = "".join(split_lines(_shown(found.agreed[number + 1]))[:NEARBY_LINES])
            view["choices"] = [*EITHER, "both"] if region.ours and region.theirs else EITHER
            if _is_text(both := region.ours + region.theirs):
                view["draft"] = _shown(both)
            views.append(view)
        return views

    def _file_view(self) -> ConflictView:
        path, cause, sides = self._clash
        view, describe = self._view(), _described
        if isinstance(cause, Obstacle):
            view["kind"], view["choices"] = "binary", []
        elif not all(_is_small_text(side) for side in sides if side):
            view["kind"] = "binary"
        elif is_notebook(path):
            describe = _notebook_text
        else:
            describe = _text
            view["draft"] = "".join(_text(side) for side in sides[1:] if side)
        view["base"], view["yours"], view["theirs"] = (
            describe(side) if side else None for side in sides
        )
        return view


class Settlement:
    """The user's answers, for one attempt at landing."""

    def __init__(self, given: Resolved | None) -> None:
        self._answers: dict[str, Answer] = dict(given.resolve or {}) if given else {}
        for id, text in (given.edit or {}).items() if given else ():
            if id in self._answers:
                raise OrcaError("invalid_argument", f"{id} is in both `resolve` and `edit`.")
            self._answers[id] = Edited(text)
        self._used: set[str] = set()
        self.settled = 0

    def settle(self, clash: Clash, result: Path) -> bool:
        if not self._answers:
            return False
        file = FileConflicts(clash)
        views = file.views()
        self._used |= {clash.path, *(view["id"] for view in views)}
        answers = [answer for view in views if (answer := self._answer(view)) is not None]
        if len(answers) < len(views):
            return False
        file.settle(answers, result)
        self.settled += len(answers)
        return True

    def require_all_used(self) -> None:
        if unused := sorted(self._answers.keys() - self._used):
            raise OrcaError(
                "stale",
                "Nothing was changed: one side has changed since the conflicts were listed, or "
                f"there never was the conflict {listed(unused, 2)}. Look at them again.",
            )

    def _answer(self, view: ConflictView) -> Answer | None:
        answer = self._answers.get(view["id"])
        if answer is None and isinstance(answer := self._answers.get(view["path"]), Edited):
            raise OrcaError("invalid_argument", "`edit` takes ids from `worktree conflicts`.")
        if answer is None or not view["choices"]:
            return None
        possible = [*view["choices"], *["edit"] * (view["draft"] is not None)]
        if ("edit" if isinstance(answer, Edited) else answer) not in possible:
            raise OrcaError(
                "invalid_argument",
                f"Nothing was changed: {view['where']} of {view['path']} can be settled only "
                f"with {' or '.join(possible)}.",
            )
        return answer


def _sources(cells: list[Cell]) -> str | None:
    return "\n\n".join(cell.source for cell in cells) if cells else None


def _shown(text: bytes) -> str:
    return text.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _is_text(content: bytes) -> bool:
    """Only then does an edit give back the bytes that it didn't touch."""
    return b"\0" not in content and content.decode(errors="replace").encode() == content


def _is_small_text(file: Path) -> bool:
    small = not file.is_symlink() and file.stat().st_size <= SHOWN_LIMIT
    return small and _is_text(file.read_bytes())


def _text(file: Path) -> str:
    return _shown(file.read_bytes())


def _notebook_text(file: Path) -> str:
    try:
        return _sources(parse(file.read_bytes()).cells) or ""
    except BrokenNotebook:
        return _text(file)


def _described(file: Path) -> str:
    if file.is_symlink():
        return f"A link to {os.readlink(file)}"
    return f"A file of {format_size(file.stat().st_size)}"
