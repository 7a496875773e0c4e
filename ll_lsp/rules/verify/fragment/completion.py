"""The changes that make a whole module of a fragment."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.analysis.undefined import all_undefined_symbols
from ll_lsp.edit import Edit, edits
from ll_lsp.edit.declaring import declaration_as_used, function_declaration
from ll_lsp.edit.missing_metadata import without_nodes
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.model import Module
from ll_lsp.model.bodies import statements_in
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX
from ll_lsp.rules.verify.fragment.structs import guessed_structs
from ll_lsp.rules.verify.fragment.wrapping import wrapped
from ll_lsp.syntax import Span, Statement, ast, names

_ATTRIBUTES_COMMENT = lazy.regex(r"^; Function Attrs: (.*)\n\Z", re.MULTILINE)
_ARGUMENTS = lazy.regex(r"\([^()]*\)")
_Uses = list[tuple[Statement, ast.Symbol]]


def completion(module: Module) -> Iterator[Edit]:
    uses = [use for chunk in module.chunks for use in all_undefined_symbols(module, chunk)]
    stripped = without_nodes(module, {user[use] for user, use in uses if user[use][0] == "!"})
    gone = {edit.span.anchor for edit in stripped if _removes_its_statement(edit)}
    uses = [(user, use) for user, use in uses if user not in gone]
    if ahead := _types_and_comdats(module, uses):
        yield Edit(Span(module.chunks[0], 0, 0), "\n".join(ahead) + "\n\n")
    yield from stripped
    for user, use in uses:
        if isinstance(use, ast.GroupRef):
            written = _attributes_in_comment(module, user)
            yield Edit(user.span(use), written) if written else edits.remove_word(user.span(use))
        elif isinstance(use, ast.GlobalRef | ast.TypeName) and names.is_numbered(user[use]):
            yield Edit(user.span(use), _named(user[use]))
    yield from wrapped(module, gone, _named)
    if behind := [*_declarations(module, uses), *_needed_nodes(uses)]:
        last = module.chunks[-1]
        lines = "".join(f"\n{line}" for line in behind)
        yield Edit(Span(last, len(last.text), len(last.text)), lines + "\n")


def _removes_its_statement(edit: Edit) -> bool:
    owner = edit.span.anchor
    return isinstance(owner, Statement) and edit.span.start <= owner.span().start


def _named(name: str) -> str:
    """A number would have to follow the numbers that were left out of the paste."""
    return f"{name[0]}unnamed.{name[1:]}" if names.is_numbered(name) else name


def _types_and_comdats(module: Module, uses: _Uses) -> list[str]:
    missing = dict.fromkeys(user[use] for user, use in uses if isinstance(use, ast.TypeName))
    bodies = guessed_structs(module, list(missing))
    lines = [f"{_named(name)} = type {body}" for name, body in bodies.items()]
    if lines:
        lines.insert(0, "; These types are guessed from their uses. Their true layouts may differ.")
    comdats = {user[use] for user, use in uses if isinstance(use, ast.ComdatRef)}
    for owner in module.entities(ast.Global):
        if (comdat := owner.node.find("comdat")) and not comdat.value:
            comdats |= module.undefined({"$" + owner[owner.node.name][1:]})
    return lines + [f"{name} = comdat any" for name in sorted(comdats)]


def _attributes_in_comment(module: Module, user: Statement) -> str | None:
    """LLVM prints a function's keyword attributes above it."""
    if not isinstance(user.node, ast.FunctionHeader):
        return None
    chunk, chunks = user.chunk, module.chunks
    above = chunk.text[: chunk.line_start(user.span().start)]
    if not above and chunk is not chunks[0]:
        above = chunks[chunks.index(chunk) - 1].text
    found = _ATTRIBUTES_COMMENT.search(above, above.rfind("\n", 0, -1) + 1)
    if found and all(word in ATTRIBUTES for word in _ARGUMENTS.sub("", found[1]).split()):
        return found[1].strip()
    return None


def _declarations(module: Module, uses: _Uses) -> Iterator[str]:
    best: dict[str, tuple[Statement, ast.GlobalRef]] = {}
    for user, use in uses:
        if isinstance(use, ast.GlobalRef) and (user[use] not in best or _is_callee(user, use)):
            best[user[use]] = user, use
    thread_locals = _thread_locals(module)
    for name, (user, use) in best.items():
        call = user.node
        if name.startswith(INTRINSIC_PREFIX) and isinstance(call, ast.Call) and call.callee is use:
            yield function_declaration(name, call.signature)  # It may be older, or a fork's.
        elif line := declaration_as_used(module, user, use, _named(name), name in thread_locals):
            yield line


def _is_callee(user: Statement, use: ast.GlobalRef) -> bool:
    return isinstance(user.node, ast.Call) and user.node.callee is use


def _thread_locals(module: Module) -> set[str]:
    return {
        name
        for chunk in module.chunks
        for statement in statements_in(module, chunk)
        if any(name.startswith("@llvm.threadlocal.address") for name in statement.slots)
        for name in statement.slots
    }


def _needed_nodes(uses: _Uses) -> list[str]:
    """The arguments of calls that give a value, and so cannot be stripped."""
    needed = {
        user[use]: None
        for user, use in uses
        if isinstance(use, ast.MetadataRef)
        and any(value.metadata is use for value in user.form.all(ast.MetadataValue))
    }
    return [f"{name} = distinct !{{}}" for name in needed]
