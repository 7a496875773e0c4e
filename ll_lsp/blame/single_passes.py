"""Guesses which one pass of a pipeline a dump's banner names, and how to run it alone."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ll_lsp import lazy
from ll_lsp.blame.opt import Opt
from ll_lsp.toolchain.pass_names import pass_names

_TOKEN = lazy.regex(r"(?P<name>[^(),<>\s]+)(?P<parameters><[^()]*?>+(?=[(),]|$))?(?P<opens>\()?|\)")
_MAX_GUESSES = 20
_PLUGIN_BONUS = 0.5


async def single_passes(opt: Opt, banner_name: str) -> list[str]:
    """Likeliest first. A banner has a pass's class, which only `opt` can relate to its name."""
    request = opt.request
    if request.is_legacy_list:
        found = {word: word.lstrip("-") for word in request.pass_arguments}
    else:
        expanded = await opt.plain([*opt.arguments, "-disable-output", "-print-pipeline-passes"])
        given = request.pass_arguments[0].partition("=")[2]
        found = dict(pair for text in (given, expanded.stdout.strip()) for pair in _leaves(text))
    built_in = {each.name for each in await pass_names(opt.tool)}
    wanted = _letters(banner_name.rpartition("::")[2]).removesuffix("pass")

    def likelihood(pipeline: str) -> float:
        name = found[pipeline]
        likeness = SequenceMatcher(None, _letters(name), wanted).ratio()
        return likeness + _PLUGIN_BONUS * (name not in built_in)

    return sorted(found, key=likelihood, reverse=True)[:_MAX_GUESSES]


def _leaves(pipeline: str) -> Iterator[tuple[str, str]]:
    """Each pass in the adaptors that it needs, without and with its parameters; and its name."""
    adaptors: list[str] = []
    for token in _TOKEN.finditer(pipeline):
        name = token["name"]
        if token["opens"]:
            adaptors.append(name)
        elif name is None:
            adaptors = adaptors[:-1]
        else:
            needed = [each for each in adaptors if each in ("cgscc", "loop", "loop-mssa")]
            needed = [each for each in needed if each != "cgscc" or "function" not in adaptors]
            needed = ["function"] * ("function" in adaptors) + needed
            for leaf in (name, name + (token["parameters"] or "")):
                yield "".join(f"{each}(" for each in needed) + leaf + ")" * len(needed), name


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
