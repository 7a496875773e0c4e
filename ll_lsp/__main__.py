"""`python -m ll_lsp` is `ll-lsp`."""

import sys

from ll_lsp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
