"""Finds the editors: those that `scripts/test` installs, or else the ones on PATH."""

import shutil
from pathlib import Path

from tests.editors.editor import ROOT

INSTALLED = ROOT / ".tools" / "editors" / "bin"


class MissingProgramError(Exception):
    pass


def find_program(name: str) -> Path:
    found = shutil.which(name, path=INSTALLED) or shutil.which(name)
    if found is None:
        raise MissingProgramError(f"{name} is not installed; `scripts/test` installs it")
    return Path(found)
