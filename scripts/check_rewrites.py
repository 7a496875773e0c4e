#!/usr/bin/env python3
"""Formats, renames and refactors a corpus's valid files with LLVM as the judge, and sweeps them.

The corpus's `manifest.tsv` has the columns `path`, `verdict` and `llvm` (a release, or `auto`).
Each file's choices are seeded by its path, so `--only PATH` repeats a failure.
"""
# mypy: allow-untyped-calls

import argparse
import csv
import random
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ll_lsp.llvm.releases import DEFAULT
from tests.ide import sweep, typing_sweep
from tests.ide.rewrites import format_text, printed, rewrites
from tests.llvm_tools import llvm_as

Outcome = tuple[str, str]
"""A kind of trial, and what went wrong in it, if anything."""
Trials = Callable[[str, int | None, random.Random], Iterator[Outcome]]

_KEEPING_THE_MODULE = ("Format", "Renumber")


def rewritten(text: str, pinned: int | None, generator: random.Random) -> Iterator[Outcome]:
    release = pinned or DEFAULT
    reprinted = cache(lambda module: printed(module, release))
    verdict = cache(lambda module: llvm_as(module, release))

    def fault(kind: str, changed: str) -> str:
        if changed == text:
            return ""
        if kind in _KEEPING_THE_MODULE:
            return "" if reprinted(changed) == reprinted(text) else "LLVM prints another module"
        accepted, message = verdict(changed)
        # LLVM accepts a module with broken debug info, and warns that it has dropped it.
        is_worse = not accepted or (message and not verdict(text).message)
        return (message or "llvm-as crashed") if is_worse else ""

    tidy = format_text(text)
    yield "Format", fault("Format", tidy)
    yield "Format again", "" if format_text(tidy) == tidy else "the text changes again"
    for title, changed in rewrites(text, generator, pinned):
        kind = title.split()[0]
        found = fault(kind, changed)
        yield kind, found and f"{title}: {found}"


def swept(text: str, pinned: int | None, generator: random.Random) -> Iterator[Outcome]:
    sweep.sweep(text, generator, edits=1, positions=3)
    yield "Reading sweep", ""
    typing_sweep.sweep(text, generator, edits=2, positions=2)
    yield "Writing sweep", ""


def outcomes(trials: Trials, corpus: Path, row: dict[str, str], seed: int) -> Iterator[Outcome]:
    text = (corpus / row["path"]).read_text("utf-8", "surrogateescape")
    pinned = int(row["llvm"]) if row["llvm"].isdigit() else None
    try:
        yield from trials(text, pinned, random.Random(f"{seed} {row['path']}"))
    except Exception:
        yield "Exception", traceback.format_exc(-3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with manifest.tsv")
    parser.add_argument("--sweep", action="store_true", help="sweep all files, invalid ones too")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="these paths")
    parser.add_argument("--sample", type=int, metavar="N", help="this many files, at random")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with (options.corpus / "manifest.tsv").open(encoding="utf-8", errors="replace") as manifest:
        rows = [
            row
            for row in csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
            if options.sweep or row["verdict"] == "valid"
            if row["path"].startswith(tuple(options.only))
        ]
    random.Random(options.seed).shuffle(rows)
    rows = rows[: options.sample]
    tried, failed = Counter[str](), Counter[str]()
    trials = swept if options.sweep else rewritten
    for done, row in enumerate(rows, 1):
        for kind, fault in outcomes(trials, options.corpus, row, options.seed):
            tried[kind] += 1
            if fault:
                failed[kind] += 1
                print(f"{row['path']}: {ascii(fault[-600:])[1:-1]}", flush=True)
        if done % 500 == 0:
            print(f"{done} of {len(rows)} files", file=sys.stderr)
    print(f"{len(rows)} files")
    for kind, total in sorted(tried.items()):
        print(f"{kind:16}{total - failed[kind]:7} / {total}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
