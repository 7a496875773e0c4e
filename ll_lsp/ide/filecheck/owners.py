"""Which function a check line is about."""

import re
from itertools import takewhile

from ll_lsp.ide.filecheck.lines import Check, Runs, checks_in, whole
from ll_lsp.model import Function, Module, all_functions, derived
from ll_lsp.syntax import Span, names
from ll_lsp.syntax.patterns import LOOSE_NAME, NAME_CHARACTER

_GLOBAL = re.compile(f"@{LOOSE_NAME}")
_WORD = re.compile(f"{NAME_CHARACTER}+")
_COMMENTS_BELOW = re.compile(r"[^\n]*\n(?:[ \t]*;[^\n]*\n)*+(?=[ \t]*\n|\Z)")


@derived
def checks_by_function(module: Module, runs: Runs) -> dict[str | None, list[Check]]:
    """A line goes with the function named by the last *head* above it: a `-LABEL` or a `define`.

    Without such a head, and around a function that has none, it goes by where it stands.
    """
    checks = list(checks_in(runs, whole(module.all_chunks())))
    functions = {function.name: function for function in all_functions(module)} if checks else {}
    heads, owners = {}, {}
    latest: dict[str, str | None] = {}
    for check in checks:
        if name := _headed(check, functions):
            if name in functions:
                heads[check.place] = name
            fellows = (p for run in runs if check.prefix in run.prefixes for p in run.prefixes)
            latest |= dict.fromkeys(fellows, heads.get(check.place))
        owners[check.place] = latest.get(check.prefix)
    headless = functions.keys() - heads.values()
    for name, function in functions.items():
        for stretch in _around(function):
            near = list(checks_in(runs, [stretch]))
            first = [*takewhile(lambda c: c.place not in heads, near)] if name in headless else []
            for check in first + [check for check in near if owners[check.place] is None]:
                owners[check.place] = name
    found: dict[str | None, list[Check]] = {}
    for check in checks:
        found.setdefault(owners[check.place], []).append(check)
    return found


def _headed(check: Check, functions: dict[str, Function]) -> str | None:
    """The function that a head names. With its sigil, it may be one that a pass will make."""
    text = check.pattern.text
    if (check.is_label or "define" in text) and (found := _GLOBAL.search(text)):
        return names.canonical(found[0])
    words = _WORD.findall(text) if check.is_label else []
    meant = (f"@{bare}" for word in words for bare in (word, word.removeprefix("_")))
    return next(filter(functions.__contains__, meant), None)


def _around(function: Function) -> list[Span]:
    """The comments directly above it; and itself, with those that are only directly below it."""
    extent, chunks = function.span, function.module.chunks
    chunk = extent.chunk
    # Comments just above a definition end the chunk before.
    top = chunk.line_start(extent.start)
    home = chunk if top or chunk is chunks[0] else chunks[chunks.index(chunk) - 1]
    start = stop = top if home is chunk else len(home.text)
    while start and (line := home.text[home.line_start(start - 1) : start]).strip()[:1] == ";":
        start -= len(line)
    found = _COMMENTS_BELOW.match(chunk.text, extent.end)
    is_ours = found and (found.end() < len(chunk.text) or chunk is chunks[-1])
    end = found.end() if found and is_ours else extent.end
    return [Span(home, start, stop), Span(chunk, extent.start, end)]
