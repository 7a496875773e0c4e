"""Tells a paste from a module with mistakes. Mirrors `LLParser::validateEndOfModule`."""

from collections.abc import Iterator

from ll_lsp.checking import Diagnostic, Finding, Fix, Related, Rule, Severity
from ll_lsp.checking.combining import COMBINATIONS, Combination
from ll_lsp.checking.fragments import missing_from_fragment
from ll_lsp.checking.newer_words import is_misspelt_intrinsic
from ll_lsp.model import Module, derived
from ll_lsp.rules.verify.fragment.completion import completion
from ll_lsp.rules.verify.fragment.wrapping import can_wrap
from ll_lsp.store.excerpts import Excerpt
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Span, ast

FRAGMENT = Rule(
    "fragment",
    Severity.ERROR,
    "Reports functions or instructions that were pasted without their module.",
    why="Julia's `code_llvm`, `F->dump()` and Compiler Explorer's filters print only a part of a "
    "module. The sign is a text of functions alone that uses `#N` or `!N` and defines none; if it "
    "has types or variables too, two groups or three such names must be missing. Instructions "
    "without a function count as well, with any messages of LLVM's verifier around them. They are "
    "checked one by one, since their control flow is unknown.\n\n"
    "This one finding replaces `undefined-attribute-group`, `undefined-metadata`, "
    "`undefined-type`, `undefined-global`, `undefined-comdat`, `missing-data-layout`, and `syntax` "
    "for the missing function. Ignoring one of those silences that part, and selecting one without "
    "`fragment` lists its findings. It is a warning if LLVM accepts the text, as it does without "
    "its attribute groups.",
    bad="define void @f() #0 {\n  call void @g(), !dbg !7\n  ret void\n}",
    good="define void @f() {\n  call void @g()\n  ret void\n}\ndeclare void @g()",
    fix="Declares the globals and defines the types as they are used, takes a function's "
    "attributes from its `; Function Attrs:` comment, and strips the missing groups and metadata. "
    "It puts instructions in a function, unless they have labels, pads or an early terminator. "
    "Unsafe: it guesses, above all the layout of each struct.",
)

_GROUP, _METADATA, _SYNTAX = "undefined-attribute-group", "undefined-metadata", "syntax"
_LAYOUT = "missing-data-layout"
_UNCOUNTED = {
    _SYNTAX: "the function of these instructions",
    _LAYOUT: "its data layout",
    _GROUP: "its attribute groups",
    _METADATA: "its metadata",
}
_COUNTED = {"undefined-type": "type", "undefined-global": "global", "undefined-comdat": "comdat"}
_HEADINGS = ("source_filename", "datalayout", "triple")
_MAX_NOTES = 3
_LONGEST_NAME = 40


def _excerpt(module: Module) -> Excerpt | None:
    """Instructions above a module, with no message, are likelier to be out of place."""
    first = module.section(module.chunks[0])
    return first if isinstance(first, Excerpt) and (first.prose or not module.chunks[1:]) else None


@derived
def _is_bare(module: Module) -> bool:
    """Whether it has no target, attribute groups or metadata."""
    return not (
        any(key in _HEADINGS or key[0] in "#!^" for key in map(key_of, module.outline()))
        or any(module.entities(ast.MetadataDefinition))
    )


def _may_be_fragment(module: Module) -> bool:
    return _excerpt(module) is not None or _is_bare(module)


def _parts(module: Module, found: list[Diagnostic]) -> list[Diagnostic]:
    parts = [each for each in found if each.code != _SYNTAX and not _is_slip(module, each)]
    if excerpt := _excerpt(module):
        stray = excerpt.strays[0].span().locate()
        return [d for d in found if d.span.locate() == stray and not d.statement] + parts
    numbered = [each for each in parts if each.code in (_GROUP, _METADATA)]
    places = [d.span for d in numbered] + [note.span for d in numbered for note in d.related]
    nodes = [entity.node for entity in module.outline()] if places else []
    functions = [node for node in nodes if isinstance(node, ast.FunctionHeader | ast.Broken)]
    has_body = any(not isinstance(f, ast.FunctionHeader) or not f.is_declaration for f in functions)
    groups = {place.text for place in places if place.text[0] == "#"}
    is_evident = len(functions) == len(nodes) or len(groups) > 1 or missing_from_fragment(places)
    return parts if has_body and is_evident else []


def _is_slip(module: Module, found: Diagnostic) -> bool:
    """The rest of the module could not have made a misspelt intrinsic right."""
    return found.code == "undefined-global" and is_misspelt_intrinsic(module, found.span.text[1:])


def _finding(module: Module, parts: list[Diagnostic]) -> Finding:
    codes = {part.code for part in parts}
    lacking = [phrase for code, phrase in _UNCOUNTED.items() if code in codes]
    for code, noun in _COUNTED.items():
        if missing := list(dict.fromkeys(part.span.text for part in parts if part.code == code)):
            lacking.append(_some(noun, missing))
    *others, last = lacking
    message = f"this is a fragment of a module: it lacks {', '.join(others)}"
    message += f" and {last}" if others else last
    if codes - {_LAYOUT} == {_GROUP}:
        message += ", which LLVM silently takes to be empty"
    firsts: dict[str, Span] = {}
    for part in (each for each in parts if each.code != _LAYOUT or each is parts[0]):
        firsts.setdefault(part.span.text, part.span)
    notes = [Related(span, _note(span)) for span in list(firsts.values())[1 : 1 + _MAX_NOTES]]
    return FRAGMENT.at(parts[0].span, message, related=notes, fixes=lambda: _fixes(module))


def _fixes(module: Module) -> Iterator[Fix]:
    if _excerpt(module) is None or can_wrap(module):
        yield Fix("Add what the fragment needs to assemble", completion(module))


def _some(noun: str, missing: list[str]) -> str:
    if len(missing) > 1:
        return f"{len(missing)} {noun}s"
    is_named = missing[0][0] in "%@$" and len(missing[0]) <= _LONGEST_NAME
    return f"the {noun} `{missing[0]}`" if is_named else f"a {noun}"


def _note(span: Span) -> str:
    is_short = len(span.text) <= _LONGEST_NAME
    return f"`{span.text}` is not defined" if is_short else "this is not defined"


COMBINATIONS[FRAGMENT.code] = Combination(
    FRAGMENT, frozenset({*_UNCOUNTED, *_COUNTED}), _may_be_fragment, _parts, _finding
)
