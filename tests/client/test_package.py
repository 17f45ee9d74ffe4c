import inspect
import pkgutil
import subprocess
import sys

import pytest

import jupyter_orca as orca
from jupyter_orca.api.table import OPERATIONS


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_the_package_loads_nothing_else():
    code = "import sys; old = {*sys.modules}; import jupyter_orca; print(*{*sys.modules} - old)"
    assert set(python(code)) <= {"jupyter_orca", "types"}


@pytest.mark.parametrize("name", [n for n, each in OPERATIONS.items() if not each.internal])
def test_every_operation_is_a_documented_function(name):
    group, _, verb = name.rpartition(".")
    as_named = group in ("automations", "orchestration", "queue", "ship", "trash")
    holder = getattr(orca, group if as_named else f"{group}s") if group else orca
    function, arguments = getattr(holder, verb), OPERATIONS[name].arguments()
    assert list(inspect.signature(function).parameters) == [each.name for each in arguments]
    assert all(text in function.__doc__ for text in (each.help for each in arguments))
    assert function.__doc__.startswith(OPERATIONS[name].__doc__)


def test_no_subpackage_hides_a_public_name():
    shared = sorted({each.name for each in pkgutil.iter_modules(orca.__path__)} & {*dir(orca)})
    imports = "".join(f"import jupyter_orca.{name}\n" for name in shared)
    kinds = "".join(f"print(type(jupyter_orca.{name}).__name__)\n" for name in shared)
    assert set(python(imports + kinds)) == {"Group"}


def test_a_subpackage_s_modules_stay_importable_in_every_way():
    name = next(pkgutil.iter_modules([f"{orca.__path__[0]}/terminals"])).name
    assert python(f"""
import jupyter_orca, jupyter_orca.terminals.{name} as aliased
from jupyter_orca.terminals import {name} as member
print(aliased is member is jupyter_orca.terminals.{name}, callable(jupyter_orca.terminals.create))
""") == ["True", "True"]


def test_a_wrong_argument_is_named():
    with pytest.raises(orca.OrcaError, match="unexpected argument minimise"):
        orca.race("task", minimise="rmse")
