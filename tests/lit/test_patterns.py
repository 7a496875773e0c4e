"""A pattern has a fault exactly if FileCheck refuses to read it."""

import os
import random
import subprocess

import pytest

from ll_lsp.lit.patterns import blocks_in
from tests.llvm_tools import tool

ROUNDS = int(os.environ.get("LL_LSP_PATTERN_ROUNDS", "40"))
IN_REGEX = [
    *"aaz09..*+?|()[]{}^$-,",
    "\\",
    "[a-z]",
    "[[:space:]]",
    "[:foo:]",
    "{2}",
    "{2,1}",
    "(a)",
]
IN_NUMBER = [*"NN1+-(),: ", "%x,", "%.8X,", "%#x,", "%s,", "==", "add(", "mul(N,2)", "@LINE", "M:"]
KINDS = {
    "regex": ("{{", IN_REGEX, "}}"),
    "definition": ("[[X:", IN_REGEX, "]]"),
    "name": ("[[", [*"XX1_$ .:[]", "@LINE", "+1"], "]]"),
    "numeric": ("[[#", IN_NUMBER, "]]"),
}


def is_refused(pattern, folder):
    (folder / "checks").write_text(f"CHECK: first\nCHECK: {pattern}\n")
    command = [tool("FileCheck"), "-D#N=1", folder / "checks"]
    done = subprocess.run(command, input="other", capture_output=True, text=True)
    return "checks:2:" in done.stderr.partition("\n")[0]


@pytest.mark.parametrize("kind", KINDS)
def test_filecheck_agrees(kind, tmp_path):
    opening, pieces, closing = KINDS[kind]
    chance, verdicts, wrong = random.Random(kind), set(), []
    for _ in range(ROUNDS):
        pattern = opening + "".join(chance.choices(pieces, k=chance.randint(1, 4))) + closing
        is_faulty = any(block.fault for _, block in blocks_in(pattern, 0, len(pattern)))
        verdicts.add(is_faulty)
        if is_faulty != is_refused(pattern, tmp_path):
            wrong.append((pattern, is_faulty))
    assert not wrong
    assert verdicts == {True, False}
