"""The `%%race` cell magic."""

import shlex
import sys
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

    parser = Parser(StartRace, "%%race", without={"prompt", "context"})
    parser.add_names("--context", "Variables to describe to the agents, without their values")
    parser.add_names("--sample", "Variables whose first rows, or whose text, go into the prompt")
    parser.add_names("--parquet", "Tables that each lane gets whole, as Parquet files")
    parser.add_argument("--traceback", action="store_true", help="Attach the last traceback")
    try:
        values = parser.parse(shlex.split(line))
    except ValueError as error:
        raise OrcaError("invalid_argument", f"The flags can't be read: {error}.") from None
    except SystemExit:  # --help was printed
        return
    wait = values.pop("wait", False)
    values["context"] = _context(shell.user_ns, values)
    # The name of a variable, such as `client`, stands for its value.
    if values.get("cluster") in shell.user_ns:
        values["cluster"] = shell.user_ns[values["cluster"]]
    race = shell.user_ns["race"] = NAMES["race"](cell.strip("\n"), **values)
    display(race)
    if wait:
        race.wait()


def _context(variables: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """Takes its flags out of `values`."""
    from jupyter_orca.client.context import Parquet, Sample

    context = {}
    for flag, wrap in (("context", None), ("sample", Sample), ("parquet", Parquet)):
        for name in values.pop(flag, []):
            if name not in variables:
                raise OrcaError("not_found", f"There is no variable {name!r}. Run its cell first.")
            context[name] = wrap(variables[name]) if wrap else variables[name]
    if values.pop("traceback", False):
        # Without one the race goes on, since "Run all" must attach to it once the error is fixed.
        if not (error := getattr(sys, "last_value", None)):
            print("This kernel has had no error, so there is no traceback to attach.")
        context["last traceback"] = error or Sample("None was recorded.")
    return context
