"""Renames a value, block, global, type, comdat, attribute group or metadata node."""

from collections.abc import Callable, Iterator

from ll_lsp import lazy
from ll_lsp.edit import Change, Edit, Refusal, Renaming
from ll_lsp.edit.changes import Rebinding
from ll_lsp.edit.numbering import Numbering, replacing
from ll_lsp.edit.respelling import in_declaration
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.filecheck import spellings
from ll_lsp.ide.refactoring.local_names import renamed
from ll_lsp.model import Document, Module, function_of
from ll_lsp.model.bindings import definitions_of
from ll_lsp.model.mentions import Symbol, chunks_with, definitions, occurrences
from ll_lsp.syntax import Chunk, Span, ast, names, slots

_NUMBER = lazy.regex(r"[0-9]+")
_QUOTED = lazy.regex(r'"[^"]*"')
_NUMBERED_GLOBAL = lazy.regex(r"@[0-9]")
_ESCAPED_IN_METADATA = lazy.regex(rb"^[0-9]|[^-\w$.]")
_IN_SUMMARY = lazy.regex(r'gv:\s*\(\s*name:\s*("[^"]*")')
_ATTACHED_CALL = "clang.arc.attachedcall"
_MAX_NUMBER = 2**32 - 2
_MAX_LOCAL_BYTES = 1024


def renamable(cursor: Cursor) -> tuple[Symbol, Span]:
    """The name at the cursor, and where it is written, without its sigil."""
    if cursor.document.log:
        raise Refusal("a pass log is a record, and nothing in it can be renamed")
    if cursor.document.mir:
        raise Refusal("the machine IR in this file may use the name, and would not be updated")
    if cursor.named is None or (cursor.mention and not cursor.mention.written):
        raise Refusal("there is no name here")
    symbol, span = cursor.named
    _refuse_reserved(symbol.name)
    is_label = symbol.name[0] == "%" and span.text[0] != "%"
    return symbol, span if is_label else Span(span.anchor, span.start + 1, span.end)


def rename(document: Document, module: Module, symbol: Symbol, wanted: str) -> list[Change]:
    """`wanted` may have its sigil and quotes, or neither."""
    old, new = symbol.name, spelled(symbol.name, wanted)
    if new == old:
        return []
    _refuse_reserved(old)
    _refuse_reserved(new)
    if symbol.scope:
        return _local(document, module, symbol, new)
    if old.startswith("@objc_") and _is_attached(module, symbol):
        raise Refusal(f"`{old}` is reserved: a `{_ATTACHED_CALL}` bundle must have this name")
    if module.lookup(new) and module.lookup(old):
        raise Refusal(f"`{new}` is defined already")
    if module.lookup(old):
        _refuse_capture(module, Symbol(new))
    if old[0] in "!#^" and names.is_numbered(old):
        return list(_in_slots(chunks_with(module, symbol), {old: new}.get))
    if old[0] == "%":
        return [*_everywhere(module, old, new), *spellings.of_type(document, module, old, new)]
    in_code = [*(_global if old[0] == "@" else _everywhere)(module, old, new)]
    comdat, wanted = f"${old[1:]}", f"${new[1:]}"
    if old[0] == "@" and module.lookup(comdat) and not module.lookup(wanted):
        in_code += spellings.of_global(document, module, comdat, replacing(comdat, wanted))
    return [*in_code, *spellings.of_global(document, module, old, replacing(old, new))]


def _refuse_reserved(name: str) -> None:
    if name[0] in "@!" and names.bare(name).startswith("llvm."):
        raise Refusal(
            f"`{name}` is reserved: LLVM gives a meaning to names that start with `llvm.`"
        )


def _is_attached(module: Module, symbol: Symbol) -> bool:
    return any(f'"{_ATTACHED_CALL}"' in m.statement.slots for m in occurrences(module, symbol))


