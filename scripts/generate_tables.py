"""Regenerates `ll_lsp/llvm/data/` from installed LLVM releases.

Every supported release is needed, each with `bin/llvm-as`, `bin/llvm-tblgen` and its headers.
Debian's `llvm-N-dev` packages are found unasked; name other installations with `--prefix`:

    python scripts/generate_tables.py --prefix "$HOME/llvm/{}"
"""

import argparse
from pathlib import Path

from tables.attributes import attribute_table
from tables.intrinsics import intrinsic_tables
from tables.metadata import field_table, word_table
from tables.toolchain import find_toolchain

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
    parser.add_argument("--only", choices=("attributes", "intrinsics", "metadata"))
    arguments = parser.parse_args()
    patterns = [*arguments.prefix, DEBIAN_PREFIX]
    toolchains = [find_toolchain(release, patterns) for release in sorted(releases.ALL)]
    if arguments.only in (None, "attributes"):
        (DATA / "attributes.tsv").write_text(attribute_table(toolchains))
    if arguments.only in (None, "metadata"):
        (DATA / "metadata_words.tsv").write_text(word_table(toolchains))
        (DATA / "metadata_fields.tsv").write_text(field_table(toolchains))
    if arguments.only in (None, "intrinsics"):
        (DATA / "intrinsics").mkdir(exist_ok=True)
        for target, table in intrinsic_tables(toolchains).items():
            (DATA / "intrinsics" / f"{target}.tsv").write_text(table)


if __name__ == "__main__":
    main()
