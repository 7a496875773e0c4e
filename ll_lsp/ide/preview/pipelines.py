"""A pipeline as the user types it: `sroa,licm`, perhaps with flags, or `-sroa -licm`."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.edit import Refusal
from ll_lsp.toolchain.pass_names import PassName

_SPACED = lazy.regex(r"(?<=[,(<;])\s+|\s+(?=[,)>;])")
_UNFINISHED = lazy.regex(r"(?P<before>(?:.*[,(])?\s*)(?P<name>[^,(<)]*)(?P<options><[^,()>]*)?")
_ADAPTORS = ("module", "cgscc", "function", "loop", "loop-mssa")
_LEVELS = ("O0", "O1", "O2", "O3", "Os", "Oz")


class Choice(NamedTuple):
    text: str
    """The whole pipeline."""
    detail: str


def opt_arguments(pipeline: str) -> list[str]:
    try:
        words = shlex.split(_SPACED.sub("", pipeline))
    except ValueError as error:
        raise Refusal(f"cannot read the pipeline: {str(error).lower()}") from None
    if words and not words[0].startswith("-"):
        words[0] = f"-passes={words[0]}"
    return words


def is_only_a_pipeline(text: str) -> bool:
    """A file's text must bring no flag, since some load a plugin or run a program."""
    try:
        return opt_arguments(text) == [f"-passes={_SPACED.sub('', text)}"]
    except Refusal:
        return False


def choices(typed: str, whole: Mapping[str, str], passes: Iterable[PassName]) -> list[Choice]:
    """The `whole` pipelines that contain `typed`, then the ways to finish its last pass."""
    found = {text: detail for text, detail in whole.items() if typed in text}
    if unfinished := _UNFINISHED.fullmatch(typed):
        word = unfinished["name"] + (unfinished["options"] or "")
        fitting = [each for each in _spellings(passes, word) if word in each.text]
        for text, detail in sorted(fitting, key=lambda each: _rank(each.text, word)):
            found.setdefault(unfinished["before"] + text, detail)
    return [Choice(*each) for each in found.items()]


def _rank(text: str, word: str) -> tuple[bool, bool, str]:
    return not text.startswith(word), not text.startswith("default<"), text


def _spellings(passes: Iterable[PassName], word: str) -> Iterator[Choice]:
    yield from (Choice(f"default<{level}>", "standard pipeline") for level in _LEVELS)
    yield from (Choice(f"{name}(", "nested pipeline") for name in _ADAPTORS)
    for name, unit, parameters in passes:
        if name != "default":
            yield Choice(name, f"{unit} pass")
        if word.startswith(f"{name}<"):
            given = word[: max(word.rfind(";"), len(name)) + 1]
            for parameter in parameters:
                key, equals, _ = parameter.partition("=")
                yield Choice(given + key + (equals or ">"), f"option of {name}")
