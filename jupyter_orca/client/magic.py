"""The `%%race` cell magic."""

import shlex
from typing import Any

from IPython.core.magic import no_var_expand

from jupyter_orca.api.errors import OrcaError


def register(shell: Any) -> None:
    # Without IPython's expansion, `$HOME` and `{lane}` reach the check and the engine as typed.
    @no_var_expand
    def race(line: str, cell: str) -> Any:
        """Race agents on the prompt in this cell, and bind the race to `race`.

            %%race --agent claude codex --check "python evaluate.py" --minimize rmse
            Lower the validation error in model.py

        The flags are those of `jupyter-orca race start`; `%%race --help` lists them.
        """
        _start(shell, line, cell)

    shell.register_magic_function(race, magic_kind="cell")


def _start(shell: Any, line: str, cell: str) -> None:
    from IPython.display import display

    from jupyter_orca.api.operations.races import StartRace
    from jupyter_orca.client.flags import Parser
    from jupyter_orca.client.public import NAMES

    parser = Parser(StartRace, "%%race", without={"prompt"})
    try:
        values = parser.parse(shlex.split(line))
    except ValueError as error:
        raise OrcaError("invalid_argument", f"The flags can't be read: {error}.") from None
    except SystemExit:  # --help was printed
        return
    wait = values.pop("wait", False)
    race = shell.user_ns["race"] = NAMES["race"](cell.strip("\n"), **values)
    display(race)
    if wait:
        race.wait()
