"""Regenerates `ll_lsp/llvm/data/` from installed LLVM releases.

A release needs its `bin/llvm-as`, its `bin/llvm-tblgen` and its headers. With `--release`, only
that one is asked, and the tables keep what they say about the others:

    python scripts/generate_tables.py --release 22

Without it, every supported release is needed. Debian's `llvm-N-dev` packages are found unasked;
name other installations with `--prefix`:

    python scripts/generate_tables.py --prefix "$HOME/llvm/{}"
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from tables.attributes import attribute_table
from tables.intrinsics import intrinsic_tables
from tables.metadata import field_table, word_table
from tables.toolchain import Toolchain, find_toolchain

from ll_lsp.llvm import releases

DATA = Path(releases.__file__).parent / "data"
DEBIAN_PREFIX = "/usr/lib/llvm-{}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Regenerate the tables of LLVM's facts.")
    parser.add_argument(
        "--prefix",
        action="append",
        default=[],
        help="where releases are installed, with {} for the release's number",
    )
    parser.add_argument(
        "--release",
        action="append",
        type=int,
        choices=sorted(releases.ALL),
        metavar="N",
        help="ask only this release, and keep the facts of the others; may be repeated",
    )
    parser.add_argument("--only", choices=("attributes", "intrinsics", "metadata"))
    arguments = parser.parse_args()
    patterns = [*arguments.prefix, DEBIAN_PREFIX]
    asked = sorted(set(arguments.release or releases.ALL))
    toolchains = [find_toolchain(release, patterns) for release in asked]

    def update(name: str, build: Callable[[list[Toolchain], str], str]) -> None:
        path = DATA / name
        path.write_text(build(toolchains, path.read_text() if arguments.release else ""))

    if arguments.only in (None, "attributes"):
        update("attributes.tsv", attribute_table)
    if arguments.only in (None, "metadata"):
        update("metadata_words.tsv", word_table)
        update("metadata_fields.tsv", field_table)
    if arguments.only in (None, "intrinsics"):
        folder = DATA / "intrinsics"
        folder.mkdir(exist_ok=True)
        previous = {path.stem: path.read_text() for path in folder.glob("*.tsv")}
        tables = intrinsic_tables(toolchains, previous)
        for target in previous.keys() - tables.keys():
            (folder / f"{target}.tsv").unlink()
        for target, table in tables.items():
            (folder / f"{target}.tsv").write_text(table)


if __name__ == "__main__":
    main()
