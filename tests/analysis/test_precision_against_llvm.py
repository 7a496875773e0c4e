"""Summaries beside `function-attrs`, and aliasing beside `aa-eval`, on compiled code.

`LL_LSP_PRECISION_FILES` adds `.ll` files, as a glob. `pytest -s` prints each disagreement.
"""

import glob
import os
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from ll_lsp.analysis import contracts
from ll_lsp.analysis.effects.aliases import relations
from ll_lsp.analysis.effects.inference import Inference, is_exact
from ll_lsp.edit import printing
from ll_lsp.edit.inferred_attributes import additions
from ll_lsp.model import Document, all_functions
from ll_lsp.syntax import ast
from tests.analysis.test_sinking_against_llvm import run
from tests.compilers import clang

PAIRS_PER_FUNCTION = 60


def inputs(level):
    files = sorted(glob.glob(os.environ.get("LL_LSP_PRECISION_FILES", "")))
    if files:
        return [Path(file).read_text() for file in files]
    flags = [level, "-Xclang", "-disable-O0-optnone"]
    return [clang(program, *flags) for program in ("digests.c", "tokens.c", "relay.c")]


def module_of(text):
    return Document(text, 22).modules[0]


def promises(module, name):
    """Each thing that a header rules out."""
    contract = contracts.declared(module, name)
    found = {
        f"{place} {mode}"
        for place, allowed in contract.memory._asdict().items()
        for mode in (1, 2)
        if not allowed & mode
    }
    found |= {f"nocapture {i}" for i, own in enumerate(contract.parameters) if "nocapture" in own}
    return found | (contract.properties & {"nounwind"})


def with_inferred_attributes(text):
    document, inference, edits = Document(text, 22), Inference(), []
    (module,) = document.modules
    for header in module.entities(ast.FunctionHeader):
        summary = is_exact(module, header) and inference.summary(module, header[header.node.name])
        for addition in additions(module, header, summary) if summary else ():
            edits += addition()
    return printing.applied(document, edits)


def test_summaries_are_as_precise_as_function_attrs():
    counts = Counter()
    for text in inputs("-O0"):
        # Without groups, each function's attributes can be changed on their own.
        groups = dict(re.findall(r"(?m)^attributes (#\d+) = \{(.*)\}$", text))
        text = re.sub(r"(?m)^(define .*)(#\d+)", lambda m, g=groups: m[1] + g[m[2]], text)
        added = with_inferred_attributes(text)
        run("opt", added, "-passes=verify", "-disable-output")
        ours = module_of(added)
        theirs = module_of(run("opt", text, "-passes=function(sroa),cgscc(function-attrs)", "-S"))
        before = module_of(text)
        for header in ours.entities(ast.FunctionHeader):
            if is_exact(ours, header):
                name = header[header.node.name]
                own, other = promises(ours, name), promises(theirs, name)
                counts.update(
                    functions=1,
                    as_precise=own >= other,
                    more=bool(own - other),
                    improved_by_opt=other > promises(before, name),
                )
                if own != other:
                    print(name, "less:", sorted(other - own), "more:", sorted(own - other))
    print(dict(counts))
    assert counts["improved_by_opt"] > 3
    assert counts["as_precise"] >= 0.9 * counts["functions"]


def test_aliasing_agrees_with_aa_eval():
    counts, chance = Counter(), random.Random(0)
    flags = ["-passes=aa-eval", "-evaluate-aa-metadata", "-print-all-alias-modref-info"]
    for text in inputs("-O2"):
        text = run("opt", text, "-passes=instnamer", "-S")
        report = run("opt", text, *flags, "-disable-output", stream="stderr")
        functions = {function.name: function for function in all_functions(module_of(text))}
        inference = Inference()
        for name, part in re.findall(r"(?ms)^Function: (\S+): (.*?)(?=^Function|\Z)", report):
            function = functions[f"@{name}"]
            # The report numbers metadata in its own way, so some accesses cannot be told apart.
            alike = defaultdict(dict)
            for each in function.all((ast.Load, ast.Store)):
                alike[each.text().partition(", !")[0]][each.text()] = each
            accesses = {key: own.popitem()[1] for key, own in alike.items() if len(own) == 1}
            pairs = re.findall(
                r"(?m)^ +(\w+)Alias.*?: +(.*?)(?:, !.*)? <-> +(.*?)(?:, !.*)?$", part
            )
            pairs = [pair for pair in pairs if pair[1] in accesses and pair[2] in accesses]
            for theirs, *both in chance.sample(pairs, min(len(pairs), PAIRS_PER_FUNCTION)):
                found = relations(inference, *map(accesses.get, both))
                is_apart = not found[0].may_alias
                counts[theirs, is_apart] += 1
                if is_apart != (theirs == "No"):
                    print(theirs, [str(each.reason) for each in found], name, *both, sep=" | ")
    print(dict(counts))
    assert not counts["Must", True] and not counts["Partial", True]
    assert counts["No", True] >= 9 * counts["No", False]
    assert counts["No", True] > 50
