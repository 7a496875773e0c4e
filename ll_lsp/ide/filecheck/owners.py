"""Which module and which function a check line is about."""

from collections.abc import Iterable
from itertools import takewhile

from ll_lsp import lazy
from ll_lsp.lit import Command, Directive, LitTest, Run, Suffix
from ll_lsp.model import Function, Module, all_functions
from ll_lsp.syntax import Chunk, Span, names
from ll_lsp.syntax.patterns import LOOSE_NAME, NAME_CHARACTER

_GLOBAL = lazy.regex(f"@{LOOSE_NAME}")
_WORD = lazy.regex(f"{NAME_CHARACTER}+")
_COMMENTS_BELOW = lazy.regex(r"[^\n]*\n(?>(?:[ \t]*;[^\n]*\n)*)(?=[ \t]*\n|\Z)")


def is_about(test: LitTest, commands: Iterable[Command], module: Module) -> bool:
    """Whether some commands may read a module: they name its part of the test, or no part."""
    parts = [part for command in commands for part in test.parts_given_to(command)]
    return not parts or any(part[0] in module for part in parts)


def directives_about(test: LitTest, module: Module) -> list[Directive]:
    """Those that a run on the module reads. Where runs do not tell, all but other modules' own."""

    def concerns(directive: Directive, run: Run) -> bool:
        if any(map(test.parts_given_to, run.producers)):
            return is_about(test, run.producers, module)
        return directive.chunk in module or directive.chunk not in in_other_parts

    in_other_parts = {c for path, part in test.parts.items() if path.endswith(".ll") for c in part}
    return [d for d, runs in test.readers.items() if any(concerns(d, run) for run in runs)]


def is_of_llc(test: LitTest, directive: Directive) -> bool:
    """Whether it only ever meets assembly or machine IR."""
    return all(run.is_of_llc for run in test.readers[directive])


def directives_by_function(test: LitTest, module: Module) -> dict[str | None, list[Directive]]:
    """A line goes with the function named by the last *head* above it: a `-LABEL` or a `define`.

    Without such a head, and around a function that has none, it goes by where it stands.
    """
    directives = directives_about(test, module)
    functions = {each.name: each for each in all_functions(module)} if directives else {}
    heads: dict[Directive, str] = {}
    owners: dict[Directive, str | None] = {}
    latest: dict[Run, str | None] = {}
    by_chunk: dict[Chunk, list[Directive]] = {}
    only = next(iter(functions)) if len(functions) == 1 else None
    for directive in directives:
        runs = test.readers[directive]
        if name := _headed(directive, functions):
            if name in functions:
                heads[directive] = name
            latest |= dict.fromkeys(runs, heads.get(directive))
        owners[directive] = next(filter(None, (latest.get(run, only) for run in runs)), None)
        by_chunk.setdefault(directive.chunk, []).append(directive)
    headless = functions.keys() - heads.values()
    for name, function in functions.items():
        for chunk, start, end in (stretch.locate() for stretch in _around(function)):
            near = [each for each in by_chunk.get(chunk, ()) if start <= each.start < end]
            first = [*takewhile(lambda d: d not in heads, near)] if name in headless else []
            for directive in first + [each for each in near if owners[each] is None]:
                owners[directive] = name
    found: dict[str | None, list[Directive]] = {}
    for directive in directives:
        found.setdefault(owners[directive], []).append(directive)
    return found


def has_head(directives: list[Directive], function: Function) -> bool:
    """Whether a function's lines say that they are its own."""
    return any(_headed(each, {function.name: function}) == function.name for each in directives)


def _headed(directive: Directive, functions: dict[str, Function]) -> str | None:
    """The function that a head names. With its sigil, it may be one that a pass will make."""
    text, is_label = directive.text, directive.suffix is Suffix.LABEL
    if (is_label or "define" in text) and (found := _GLOBAL.search(text)):
        return names.canonical(found[0])
    words = _WORD.findall(text) if is_label else []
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
