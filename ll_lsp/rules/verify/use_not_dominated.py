"""Uses that can be reached without passing their definition.

Mirrors `Verifier::verifyDominatesUse`.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp.analysis.reachability import outermost
from ll_lsp.analysis.undefined import has_doubtful_uses
from ll_lsp.checking import Finding, Findings, Fix, Related, Rule, Severity, function_check
from ll_lsp.edit import Edit, edits, phis, values
from ll_lsp.edit.naming import moved
from ll_lsp.llvm.types import LABEL, TOKEN
from ll_lsp.model import Block, Function, Instruction, availability
from ll_lsp.syntax import Form, ast, per_form

_EXAMPLE = """
    define i32 @f(i1 %c, i32 %x) {{
    entry:
      br i1 %c, label %then, label %join
    then:
      %y = add i32 %x, 1
      br label %join
    join:
      {}
    }}
"""

USE_NOT_DOMINATED = Rule(
    "use-not-dominated",
    Severity.ERROR,
    "Reports a use that control can reach without passing the value's definition.",
    why="On that path the value does not exist. LLVM's verifier rejects the module, but gives "
    "neither a line number nor the path.",
    bad=_EXAMPLE.format("ret i32 %y"),
    good=_EXAMPLE.format("%r = phi i32 [ %y, %then ], [ %x, %entry ]\n      ret i32 %r"),
    fix="Hoists a definition that cannot trap and touches no memory, or inserts phis that give "
    "`poison` on the other paths. Unsafe: it guesses what those paths should give.",
)

_MAX_PATHS = 20
"""Finding a path takes a search of the function, so only its first findings name one."""
_TRAPPING = ("udiv", "sdiv", "urem", "srem", "phi")


class _Fault(NamedTuple):
    user: Instruction
    ref: ast.LocalRef
    definition: Instruction
    source: Block | None
    """For a phi, the block that the value should come from."""

    @property
    def block(self) -> Block:
        return self.source or self.user.block


@per_form
def _operands(form: Form) -> dict[ast.LocalRef, ast.Value | None]:
    """The uses that dominance applies to, each with its block if it is in a phi."""
    node = form.node
    if isinstance(node, ast.Phi):
        return {e.value: e.block for e in node.entries if isinstance(e.value, ast.LocalRef)}
    if not isinstance(node, ast.Instruction):
        return {}
    as_metadata = {wrapper.value for wrapper in form.all(ast.ValueMetadata)}
    return dict.fromkeys(r for r in form.local_uses if r.type is not LABEL and r not in as_metadata)


@function_check(USE_NOT_DOMINATED, when=has_doubtful_uses)
def dominance(function: Function) -> Findings:
    if function.edges_known:
        for count, fault in enumerate(_faults(function)):
            yield _report(fault, with_path=count < _MAX_PATHS)


def _faults(function: Function) -> Iterator[_Fault]:
    ambiguous = {local.name for local in function.redefinitions}
    for user, ref in function.doubtful_uses:
        definition, operands = function.locals.get(user.slots[ref.slot]), _operands(user.form)
        if not isinstance(definition, Instruction) or ref not in operands:
            continue
        source = None
        if incoming := operands[ref]:
            source = function.block(user, incoming)
            if source is None or source not in user.block.predecessors:
                continue
            if availability.reaches_edge(definition, source, user.block):
                continue
        elif availability.reaches(definition, user):
            continue
        if definition.name not in ambiguous:
            yield _Fault(user, ref, definition, source)


def _report(fault: _Fault, with_path: bool) -> Finding:
    user, ref, definition, source = fault
    name, home = f"`{definition.name}`", definition.block
    if definition is user and not source:
        message = f"{name} is used in its own definition, which only a phi may do"
    elif home is user.block and not source:
        message = f"{name} is used before its definition"
    else:
        where = f"at the end of `{source.name}`" if source else "here"
        message = f"{name} may not exist {where}"
        path = user.block.function.dominators.path(fault.block, avoiding=home) if with_path else []
        if path and home is not fault.block:
            message += f": the path {_spell(path)} skips its definition in `{home.name}`"
        elif availability.normal_destination(definition):
            message += ": an `invoke` gives its result only on the edge to its normal destination"
        else:
            message += f": a path skips its definition in `{home.name}`"
    related = [Related(definition.name_span, f"{name} is defined here")]
    place = user.span(ref)
    return USE_NOT_DOMINATED.at(place, message, related=related, fixes=lambda: _fixes(fault))


def _spell(path: list[Block]) -> str:
    shown = [f"`{block.name}`" for block in path]
    return " -> ".join(shown if len(shown) <= 8 else [*shown[:4], "...", *shown[-3:]])


def _fixes(fault: _Fault) -> Iterator[Fix]:
    user, ref, definition, _ = fault
    if definition is not user:
        yield from _hoist(fault)
    type_ = definition.type
    filler = edits.filler(user.module, type_) if type_ and type_ is not TOKEN else None
    title = f"Insert a phi, with `{filler}` on the other paths"
    if filler and phis.comes_round(definition, fault.block):
        yield Fix(title, edits.later(partial(_through_phis, fault, filler)))
    elif filler and (changes := _through_phis(fault, filler)):
        yield Fix(title, changes)
    for value in values.in_scope(user, ref, ref.type)[:1] if ref.type else ():
        yield Fix(f"Use `{value.name}` instead", [Edit(user.span(ref), value.name or "")])


def _through_phis(fault: _Fault, filler: str) -> list[Edit]:
    carried = phis.carry(fault.definition, fault.block, filler)
    return [*carried[1], Edit(fault.user.span(fault.ref), carried[0])] if carried else []


def _hoist(fault: _Fault) -> Iterator[Fix]:
    definition, function = fault.definition, fault.block.function
    node = definition.node
    if not isinstance(node, ast.Instruction) or node.opcode in _TRAPPING:
        return
    place = _hoisting_place(fault)
    if place is None or not (values.is_pure(node) or isinstance(node, ast.Alloca)):
        return
    for ref in definition.form.local_uses:
        operand = function.definition(definition, ref)
        if isinstance(operand, Instruction) and not availability.reaches(operand, place):
            return
    where = "above this use" if place is fault.user else f"into `{place.block.name}`"
    yield Fix(f"Move the definition {where}", moved(definition, place, "hoisted"))


def _hoisting_place(fault: _Fault) -> Instruction | None:
    """The last instruction that comes before both the definition and the use."""
    tree, home = fault.block.function.dominators, fault.definition.block
    block: Block | None = fault.block
    if not tree.dominates(fault.block, home):
        block = tree.parent(outermost(home, fault.block))
    if block is None or not tree.is_reachable(home):
        return None
    place = fault.user if block is fault.user.block and not fault.source else block.terminator
    is_pad = place and isinstance(place.node, ast.LandingPad | ast.FuncletPad | ast.CatchSwitch)
    return None if is_pad else place
