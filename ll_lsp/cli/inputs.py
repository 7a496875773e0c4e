"""The files that a command's paths stand for."""

import argparse
import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from ll_lsp.cli import options
from ll_lsp.workspace import files
from ll_lsp.workspace.links import Links


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder of .ll files, or - for stdin"
    )


class Inputs:
    def __init__(self, given: Sequence[str]) -> None:
        self.failures: list[str] = []
        self._skipped: list[str] = []
        distinct: dict[str, str] = {}
        for path in (found for each in given for found in self._under(each)):
            distinct.setdefault(os.path.realpath(path), path)
        self.paths = list(distinct.values())

    def _under(self, path: str) -> list[str]:
        if path == files.STANDARD_INPUT or not os.path.isdir(path):
            return [path]
        found = files.ir_files_under(path, self._fail, self._skipped.append)
        return list(filter(_is_included, found))

    def _fail(self, error: OSError) -> None:
        self.failures.append(f"cannot read {error.filename}: {error.strerror}")

    def tell_of_skipped(self, groups: Collection[Links] = ()) -> None:
        """Counts the symbolic links that would have been taken, or read as part of a link group."""
        skipped = {Path(os.path.abspath(path)) for path in filter(_is_included, self._skipped)}
        skipped -= {Path(os.path.abspath(path)) for path in self.paths}
        leaving = {base: files.links_leaving(str(base)) for base in {each.base for each in groups}}
        skipped.update(*(links.among(map(Path, leaving[links.base])) for links in groups))
        if skipped:
            print(files.skipped_links_notice(len(skipped)), file=sys.stderr)


def _is_included(path: str) -> bool:
    return not options.settings_of(path).is_excluded
