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

    # Once a block this large is freed, glibc keeps a flood's buffers instead of mapping each anew.
    bytes(4 << 20)
    run(Path(sys.argv[1]))
