"""What the lit configurations around a test say. They are read as text, and never run."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ll_lsp import lazy
from ll_lsp.lit.runs import ALLOW_UNUSED_PREFIXES

_LOCAL = ("lit.local.cfg", "lit.local.cfg.py")
_OF_SUITE = ("lit.cfg", "lit.cfg.py")
_FLAG = lazy.regex(rf"^[^#\n]*-{ALLOW_UNUSED_PREFIXES}(?P<off>=(?:false|0))?", re.I | re.MULTILINE)


def allows_unused_prefixes(folder: Path) -> bool:
    """The nearest configuration that mentions the flag decides. A suite's own is the last."""
    for each in (folder, *folder.parents):
        for name in (*_LOCAL, *_OF_SUITE):
            path = os.path.join(each, name)
            if not os.path.isfile(path):
                continue
            with suppress(OSError), open(path, encoding="latin-1") as file:
                if mentions := list(_FLAG.finditer(file.read())):
                    return not all(mention["off"] for mention in mentions)
            if name in _OF_SUITE:
                return False
    return False
