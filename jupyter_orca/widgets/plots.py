"""What a notebook drew as a check, as HTML."""

from collections.abc import Iterable

from jupyter_orca.api.operations.races import ListPlots
from jupyter_orca.api.results.races import Plot, Race, Score
from jupyter_orca.api.wording import count
from jupyter_orca.widgets.markup import Ask, escape, part


def gallery(plots: Iterable[Plot], source: str = "check") -> str:
    """As an `img`, an SVG runs no script and loads nothing. The focus enlarges one."""
    return "".join(
        f'<img tabindex="0" alt="A plot from cell {plot["cell"]} of the {source}" '
        f'src="data:{escape(plot["mime_type"])};base64,{escape(plot["data"])}">'
        for plot in plots
    )


def galleries(race: Race, ask: Ask, room: float) -> dict[str, str]:
    """The plots of the lanes and the baseline, by name. They share `room` bytes equally."""
    entries: dict[str, Score] = {lane["name"]: lane for lane in race["lanes"]}
    entries |= {"baseline": race["baseline"]} if race["baseline"] else {}
    drawn = [
        (name, source)
        for name, entry in entries.items()
        for source, result in (("check", entry), ("holdout", entry["holdout"]))
        if result and result["plots"]
    ]
    found = dict.fromkeys(entries, "")
    for name, source in drawn:
        plots: list[Plot] = ask(ListPlots(race["id"], name, source == "holdout"))
        left, shown = room / len(drawn), []
        for plot in plots:
            if len(plot["data"]) <= left:
                left -= len(plot["data"])
                shown.append(plot)
        rest = len(plots) - len(shown)
        found[name] += part("note", "On the holdout" if source == "holdout" else "")
        found[name] += part("plots", gallery(shown, source))
        found[name] += part("note", f"{count(rest, 'more plot')} in `lane.plots()`" if rest else "")
    return found
