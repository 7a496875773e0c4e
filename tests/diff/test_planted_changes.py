"""One change is planted in renumbered output of real compilers, and the diff must find it.

`LL_LSP_PLANTED_CHANGES=50` tries that many of each kind in each module, and `-s` prints the score.
"""

import os
import re
from functools import cache
from random import Random

import pytest

from ll_lsp.diff import aligned, compare
from tests.compilers import clang, rustc
from tests.diff.planting import KINDS, planted, renumbered
from tests.llvm_tools import llvm_as

ROUNDS = int(os.environ.get("LL_LSP_PLANTED_CHANGES", "2"))
MODULES = {
    "c-O0": lambda: clang("tokens.c", "-O0"),
    "c-O2-g": lambda: clang("tokens.c", "-O2", "-g"),
    "c++-O0-g": lambda: clang("guard.cpp", "-O0", "-g"),
    "c++-O2": lambda: clang("shapes.cpp", "-O2"),
    "rust-g": cache(lambda: rustc("areas.rs", "--crate-type=lib", "-g")),
    "rust-O": cache(lambda: rustc("areas.rs", "--crate-type=lib", "-O")),
}
if ROUNDS > 2:
    MODULES["rust-O-large"] = cache(lambda: rustc("words.rs", "-O"))


@pytest.mark.parametrize("name", MODULES)
def test_renumbering_is_no_change(name):
    old = MODULES[name]()
    new = renumbered(old, Random(name))
    assert new != old and (llvm_as(new).accepted or not llvm_as(old).accepted)
    diff = compare(old, new)
    assert diff.changes == []
    assert aligned(diff).split() == new.split()


def with_an_instruction_above(text, line, random):
    """Adds a copy of a nearby instruction, so that the two bodies no longer line up one to one."""
    lines = text.split("\n")
    start = next(n for n in reversed(range(line)) if lines[n].startswith("define "))
    copies = [
        n for n in range(start, line - 2) if re.match(r"  %\d+ = (?!invoke|landing)", lines[n])
    ]
    if not copies:
        return text, [line]
    at = random.choice(copies)
    lines.insert(random.randint(at + 1, line - 2), re.sub(r"%\d+", "%99999", lines[at], count=1))
    return "\n".join(lines), [lines.index(re.sub(r"%\d+", "%99999", lines[at], count=1)) + 1, line + 1]  # fmt: skip


def test_a_planted_change_is_always_shown_and_nearly_always_alone():
    trials, noisy = 0, []
    for name, make in MODULES.items():
        old = make()
        for kind in KINDS:
            for round_ in range(ROUNDS):
                seed = f"{name} {kind.__name__} {round_}"
                random = Random(seed)
                if not (found := planted(renumbered(old, random), kind, random)):
                    break
                new, line = found
                new, lines = with_an_instruction_above(new, line, random) if round_ % 2 else (new, [line])  # fmt: skip
                changes = compare(old, new).changes
                removed = [number for change in changes for number in change.removed]
                added = [number for change in changes for number in change.added]
                assert line in removed and lines[-1] in added, seed
                trials += 1
                if (removed, len(added)) != ([line], len(lines)):
                    noisy.append(seed)
    print(f"{trials - len(noisy)} of {trials} alone; not {noisy}")
    assert trials >= 40 * ROUNDS and len(noisy) <= trials * 0.05, noisy
