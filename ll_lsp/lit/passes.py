"""The pass pipelines that a test's RUN lines give to `opt`."""

from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.lit.reading import LitTest
from ll_lsp.lit.shell import is_hidden

PASS_FLAGS = ("passes", "p")

_LEVEL = lazy.regex(r"--?(O[0-3sz])")


def pass_pipelines(test: LitTest) -> list[str]:
    """Each once and in order, as `-passes=` takes it: `-O2` gives `default<O2>`."""
    return [each for each in dict.fromkeys(_written(test)) if each and not is_hidden(each)]


def _written(test: LitTest) -> Iterator[str]:
    for command in test.commands:
        if command.tool.removeprefix("%") == "opt":
            yield from (value.text for value in command.values(*PASS_FLAGS))
            levels = (_LEVEL.fullmatch(word.text) for word in command.arguments)
            yield from (f"default<{level[1]}>" for level in levels if level)