def spelled(old: str, wanted: str) -> str:
    """The canonical name that `wanted` means in place of `old`."""
    sigil = old[0]
    text = wanted.strip().removeprefix(sigil)
    only_numbers = sigil in "!#^" and names.is_numbered(old)
    if _NUMBER.fullmatch(text):
        if not only_numbers and sigil != "%":
            raise Refusal(f"`{old}` needs a name, not a number")
        if len(text) > 20 or int(text) > _MAX_NUMBER:
            raise Refusal("that number is too large for LLVM")
        return f"{sigil}{int(text)}"
    if only_numbers:
        raise Refusal(f"`{old}` can only be given another number")
    text = names.unquote(text) if _QUOTED.fullmatch(text) else text
    if not text or "\0" in text:
        raise Refusal("a name cannot be empty or hold a zero byte")
    if sigil != "!":
        return names.spell(sigil, text)
    raw = text.encode("utf-8", "surrogateescape")
    return "!" + _ESCAPED_IN_METADATA.sub(lambda m: b"\\%02X" % m[0][0], raw).decode()


def _refuse_capture(module: Module, symbol: Symbol) -> None:
    if any(occurrences(module, symbol)):
        raise Refusal(
            f"`{symbol.name}` is used but not defined, and those uses would come to mean this: "
            "rename them instead"
        )


def _local(document: Document, module: Module, symbol: Symbol, new: str) -> list[Change]:
    old, header = symbol
    assert header
    if len(names.bare(new).encode("utf-8", "surrogateescape")) > _MAX_LOCAL_BYTES:
        raise Refusal(f"LLVM keeps only {_MAX_LOCAL_BYTES:,} bytes of a local name")
    function = function_of(module, header)
    own = definitions_of(function, old) if function else []
    if definitions(module, symbol):
        if not names.is_numbered(new):
            if definitions(module, Symbol(new, header)):
                raise Refusal(f"`{new}` is defined already in this function")
            _refuse_capture(module, Symbol(new, header))
        elif function is None or function.node is None or len(own) != 1:
            raise Refusal(f"`{old}` needs a name, not a number")
        elif (due := Numbering(function, [Renaming(function, own[0], new)]).name(own[0])) != new:
            raise Refusal(
                f"numbers go in sequence, so the only one that `{old}` can have is `{due}`"
            )
    if function:
        renamings = [Renaming(function, each, new) for each in own]
        return renamed(document, renamings or [Rebinding(function, old, new)])
    if isinstance(header.node, ast.Broken):
        return [Edit(mention.span, new) for mention in occurrences(module, symbol)]
    return list(in_declaration(header, old, new))


def _global(module: Module, old: str, new: str) -> Iterator[Edit]:
    """A comdat of the same name goes along, since some object formats need the two to agree."""
    chunks = chunks_with(module, Symbol(old))
    if names.is_numbered(old) and module.lookup(old):
        chunks = [chunk for chunk in module.chunks if _NUMBERED_GLOBAL.search(chunk.text)]
        yield from _in_slots(chunks, replacing(old, new))
    else:
        yield from _in_slots(chunks, {old: new}.get)
    for entry in module.entities(ast.SummaryEntry):
        whole = entry.span()
        found = _IN_SUMMARY.search(whole.chunk.text, whole.start, whole.end)
        if found and names.unquote(found[1]) == names.bare(old):
            yield Edit(Span(whole.chunk, *found.span(1)), names.quote(names.bare(new)))
    comdat, wanted = f"${old[1:]}", f"${new[1:]}"
    is_free = module.lookup(wanted) is None
    for mention in occurrences(module, Symbol(comdat)) if module.lookup(comdat) else ():
        if mention.written and is_free:
            yield Edit(mention.span, wanted)
        elif not mention.written and not is_free:
            yield Edit(mention.span, f"comdat({comdat})")


def _everywhere(module: Module, old: str, new: str) -> Iterator[Edit]:
    for mention in occurrences(module, Symbol(old)):
        yield Edit(mention.span, new if mention.written else f"comdat({new})")


def _in_slots(chunks: list[Chunk], new_name: Callable[[str], str | None]) -> Iterator[Edit]:
    """Renames without parsing, which suits a name whose sigil alone says what it is."""
    for chunk in chunks:
        for slot in slots.SLOT.finditer(chunk.text):
            if slot[0][0] in "@!#^":
                old = names.canonical(slot[0])
                if (new := new_name(old)) and new != old:
                    yield Edit(Span(chunk, *slot.span()), new)
