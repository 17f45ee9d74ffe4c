"""`python -m jupyter_orca.terminals HOME` starts the terminal host in the background."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # As an orphan, the host leaves no zombie in the process that started it.
    if os.fork():
        os._exit(0)
    os.setsid()

    from jupyter_orca.terminals.daemon import run

    run(Path(sys.argv[1]))
