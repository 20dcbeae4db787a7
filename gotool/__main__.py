"""`python -m gotool`."""

import sys

from gotool.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
