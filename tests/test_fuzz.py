"""Seeded nonsense for the lexer, the parser, the checks and the fixes, none of which may fail.

`LL_LSP_SEEDS=START:STOP` runs other and more seeds.
"""

import os
import random
import re
from functools import cache

import pytest

from ll_lsp.ir.document import Document
from ll_lsp.rules import engine, fixing
from ll_lsp.rules.registry import all_rules
from tests.compilers import clang
from tests.fixture import source

SEEDS = range(*map(int, os.environ.get("LL_LSP_SEEDS", "0:6").split(":")))
TEXTS_PER_SEED = 25
RELEASES = [None, None, None, 7, 14, 17, 22]
TOKEN = re.compile(r'"[^"\n]*"|[%@!#$^]?[-\w.$]+:?|\s+|.')
ODDITIES = [
    *'"\\;:*%@!#$^(){}[]<>,=|\0\r\n\t\x0c\xa0\ufeff\udce9²😀',
    *["/*", "*/", "...", "<badref>", 'c"', '""', "-1", "0", "0x", "1e999", "i0", "i1", "void"],
    *["label", "token", "metadata", "null", "poison", "{}", "!{}", str(2**32), str(2**64)],
]


@cache
def samples():
    """Each rule's examples, which between them reach every rule, and a compiler's output."""
    examples = [source(text) for rule in all_rules().values() for text in (rule.bad, rule.good)]
    return [*filter(None, examples), clang("kernel.c", "-O1", "-g")]


@cache
def vocabulary():
    return sorted({token for text in samples() for token in TOKEN.findall(text)})


def any_token(generator):
    return generator.choice(ODDITIES if generator.random() < 0.3 else vocabulary())


def soup(generator):
    opening = generator.choice(["", "define void @f() {\n"])
    return opening + "".join(any_token(generator) + generator.choice("    \n") for _ in range(40))


def cut_up(generator):
    """Pieces of two modules, cut at any character."""
    texts = [generator.choice([samples()[-1], generator.choice(samples())]) for _ in range(2)]
    first, second = (generator.randrange(len(text)) for text in texts)
    return texts[0][:first] + texts[1][second:]


def reworded(generator):
    """A module with a few words changed, mostly for their like, so that much of it parses."""
    tokens = TOKEN.findall(generator.choice([samples()[-1], *generator.sample(samples(), 4)]))
    words = [index for index, token in enumerate(tokens) if not token.isspace()]
    for index in generator.choices(words, k=generator.randint(1, 3)):
        alike = [token for token in vocabulary() if token[:1] == tokens[index][:1]] or [""]
        own = tokens[generator.choice(words)]
        tokens[index] = generator.choice([generator.choice(alike), any_token(generator), own, ""])
    return "".join(tokens)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [soup, cut_up, reworded])
def test_nothing_fails(make, seed, caplog):
    generator = random.Random(seed)
    for _ in range(TEXTS_PER_SEED):
        text, release = make(generator), generator.choice(RELEASES)
        document = Document(text, release)
        for found in engine.check(document):
            assert found.code != "internal-error", (found.message, release, text)
            assert 0 <= found.span.start <= found.span.end <= len(found.span.chunk.text), text
            for fix in found.fixes():
                changed = fixing.apply(text, fixing.text_edits(document, fix))
                assert changed != text, (fix.title, release, text)
        assert not caplog.records, (release, text)
