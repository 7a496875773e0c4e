"""Finds functions by a name that a person typed."""

from collections.abc import Collection, Iterator

from ll_lsp import lazy
from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.reading.view import short_names_of
from ll_lsp.ide.short_names import ShortNames, short_name
from ll_lsp.model import Document, Module, function_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Span, Statement, ast, names
from ll_lsp.syntax.lookalikes import nearest

_ARGUMENTS = lazy.regex(r"(?<=\w)(?<!operator)(?:::)?<[^<>]*>")
_WORD = lazy.regex(r"\w+")
_MAX_GUESSES = 3


def functions_called(document: Document, typed: str) -> list[Span]:
    headers = list(_headers(document))
    defined = {key_of(header) for _, header in headers}
    chosen = called(defined, typed, short_names_of(document.buffer))
    return [_extent(module, header) for module, header in headers if key_of(header) in chosen]


def called(known: Collection[str], typed: str, labels: ShortNames) -> set[str]:
    """Those with that very name, or else that short name, or else a name that ends so."""
    bare, wanted = _bare(typed), _wanted(typed)
    ending = "::" + _without_arguments(wanted)
    return (
        {name for name in known if names.bare(name) == bare}
        or {name for name in known if short_name(name) == wanted}
        or {name for name in known if wanted in (demangled(name), labels[name])}
        or {name for name in known if labels[name] == typed}  # A long one that is not mangled.
        or {name for name in known if "<" not in ending and _has_ending(name, ending)}
        or {name for name in known if f"::{short_name(name)}".endswith("::" + wanted)}
    )


def best_called(known: Collection[str], typed: str) -> set[str]:
    """The same, but a label such as `f` means only its own function, and not `f const` too."""
    labels = ShortNames(known)
    found = called(known, typed, labels)
    return {name for name in found if labels[name] == _wanted(typed)} or found


def may_be_called(name: str, typed: str) -> bool:
    """Without knowing the other names: whether `typed` has the last word of this one's own."""
    own = _WORD.findall(_without_arguments(short_name(name)))[-1:]
    return names.bare(name) == _bare(typed) or (short_name(name) != name and "".join(own) in typed)


def names_like(document: Document, typed: str) -> list[str]:
    known = {short_name(key_of(header)).removeprefix("@") for _, header in _headers(document)}
    return list(nearest(typed.removeprefix("@"), known, _MAX_GUESSES))


def _bare(typed: str) -> str:
    return names.bare(names.canonical(typed)) if typed.startswith("@") else typed


def _wanted(typed: str) -> str:
    return _bare(typed).replace("<...>", "<…>")


def _has_ending(name: str, ending: str) -> bool:
    spellings = filter(None, (short_name(name), demangled(name)))
    paths = (_without_arguments(each).partition("(")[0] for each in spellings)
    return any(f"::{path}".endswith((ending, " " + ending[2:])) for path in paths)


def _without_arguments(text: str) -> str:
    count = 1
    while count:
        text, count = _ARGUMENTS.subn("", text)
    return text


def _headers(document: Document) -> Iterator[tuple[Module, Statement]]:
    for module in document.log.modules() if document.log else document.modules:
        for entity in module.outline():
            node = entity.node
            is_broken = isinstance(node, ast.Broken) and node.opens_body and node.name
            if is_broken or isinstance(node, ast.FunctionHeader):
                yield module, entity


def _extent(module: Module, header: Statement) -> Span:
    """What follows a body that closes too early is shown with it."""
    function = function_of(module, header)
    if function is None:
        return header.span()
    chunk, start, end = function.span.locate()
    if any(stray.span().start >= end for stray in module.section(chunk).strays):
        end = len(chunk.text)
    return Span(chunk, start, end)
