"""Every fix, rename and refactoring of a broken function leaves the other uses as they were.

`LL_LSP_SEEDS=START:STOP` runs other and more seeds.
"""

import os
import random
import re

import pytest

from ll_lsp.edit.batches import Batch
from ll_lsp.edit.changes import Move
from ll_lsp.edit.refusal import Refusal
from ll_lsp.ide.actions import instructions, refactorings
from ll_lsp.ide.rename import rename
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.document import Document
from ll_lsp.model.mentions import Symbol
from ll_lsp.syntax.buffer import Range
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.edit import twins
from tests.edit.following import Outcome
from tests.slips import slip

SEEDS = range(*map(int, os.environ.get("LL_LSP_SEEDS", "0:40").split(":")))
LEVELS = [("-O0",), ("-O1",), ("-O2", "-g")]


def delete(generator, lines):
    gone = generator.choice(list(twins.deletions(lines))).lines
    del lines[gone.start : gone.stop]


def insert_value(generator, lines):
    """With a number that is taken, or with none."""
    at = generator.choice([d for d in twins.deletions(lines) if d.what[0] == "%"]).lines.start
    result = generator.choice(["", lines[at].partition("=")[0] + "="])
    lines.insert(at, f"  {result} add i32 1, 2")


def type_parameter(generator, lines):
    at = generator.choice(twins.bodies(lines)).start - 1
    lines[at] = re.sub(r"%([0-9]+)\)", lambda m: f"%{m[1]}, i32 %{int(m[1]) + 1})", lines[at])


def slip_in_body(generator, lines):
    body = generator.choice(twins.bodies(lines))
    changed = slip(generator, "\n".join(lines[body.start : body.stop]))
    lines[body.start : body.stop] = changed.split("\n")


def broken(generator):
    program, release = generator.choice(["tally.c", "guard.cpp"]), generator.choice([22, 22, 14])
    lines = clang(program, *generator.choice(LEVELS), release=release).split("\n")
    kinds = generator.choices(
        [delete, delete, insert_value, type_parameter], k=generator.randint(1, 3)
    )
    for kind in sorted(kinds, key=lambda kind: kind is delete) + [slip_in_body] * generator.randint(
        0, 2
    ):
        kind(generator, lines)
    return Document("\n".join(lines), release if generator.random() < 0.3 else None)


def fixes(document):
    batch = Batch(document)
    for diagnostic in checker.check(document):
        for rank, fix in enumerate(diagnostic.fixes()):
            yield fix.title, Outcome(document, fix.edits)
            if rank == 0:
                batch.add(fix.edits)
    if sum(isinstance(change, Move) for change in batch.changes) < 2:
        yield "The preferred fixes at once, and renumber", Outcome(document, batch.changes)


def actions(document, function):
    parameters = [function.header.span(argument.node) for argument in function.arguments]
    name = function.header.span(function.node.name)
    seen = set()
    for span in [name, *parameters, *(statement.span() for statement in function.statements)]:
        start = document.buffer.range(span).start
        for provider in (instructions, refactorings):
            for action in provider.actions(document, Range(start, start)):
                key = action.title, provider is instructions and start
                if key not in seen:
                    seen.add(key)
                    yield action.title, Outcome(document, action.edits(), "Name" in action.title)


def renames(document, function, generator):
    dangling = sorted(function.uses.keys() - function.locals.keys())
    for old in (
        generator.sample(sorted(function.locals), min(len(function.locals), 4)) + dangling[:1]
    ):
        for new in ("fresh", *dangling[:1]):
            try:
                changes = rename(document, document.modules[0], Symbol(old, function.header), new)
            except Refusal:
                continue
            renamed = old if old in dangling else None
            yield f"Rename {old} to {new}, and renumber", Outcome(document, changes, True, renamed)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_use_that_an_edit_does_not_name_refers_to_the_same(seed, caplog):
    generator = random.Random(seed)
    document = broken(generator)
    outcomes = list(fixes(document))
    for function in all_functions(document.modules[0]):
        outcomes += [*actions(document, function), *renames(document, function, generator)]
    assert outcomes and not caplog.records
    for title, outcome in outcomes:
        changed = list(outcome.changed_uses())
        is_silent = outcome.renumbers_unasked() and "renumber" not in title.lower()
        if changed or is_silent:
            print(document.buffer.text, outcome.text, sep="\n")
        assert not changed and not is_silent, title
