"""`python -m genxpy`."""

import sys

from genxpy.cli import main

if __name__ == "__main__":
    sys.exit(main())
