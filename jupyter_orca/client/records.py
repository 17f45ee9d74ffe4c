"""Results as Python objects."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from jupyter_orca.api.results.common import Text as TextView
from jupyter_orca.api.results.comparisons import CellComparison as CellComparisonView
from jupyter_orca.api.results.comparisons import Comparison as ComparisonView
from jupyter_orca.api.results.diffs import Diff as DiffView
from jupyter_orca.api.results.landings import Landing as LandingView
from jupyter_orca.api.results.races import Plot
from jupyter_orca.api.results.terminals import TerminalText
from jupyter_orca.client.connection import call
from jupyter_orca.client.text import render


class Record(dict[str, Any]):
    """A result as it was when it was returned. `record.path` is `record["path"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"No field {name!r}. There are: {', '.join(self)}.") from None

    def __dir__(self) -> list[str]:
        return list(self)


class Shown(Record):
    """A whole result, which a notebook shows as the CLI prints it."""

    def __init__(self, fields: dict[str, Any], text: Callable[[], str]) -> None:
        super().__init__(fields)
        self._text = text

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._text())


class Records(list[Any]):
    """A list of results, which a notebook shows as the CLI's table."""

    def __init__(self, items: list[Any], text: Callable[[], str]) -> None:
        super().__init__(items)
        self._text = text

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._text())


class Plots(Records):
    """Images, which render in a cell."""

    def _repr_html_(self) -> str | None:
        from jupyter_orca.widgets.plots import gallery

        return gallery(self) or None


class Text(Record):
    """A log or a terminal's screen. It prints as its `text`."""

    def __repr__(self) -> str:
        return render(TextView, self)


class Landing(Record):
    """What a merge did. It prints as its `message`, with the files or the conflicts."""

    def __repr__(self) -> str:
        return render(LandingView, self)


class Diff(Record):
    """Changed `files`. It renders in a cell, and prints as a patch."""

    def __repr__(self) -> str:
        return render(DiffView, self)

    def _repr_html_(self) -> str:
        from jupyter_orca.widgets.diff import diff_html
        from jupyter_orca.widgets.previews import with_previews

        return diff_html(*with_previews(cast(DiffView, self), call))


class Comparison(Record):
    """The `files` that a race's `lanes` changed. It renders and prints as a grid."""

    def __repr__(self) -> str:
        return render(ComparisonView, self)

    def _repr_html_(self) -> str:
        from jupyter_orca.widgets.comparison import comparison_html

        return comparison_html(cast(ComparisonView, self))


class CellComparison(Record):
    """The `versions` of one cell. They render side by side, and print as patches."""

    def __repr__(self) -> str:
        return render(CellComparisonView, self)

    def _repr_html_(self) -> str:
        from jupyter_orca.widgets.comparison import cell_html

        return cell_html(cast(CellComparisonView, self))


def as_object(result_type: Any, result: Any) -> Any:
    if isinstance(result, list):
        kind = Plots if result_type == list[Plot] else Records
        return kind(_nested(result), partial(render, result_type, result))
    special = {
        CellComparisonView: CellComparison,
        ComparisonView: Comparison,
        DiffView: Diff,
        LandingView: Landing,
        TerminalText: Text,
        TextView: Text,
    }
    if result_type in special:
        return special[result_type](_nested(result))
    return Shown(_nested(result), partial(render, result_type, result))


def _nested(value: Any) -> Any:
    if isinstance(value, dict):
        record = Record(value)
        for key, item in value.items():
            if item and type(item) in (dict, list):
                record[key] = _nested(item)
        return record
    return [_nested(item) for item in value] if isinstance(value, list) else value
