"""Texts for the fuzzers. `LL_LSP_SEEDS=START:STOP` runs other and more seeds."""

import os
import re
from functools import cache

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from ll_lsp.checking.registry import all_rules
from tests.compilers import clang
from tests.fixture import source

SEEDS = range(*map(int, os.environ.get("LL_LSP_SEEDS", "0:3").split(":")))
UNTIMED = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))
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


def tokens():
    return st.sampled_from(ODDITIES) | st.deferred(lambda: st.sampled_from(vocabulary()))


@st.composite
def modules(draw):
    """The compiler's output is far longer than the others, and so is picked more often."""
    return samples()[-1] if draw(st.integers(0, 4)) == 4 else draw(st.sampled_from(samples()))


@st.composite
def soup(draw):
    opening = draw(st.sampled_from(["", "define void @f() {\n"]))
    spaced = st.tuples(tokens() | st.text(max_size=3), st.sampled_from("    \n")).map("".join)
    return opening + "".join(draw(st.lists(spaced, min_size=5, max_size=60)))


@st.composite
def cut_up(draw):
    """Pieces of two modules, cut at any character."""
    first, second, generator = (
        draw(modules()),
        draw(modules()),
        draw(st.randoms(use_true_random=True)),
    )
    return first[: generator.randrange(len(first))] + second[generator.randrange(len(second)) :]


@st.composite
def reworded(draw):
    """A module with a few words changed, mostly for their like, so that much of it parses."""
    parts, generator = TOKEN.findall(draw(modules())), draw(st.randoms(use_true_random=True))
    words = [index for index, token in enumerate(parts) if not token.isspace()]
    for index in generator.choices(words, k=draw(st.integers(1, 3))):
        alike = [token for token in vocabulary() if token[:1] == parts[index][:1]] or [""]
        own = parts[generator.choice(words)]
        parts[index] = generator.choice([generator.choice(alike), draw(tokens()), own, ""])
    return "".join(parts)
