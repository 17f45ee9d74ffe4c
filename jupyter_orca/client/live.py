"""Displays scoreboards and runs, and keeps their HTML current for as long as this kernel lives.

JupyterLab needs only an id, from which our extension draws the view with its buttons. The HTML
is what other front ends show and what a saved notebook keeps. One thread feeds them all, because a
thread goes on while a cell blocks the event loop.
"""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.plans import ShowPlan
from jupyter_orca.api.operations.races import ShowRace
from jupyter_orca.api.results.races import Race
from jupyter_orca.client.connection import call, subscribe
from jupyter_orca.widgets.labels import harmless

# Plots are saved in the user's notebook.
PLOT_BYTES = 3 * 10**6
UNDER_WAY = ("running", "planning", "needs_you")

Noun = Literal["race", "run"]
# Gets a race or a plan, and its HTML.
Draw = Callable[[Any, str], None]


class Shown:
    """A race or a run, and all that shows it."""

    def __init__(self, noun: Noun, id: str) -> None:
        self.noun, self.id = noun, id
        self.view = self.read()
        self.drawers: list[Draw] = []

    def read(self) -> Any:
        return call(ShowRace(self.id)) if self.noun == "race" else call(ShowPlan(self.id))

    def html(self) -> str:
        from jupyter_orca.widgets.plots import galleries
        from jupyter_orca.widgets.run import static_run
        from jupyter_orca.widgets.scoreboard import static_board

        if self.noun == "run":
            return static_run(self.view)
        plots = {}
        # A running race is sent again with every change.
        if self.view["state"] != "running":
            with suppress(OrcaError):
                plots = galleries(self.view, call, PLOT_BYTES)
        return static_board(self.view, plots, portable=True)

    def update(self, view: Any) -> None:
        if view != self.view:
            self.view = view
            html = self.html()
            for draw in self.drawers:
                draw(view, html)


_shown: dict[str, Shown] = {}
# Held from reading a view to drawing it, so that an older reading never covers a newer event.
_lock = threading.RLock()
_feeding = threading.Event()


def follow(id: str, draw: Draw, noun: Noun = "race") -> None:
    """Draw it now, and whenever it changes."""
    with _lock:
        fresh = Shown(noun, id)
        shown = _shown.setdefault(id, fresh)
        shown.update(fresh.view)
        shown.drawers.append(draw)
        draw(shown.view, shown.html())
        if not _feeding.is_set():
            _feeding.set()
            threading.Thread(target=_feed, name="orca-scoreboards", daemon=True).start()


def show(id: str, noun: Noun = "race") -> None:
    from IPython.display import display

    key, displayed = uuid.uuid4().hex, False

    def draw(view: Any, html: str) -> None:
        nonlocal displayed
        bundle = {
            f"application/vnd.jupyter-orca.{noun}+json": {noun: id},
            "text/html": html,
            "text/plain": harmless(f"{view['name']}: {view['summary']}"),
        }
        display(bundle, raw=True, display_id=key, update=displayed)
        displayed = True

    follow(id, draw, noun)


def refresh(id: str) -> None:
    """Draw it now, so that a notebook which ends with this cell is saved with the outcome."""
    with _lock:
        if shown := _shown.get(id):
            shown.update(shown.read())


def fresh_notes(answer: Race) -> list[str]:
    """The notes about the call that was answered, without those that the race always has."""
    lasting = call(ShowRace(answer["id"]))["notes"] if answer["notes"] else []
    return [note for note in answer["notes"] if note not in lasting]


def _feed() -> None:
    for event in subscribe(needs_engine=_any_running):
        if event and (event["type"] == "state" or event["type"] == "changed"):
            races = {race["id"]: race for race in event["races"]}
            runs = {plan["id"] for plan in event["plans"]} & _shown.keys()
            with _lock:
                for id in list(_shown):
                    if id in races:
                        _shown[id].update(races[id])
                    elif id in runs:
                        with suppress(OrcaError):
                            refresh(id)
                    elif event["type"] == "state" or id in event["gone"]:
                        del _shown[id]
            # A large run changes many times a second, and its HTML is sent whole.
            time.sleep(sum(len(_shown[id].view["tasks"]) for id in runs & _shown.keys()) / 100)


def _any_running() -> bool:
    with _lock:
        return any(shown.view["state"] in UNDER_WAY for shown in _shown.values())
