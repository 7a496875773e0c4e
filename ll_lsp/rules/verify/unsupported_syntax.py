"""Mirrors `LLLexer::LexIdentifier` and `LLParser::parseInstruction`, as each release has them."""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter

from ll_lsp.checking import (
    Finding,
    Findings,
    Fix,
    Fixes,
    Related,
    Rule,
    Severity,
    chunk_check,
    form_check,
    function_check,
    module_check,
)
from ll_lsp.edit import Edit
from ll_lsp.edit.changes import Place
from ll_lsp.llvm import ALL, DEFAULT, NEWEST, Releases, features
from ll_lsp.model import Function, Module
from ll_lsp.model.pointer_syntax import first_ptr, statements_in, with_typed_pointers
from ll_lsp.store.constructs import Construct, constructs
from ll_lsp.store.release import Evidence, in_context, inexact_decimals, newest_syntax
from ll_lsp.syntax import Chunk, Form, Span, ast, names, slots

UNSUPPORTED_SYNTAX = Rule(
    "unsupported-syntax",
    Severity.ERROR,
    "Reports syntax that another release of LLVM added or removed.",
    why="It is an error if the pinned release does not read it, or if no one release reads the "
    f"whole module. Otherwise it is a hint: either LLVM {DEFAULT} no longer reads it, and the "
    f"module is judged by an older release, or it needs LLVM {NEWEST}, which then judges "
    "the module and is said once.",
    bad="define i64 @f(i32 %x) {\n  %wide = zext nneg i32 %x to i64\n  ret i64 %wide\n}",
    good="define i64 @f(i32 %x) {\n  %wide = zext i32 %x to i64\n  ret i64 %wide\n}",
    fix="Removes a flag or writes the other release's word for the same thing, which is safe. "
    "Writing `<1 x i64>` for `x86_mmx` is unsafe: it may be passed in other registers.",
    release=14,
)

_OTHER_WORDS = {
    "`nodeduplicate`": ("noduplicates", True),
    "`noduplicates`": ("nodeduplicate", True),
    "`poison`": ("undef", True),
    "`x86_mmx`": ("<1 x i64>", False),
}
"""What the releases that do not read a word have for it, and whether that is safe."""


@form_check(UNSUPPORTED_SYNTAX, on=Form)
def syntax_of_other_releases(module: Module, form: Form) -> Findings:
    told = set()
    for found in constructs(form):
        if found.description in told:
            continue
        if module.release not in found.releases:
            told.add(found.description)
            fixes = partial(_fixes, form, found)
            yield _unread(module, found.node, found.description, found.releases, fixes)
        elif max(found.releases) < DEFAULT and not module.pinned:
            told.add(found.description)
            message = f"{_history(found.description, found.releases, DEFAULT)}, so this module is "
            message += f"judged by LLVM {module.release}"
            yield UNSUPPORTED_SYNTAX.at(found.node, message, severity=Severity.HINT)


@module_check(UNSUPPORTED_SYNTAX)
def newer_than_the_default(module: Module) -> Findings:
    if module.pinned or not module.may_be_ahead:
        return
    for sign, find in (("newest", newest_syntax), ("inexact_decimals", inexact_decimals)):
        chunks = module.chunks_showing(attrgetter(sign))
        for statement in (each for chunk in chunks for each in statements_in(module, chunk)):
            for found in find(statement.form):
                message = f"{found.description} needs LLVM {NEWEST}, which judges this module"
                place = statement.span(found.node)
                yield UNSUPPORTED_SYNTAX.at(place, message, severity=Severity.HINT)
                return


def _history(what: str, readers: Releases, release: int) -> str:
    later = [reader for reader in readers if reader > release]
    if later:
        return f"{what} needs LLVM {min(later)}"
    return f"LLVM {max(readers) + 1} removed {what}"


def _unread(
    module: Module, place: Place, what: str, readers: Releases, fixes: Fixes | None = None
) -> Finding:
    message = _history(what, readers, module.release)
    if module.pinned:
        message += f", and the release is set to {module.pinned}"
    elif DEFAULT not in readers and _is_expected_to_fail(module, readers):
        message += ", and the `RUN` line expects LLVM to reject this module"
    elif NEWEST not in readers:
        message += ", and other syntax in this module needs a later release"
    return UNSUPPORTED_SYNTAX.at(place, message, releases=ALL - readers, fixes=fixes)


def _is_expected_to_fail(module: Module, readers: Releases) -> bool:
    return in_context(Evidence(readers), module.all_chunks()[0].text).readers != readers


def _fixes(form: Form, found: Construct) -> Iterator[Fix]:
    if found.description in _OTHER_WORDS:
        word, safe = _OTHER_WORDS[found.description]
        same = [other for other in constructs(form) if other.description == found.description]
        yield Fix(f"Change to `{word}`", [Edit(other.node, word) for other in same], safe)
    elif isinstance(found.node, ast.Word) and found.node.type == "FLAG":
        before = form.tokens[form.tokens.index(found.node) - 1]
        edit = Edit(ast.between(before.end, found.node.end), "")
        yield Fix(f"Remove `{found.node.text}`", [edit], safe=True)


@module_check(UNSUPPORTED_SYNTAX)
def opaque_pointers(module: Module) -> Findings:
    if module.release in features.OPAQUE_POINTERS or module.release in features.EXPERIMENTAL_PTR:
        return
    if place := first_ptr(module):
        yield _unread(module, place, "`ptr`, here and further on,", features.OPAQUE_POINTERS)


@module_check(UNSUPPORTED_SYNTAX)
def mixed_pointers(module: Module) -> Findings:
    if module.pinned not in features.FIRST_POINTER_DECIDES or not (opaque := first_ptr(module)):
        return
    if first := next(with_typed_pointers(module), None):
        typed = first.span(next(token for token in first.form.tokens if token.type == "STAR"))
        order = module.chunks.index
        if (order(typed.chunk), typed.start) < (order(opaque.chunk), opaque.start):
            message = f"LLVM {module.pinned} does not read `ptr` once it has met a typed pointer"
            related = [Related(typed, "this comes first")]
            yield UNSUPPORTED_SYNTAX.at(opaque, message, related=related)


@chunk_check(UNSUPPORTED_SYNTAX)
def block_comments(module: Module, chunk: Chunk) -> Findings:
    if not module.pinned or module.pinned in features.BLOCK_COMMENTS or "/*" not in chunk.text:
        return
    for slot in slots.SLOT.finditer(chunk.text):
        if slot[0].startswith("/*"):
            message = "a `/*` comment"
            yield _unread(module, Span(chunk, *slot.span()), message, features.BLOCK_COMMENTS)


@function_check(UNSUPPORTED_SYNTAX)
def written_numbers(function: Function) -> Findings:
    if function.module.release in features.NUMBERED_PARAMETERS:
        return
    for argument in function.arguments:
        if argument.name_node and names.is_numbered(argument.name):
            what = "writing a parameter's number"
            yield _unread(function.module, argument.name_span, what, features.NUMBERED_PARAMETERS)
    for block in () if function.module.release in features.NUMBERED_LABELS else function.blocks:
        if block.label and names.is_numbered(block.name):
            message = "writing a block's number"
            yield _unread(function.module, block.name_span, message, features.NUMBERED_LABELS)
