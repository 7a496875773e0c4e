"""Small notes within lines, for what the text leaves out."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from ll_lsp.analysis.gep_steps import steps_of
from ll_lsp.ide.demangling import MAX_SPELLING, demangled
from ll_lsp.ide.markup import clipped
from ll_lsp.ide.short_names import short_names_in
from ll_lsp.llvm import types
from ll_lsp.model import Document, Function, Instruction, Module, functions_in
from ll_lsp.syntax import Chunk, Range, Span, Statement, ast, names, slots
from ll_lsp.workspace.settings import HintKind

_MAX_LABEL = 40
_RESULT_NOT_WRITTEN = (
    *(ast.Compare, ast.Alloca, ast.GetElementPtr, ast.ExtractValue, ast.ExtractElement),
    *(ast.ShuffleVector, ast.CmpXchg, ast.FuncletPad, ast.CatchSwitch),
)


class Hint(NamedTuple):
    kind: HintKind
    place: Span
    """An empty span, where the label goes."""
    label: str
    """With a space at each end that needs one."""
    tooltip: str = ""


def hints(document: Document, where: Range, hidden: Container[str] = ()) -> Iterator[Hint]:
    """The hints of the statements that touch a range."""
    buffer = document.buffer
    (first, start), (last, end) = buffer.locate(where.start), buffer.locate(where.end)
    for chunk in buffer.chunks[buffer.chunks.index(first) : buffer.chunks.index(last) + 1]:
        module = document.module_of(chunk)
        low, high = start if chunk is first else 0, end if chunk is last else len(chunk.text)
        for function in functions_in(module, chunk) if module else ():
            found = _in_function(function, low, high)
            yield from (hint for hint in found if hint.kind not in hidden)
        if module and HintKind.SHORT_NAME not in hidden:
            yield from _short_names(module, chunk, low, high)


def _short_names(module: Module, chunk: Chunk, low: int, high: int) -> Iterator[Hint]:
    """Found in the text, since a global can be named anywhere, even in a broken statement."""
    text = module.text_of(chunk)
    end = text.find("\n", high)
    for slot in slots.SLOT.finditer(
        text, text.rfind("\n", 0, low) + 1, end if end >= 0 else len(text)
    ):
        if slot[0][0] == "@" and (readable := demangled(name := names.canonical(slot[0]))):
            label = f" {short_names_in(module)[name]}"
            place = Span(chunk, slot.end(), slot.end())
            yield Hint(HintKind.SHORT_NAME, place, label, clipped(readable, MAX_SPELLING))


def _in_function(function: Function, low: int, high: int) -> Iterator[Hint]:
    def is_shown(statement: Statement) -> bool:
        node = statement.node
        return statement.offset(node.end) >= low and statement.offset(node.start) <= high

    # After a broken statement, which may or may not take a number, they would be guesses.
    counted = function.node is not None
    for argument in function.arguments if is_shown(function.header) else ():
        if argument.name_node is None:
            yield Hint(HintKind.IMPLICIT_NUMBER, argument.name_span.after, f" {argument.name}")
    block = None
    for statement in function.statements:
        opens, block = statement.block is not block, statement.block
        shown = is_shown(statement)
        if shown and counted and opens and block.label is None:
            yield Hint(HintKind.IMPLICIT_NUMBER, statement.span().before, f"{block.name[1:]}: ")
        counted &= not isinstance(statement.node, ast.Broken)
        if shown and counted and statement.name and statement.name_node is None:
            yield Hint(HintKind.IMPLICIT_NUMBER, statement.span().before, f"{statement.name} = ")
        if shown:
            yield from _result_type(statement)
            yield from _parameter_names(statement)
            yield from _byte_offsets(statement)


def _result_type(statement: Instruction) -> Iterator[Hint]:
    node, type_ = statement.node, statement.type
    if not isinstance(node, _RESULT_NOT_WRITTEN) or not node.result or type_ is None:
        return
    if isinstance(node, ast.GetElementPtr) and type_ is node.pointer.type:
        return
    if isinstance(node, ast.Alloca) and type_ is types.PTR:
        return
    yield Hint(HintKind.RESULT_TYPE, statement.name_span.after, clipped(f": {type_}", _MAX_LABEL))


def _parameter_names(statement: Instruction) -> Iterator[Hint]:
    node, callee = statement.node, statement.callee
    if not isinstance(node, ast.Call) or callee is None:
        return
    for argument, parameter in zip(node.arguments, callee.header.node.parameters, strict=False):
        name = callee.header[parameter.name] if parameter.name else "%0"
        passed = statement[argument.value] if isinstance(argument.value, ast.LocalRef) else None
        if not names.is_numbered(name) and name != passed:
            label = f"{clipped(name[1:], _MAX_LABEL)}: "
            yield Hint(HintKind.PARAMETER_NAME, statement.span(argument).before, label)


def _byte_offsets(statement: Instruction) -> Iterator[Hint]:
    for node in statement.form.all(ast.GetElementPtr):
        steps = steps_of(statement.module, node)
        if steps is None or not node.indices or node.source.type is types.I8:
            continue
        terms = [f"+{step.stride}*{statement.text(step.operand)}" for step in steps.variable]
        if steps.constant or not terms:
            terms.insert(0, f"{steps.constant:+}")
        label = f" {clipped(''.join(terms), _MAX_LABEL)} bytes"
        yield Hint(HintKind.BYTE_OFFSET, statement.span(node.indices[-1]).after, label)
