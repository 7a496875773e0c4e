"""Uses that give a name another type than its definition does.

Mirrors `LLParser::checkValidVariableType`.
"""

from collections.abc import Iterator

from ll_lsp.analysis.undefined import has_doubtful_uses, redefined_names
from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, function_check, statement_check
from ll_lsp.checking.fixes.operands import operand_fixes
from ll_lsp.edit import Edit, casts, values
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.types import LABEL, VOID, Type
from ll_lsp.model import Block, Function, Instruction, Local, Module
from ll_lsp.model.bindings import means_displaced_entry
from ll_lsp.model.intrinsic_calls import names_a_global
from ll_lsp.model.type_facts import is_sound
from ll_lsp.model.value_types import callee_type, global_type
from ll_lsp.syntax import Span, Statement, ast

TYPE_MISMATCH = Rule(
    "type-mismatch",
    Severity.ERROR,
    "Reports a use whose type is not the one that its definition gives.",
    why="LLVM converts nothing by itself, and refuses to read the module. A global's name stands "
    "for its address, so its type is a pointer.",
    bad="define i64 @f(i32 %x) {\n  ret i64 %x\n}",
    good="define i64 @f(i32 %x) {\n  %x.zext = zext i32 %x to i64\n  ret i64 %x.zext\n}",
    fix="Inserts a cast, or uses another value of the right type. Unsafe: the written type may be "
    "the mistake.",
)


_Ref = ast.LocalRef | ast.GlobalRef


@function_check(TYPE_MISMATCH, when=has_doubtful_uses)
def local_types(function: Function) -> Findings:
    find = function.locals.get
    for user, ref in function.doubtful_uses:
        definition = find(user.slots[ref.slot])
        if definition is not None and definition.type is not ref.type:
            yield from _local(user, ref, definition)


def _local(user: Instruction, ref: ast.LocalRef, definition: Local) -> Findings:
    module, wanted = user.module, ref.type
    if wanted is None and isinstance(user.node, ast.Call):
        wanted = callee_type(module, user.node)
        if definition.type is wanted.erased:
            return  # Beside typed pointers, LLVM 13 can call a `ptr`.
    actual = definition.type
    if actual is wanted or actual is VOID:
        return
    if definition.name in redefined_names(user.function):
        return
    if isinstance(definition, Block) and not definition.label and user.block.function.damaged:
        return
    yield from _compare(module, user, ref, wanted, actual, definition.name_span)


@statement_check(TYPE_MISMATCH, on=ast.GlobalRef, when=lambda ref: ref.type is not None)
def global_types(module: Module, user: Statement, ref: ast.GlobalRef) -> Findings:
    actual = global_type(module, user[ref])
    if actual is not ref.type:
        yield from _global(module, user, ref, ref.type, actual)


@statement_check(TYPE_MISMATCH, on=ast.Call, when=names_a_global)
def callee_types(module: Module, user: Instruction[ast.Call], call: ast.Call) -> Findings:
    assert isinstance(call.callee, ast.GlobalRef)
    if (header := user.called_function) and not (call.space or header.node.space):
        return
    actual, wanted = global_type(module, user[call.callee]), callee_type(module, call)
    if actual is wanted or actual is None:
        return
    callee = user.callee
    if callee and actual.space == wanted.space and actual.pointee is callee.header.node.signature:
        return  # The rules for calls say what differs.
    yield from _global(module, user, call.callee, wanted, actual)


def _global(
    module: Module, user: Statement, ref: ast.GlobalRef, wanted: Type | None, actual: Type | None
) -> Findings:
    definitions = module.find_all(user[ref], ast.Global)
    if len(definitions) == 1:
        place = definitions[0].span(definitions[0].node.name)
        yield from _compare(module, user, ref, wanted, actual, place)


def _compare(
    module: Module, user: Statement, ref: _Ref, wanted: Type | None, actual: Type | None, home: Span
) -> Findings:
    if not (wanted and actual and is_sound(module, wanted) and is_sound(module, actual)):
        return
    name = user[ref]
    has = f"`{name}` is a block" if actual is LABEL else f"`{name}` has the type `{actual}`"
    used = "a block" if wanted is LABEL else f"`{wanted}`"
    message = f"{has}, but it is used here as {used}"
    if isinstance(user, Instruction) and isinstance(ref, ast.LocalRef):
        entry = user.function.blocks[0].name
        message += f": the entry block is `{entry}` now" if means_displaced_entry(user, ref) else ""
    yield TYPE_MISMATCH.at(
        user.span(ref),
        message,
        releases=features.TYPED_POINTERS if wanted.erased is actual.erased else ALL,
        related=[Related(home, has)],
        fixes=lambda: _fixes(user, ref, wanted, actual),
    )


def _fixes(user: Statement, ref: ast.Value, wanted: Type, actual: Type) -> Iterator[Fix]:
    if not isinstance(user, Instruction):
        return
    if LABEL in (wanted, actual):
        yield from operand_fixes(user, ref)
        return
    wrappers = (*user.form.all(ast.ConstantExpression), *user.form.all(ast.Aggregate))
    if any(outer.start <= ref.start < outer.end for outer in wrappers):
        return
    place = user.span(ref)
    if ref.type_ref and any(wrapper.value is ref for wrapper in user.form.all(ast.ValueMetadata)):
        yield Fix(f"Write its type as `{actual}`", [Edit(user.span(ref.type_ref), str(actual))])
        return
    for opcode, name, cast in casts.converted_operands(user, ref, actual, wanted):
        yield Fix(f"Convert it to `{wanted}` with `{opcode}`", [cast, Edit(place, name)])
    for value in values.in_scope(user, ref, wanted)[:1]:
        yield Fix(f"Use `{value.name}` instead", [Edit(place, value.name or "")])
