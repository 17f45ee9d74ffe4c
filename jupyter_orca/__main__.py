"""`python -m jupyter_orca` is the `jupyter-orca` command."""

import sys

from jupyter_orca.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
