"""Makes a module of one dump, with declarations for what the dump leaves out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Severity
from ll_lsp.edit.declaring import declaration_as_used
from ll_lsp.llvm.types import VOID, FunctionType
from ll_lsp.model import Document, Module
from ll_lsp.model.bodies import statements_in
from ll_lsp.model.logs.dumps import Piece
from ll_lsp.model.logs.log import Log
from ll_lsp.syntax import Span, Statement, ast
from ll_lsp.syntax.patterns import LOOSE_NAME
from ll_lsp.workspace import checker

_ADVICE = "write the log again with `-print-module-scope`"
_NOT_IR = lazy.regex(
    rf"""^(?![\s;@%$!^}}]|(?:define|declare|attributes|target|module|source_filename|uselistorder)\b
       |{LOOSE_NAME}:(?:\ +;.*)?$).""",
    re.MULTILINE | re.VERBOSE,
)
_STRING_OR_NUMBERED_GLOBAL = lazy.regex(r'"[^"\n]*"|@([0-9]+)\b')
_MAX_NAMED = 5


class Extract(NamedTuple):
    text: str
    """Empty if there is nothing to make a module of."""
    problem: str | None = None
    """Why LLVM will not read it."""


def extract(log: Log, line: int) -> Extract:
    made = _extract(log, log.index_at(line))
    if made.problem:
        return made
    found = checker.check(document := Document(made.text, log.pinned))
    errors = [each for each in found if each.severity is Severity.ERROR]
    if not errors:
        return made
    row = document.buffer.range(errors[0].span).start.line + 1
    return made._replace(problem=f"this dump will not assemble: on line {row}, {errors[0].message}")


def _extract(log: Log, index: int) -> Extract:
    step = log.steps[index]
    dump = step.dump
    if step.is_machine_code:
        return Extract("", "this dump is machine IR: `llc -stop-after=PASS` writes that as a file")
    if step.patches is not None:
        return Extract("", "this dump is a diff: write the log again with plain `-print-changed`")
    if dump.loop or not dump.pieces:
        what = "is only a loop, without the rest of its function" if dump.loop else "holds no IR"
        return Extract("", f"this dump {what}: {_ADVICE}")
    if dump.module_id is not None:
        text = "\n".join(map(log.buffer.line, range(step.line + 1, step.end_line))) + "\n"
        noise = _NOT_IR.search(text, max(text.rfind("\n}\n"), 0))
        problem = "the log ends in the middle of this dump" if dump.is_cut_short else None
        return Extract(text[: noise.start()] if noise else text, problem)
    own = _without_metadata("\n".join(map(_written_out, dump.pieces.values())))
    target = [_source(log, index, name) for name in ("datalayout", "triple")]
    parts = [f"; From line {step.line + 1} of a pass log, without metadata and call attributes.\n"]
    parts += [f"{piece.text}\n" for piece in target if piece]
    declarations = "".join(f"{line}\n" for line in _declarations(log, index, own))
    types, missing = _types(log, index, declarations + own)
    text = "\n".join(filter(None, ["".join(parts), types, declarations, own]))
    if not missing:
        return Extract(text)
    named = ", ".join(f"`{name}`" for name in missing[:_MAX_NAMED])
    more = f" and {len(missing) - _MAX_NAMED} more" if missing[_MAX_NAMED:] else ""
    problem = f"the log does not define {named}{more}: {_ADVICE}"
    return Extract(f"; Incomplete: {problem}\n{text}", problem)


def _written_out(piece: Piece) -> str:
    """The text with its attributes in place, and names for numbered globals, which would shift."""
    text = piece.version.head + "".join(piece.text.partition("\n")[1:]) + "\n"
    return _STRING_OR_NUMBERED_GLOBAL.sub(lambda m: f"@unnamed.{m[1]}" if m[1] else m[0], text)


def _module(text: str) -> Module:
    return Document(text).modules[0]


def _statements(module: Module) -> Iterator[Statement]:
    for chunk in module.chunks:
        yield from statements_in(module, chunk)


def _without_metadata(text: str) -> str:
    """Drops metadata and attribute groups, which each dump numbers afresh, and comdats."""
    module = _module(text)
    pieces = []
    for chunk in module.chunks:
        at = 0
        spans = [span for each in statements_in(module, chunk) for span in _dispensable(each)]
        for span in sorted(spans, key=lambda span: span.start):
            pieces.append(chunk.text[at : max(span.start, at)].rstrip(" "))
            at = max(span.end, at)
        pieces.append(chunk.text[at:])
    return "".join(pieces)


def _dispensable(statement: Statement) -> Iterator[Span]:
    node, form = statement.node, statement.form
    only_annotates = (
        isinstance(node, ast.Call)
        and node.signature.result is VOID
        and any(ref.start < node.argument_list.end for ref in form.all(ast.MetadataRef))
    )
    if only_annotates or isinstance(node, ast.DebugRecord):
        whole = statement.span()
        yield Span(statement, whole.chunk.line_start(whole.start), whole.end + 1)
        return
    comdats = [item for item in form.all(ast.Property) if item.keyword.text == "comdat"]
    yield from map(statement.span, [*form.all(ast.Attachment), *form.all(ast.GroupRef), *comdats])


def _source(log: Log, index: int, name: str) -> Piece | None:
    """The latest earlier dump of a name, or else the nearest other one of the same run."""
    run = log.steps[index].run
    for steps in (reversed(log.steps[:index]), log.steps[index:]):
        for step in steps:
            if step.run is run and name in step.dump.pieces:
                return step.dump.pieces[name]
    return None


def _declarations(log: Log, index: int, text: str) -> Iterator[str]:
    module = _module(text)
    uses: dict[str, list[tuple[Statement, ast.GlobalRef]]] = {}
    for user in _statements(module):
        for use in user.form.all(ast.GlobalRef):
            if not module.lookup(user[use]):
                uses.setdefault(user[use], []).append((user, use))
    for places in uses.values():
        calls = (p for p in places if isinstance(p[0].node, ast.Call) and p[0].node.callee is p[1])
        user, use = next(calls, places[0])
        piece = _source(log, index, user.text(use))
        # With typed pointers LLVM compares the types, and another dump's may be out of date.
        known = piece and _declared(piece, use if module.typed_pointers else None, user)
        if line := known or declaration_as_used(module, user, use):
            yield line


def _declared(piece: Piece, use: ast.GlobalRef | None, user: Statement) -> str | None:
    version = piece.version
    module = _module(version.head + "\n}\n" * version.is_definition)
    entity = next(module.entities(ast.Global), None)
    if entity is None:
        return None
    node = entity.node
    if use:
        wanted = use.type.parts if use.type else ()
        if isinstance(user.node, ast.Call) and user.node.callee is use:
            wanted = (user.node.signature,)
        if node.value_type not in wanted:
            return None
    space = f" {entity.text(node.space)}" if node.space else ""
    if isinstance(node, ast.FunctionHeader):
        first = node.convention or next(iter(node.result_attributes), node.result)
        signature = entity.span(first).to(entity.span(node.parameter_list)).text
        return f"declare {signature}{space} {version.attributes}".rstrip()
    if isinstance(node.value_type, FunctionType):
        return None
    local = " thread_local" if node.has("thread_local") else ""
    kind = "constant" if node.keyword.text == "constant" else "global"
    return f"{version.name} = external{local}{space} {kind} {node.value_type}"


def _types(log: Log, index: int, text: str) -> tuple[str, list[str]]:
    """The definitions of the types that a text needs, and the names that nothing defines."""
    definitions, missing, seen = "", [], set()
    while text:
        used = dict.fromkeys(
            statement.text(use)
            for statement in _statements(_module(text))
            for use in statement.form.symbol_uses
            if isinstance(use, ast.TypeName | ast.MetadataRef)
        )
        text = ""
        for name in [name for name in used if name not in seen]:
            seen.add(name)
            piece = None if name[1:].isdigit() else _source(log, index, name)
            text += f"{piece.text}\n" if piece else ""
            missing += [] if piece else [name]
        definitions = text + definitions
    return definitions, missing
