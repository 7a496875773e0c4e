"""What an instruction or a function touches, whether it can move, and when an alloca is alive."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis import contracts, summaries
from ll_lsp.analysis.accesses import ACCESSING
from ll_lsp.analysis.effects.inference import EDITOR_BUDGET, Inference
from ll_lsp.analysis.hoisting import Hoisting, can_hoist, is_invariant
from ll_lsp.analysis.lifetimes import live_ranges, markers
from ll_lsp.analysis.moves import Blocker, Obstacle
from ll_lsp.analysis.pointers import Base, address_of, name_of, node_of, objects_of
from ll_lsp.analysis.sinking import Verdict, can_sink
from ll_lsp.analysis.values import origin_of
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.markup import (
    Block,
    Code,
    Inline,
    Line,
    Link,
    first_few,
    joined,
    paragraph,
    prose,
)
from ll_lsp.ide.short_names import short_names_in
from ll_lsp.llvm import features
from ll_lsp.llvm.memory_effects import ANYTHING, READ, WRITE, MemoryEffects
from ll_lsp.model import Argument, Function, Instruction, Module, as_call, function_of
from ll_lsp.syntax import ast

_MAX_ITEMS = 6
_MAX_NAME_LENGTH = 60
_MAX_SUMMARISED_TEXT = 200_000
_OBSTACLES = {
    Obstacle.NO_TARGET: "no one later block comes before all of its uses",
    Obstacle.BROKEN: "the function is incomplete, or has errors that hide its uses or its edges",
    Obstacle.PINNED: "an instruction of this kind belongs to its block",
    Obstacle.WRITES: "it may write memory",
    Obstacle.VOLATILE: "it is `volatile`",
    Obstacle.ATOMIC: "it is an ordered atomic access",
    Obstacle.CONVERGENT: "it is `convergent`, so the same threads must run it together",
    Obstacle.UNWINDS: "it may unwind: it lacks `nounwind`",
    Obstacle.WILLRETURN: "it may never return: it lacks `willreturn`",
    Obstacle.LOOP: "a loop would run it again",
    Obstacle.FUNCLET: "it would cross into or out of a funclet",
    Obstacle.SUSPENDS: "the coroutine may resume on another thread",
    Obstacle.NO_LOOP: "it is in no loop that has one header",
    Obstacle.OPERAND: "an operand is computed in the loop",
    Obstacle.CONDITIONAL: "it is not safe to speculate, and the loop may not get as far as it",
    Obstacle.NO_PREHEADER: "no preheader can be put on an edge into the loop",
}


class Touched(NamedTuple):
    """Pointers by their names, and memory that has no name in words."""

    reads: list[Inline]
    writes: list[Inline]


def touched(instruction: Instruction, inference: Inference, as_written: bool = False) -> Touched:
    """`as_written` is for scripts: mangled names stay mangled."""
    module = None if as_written else instruction.module
    found = inference.footprint(instruction)
    lists: list[list[Inline]] = []
    for mode in (READ, WRITE):
        places: list[Inline] = []
        for access in found.accesses:
            if access.mode & mode:
                bases = objects_of(address_of(instruction, access.pointer).base)
                places += [
                    _code(name_of(b) or instruction.text(access.pointer), module) for b in bases
                ]
        places += [_code(name, module) for name, own in found.globals if own & mode]
        lists.append([*dict.fromkeys(places), *_unnamed(found.beyond, mode)])
    return Touched(*lists)


def basis(instruction: Instruction, inference: Inference) -> str | None:
    """For a call, whether what it touches is `declared` by attributes or `inferred` from a body."""
    call = as_call(instruction)
    if call is None:
        return None
    return "inferred" if inference.is_inferred(call) else "declared"


def describe_instruction(instruction: Instruction, inference: Inference) -> Line:
    known = basis(instruction, inference)
    line = describe(touched(instruction, inference), modal=known is not None)
    if known is None or instruction.callee_name.startswith("@llvm."):
        return line
    cut = " `ll-lsp effects` reads further." if inference.is_cut_short else ""
    return (f"{known.capitalize()}: ", *line, *prose(cut))


def _unnamed(memory: MemoryEffects, mode: int) -> list[Inline]:
    kinds = [
        (memory.argument, "its arguments' memory"),
        (memory.other, "globals and any memory whose address has escaped"),
        (memory.errno & ~memory.other, "errno"),
        (memory.inaccessible, "state outside the module"),
    ]
    return [words for allowed, words in kinds if allowed & mode]


def _code(text: str, module: Module | None) -> Code:
    """A global has its short name in the module, if one is given."""
    if module and text[:1] == "@":
        return Code(short_names_in(module)[text])
    return Code.clipped(text, _MAX_NAME_LENGTH)


def describe(found: Touched, modal: bool) -> Line:
    """A sentence on what is touched. `modal` is for what is only allowed, not certain."""
    verbs = ("may read", "may write") if modal else ("reads", "writes")
    clauses = [(verb, places) for verb, places in zip(verbs, found, strict=True) if places]
    if found.reads and found.reads == found.writes:
        clauses = [("may read and write" if modal else "reads and writes", found.reads)]
    line: list[Inline] = []
    for verb, places in clauses:
        line += [f"; {verb} " if line else f"{verb.capitalize()} ", *first_few(places, _MAX_ITEMS)]
    return (*line, ".") if line else ("Touches no memory.",)


def reason(blocker: Blocker, as_written: bool = False) -> Line:
    if blocker.obstacle is not Obstacle.CLOBBERED:
        return prose(_OBSTACLES[blocker.obstacle])
    callee = blocker.at.callee_name
    module = None if as_written else blocker.at.module
    opcode = blocker.at.opcode or "statement"
    subject = ("the call to ", _code(callee, module)) if callee else ("the ", Code(opcode))
    return (*subject, " may write what it reads")


def release_note(verdict: Verdict) -> str | None:
    """What to add when `willreturn` alone decides."""
    first = min(features.SINKING_NEEDS_WILLRETURN)
    if [blocker.obstacle for blocker in verdict.blockers] == [Obstacle.WILLRETURN]:
        return f"Nothing else blocks it, and `opt` minds this only from LLVM {first}."
    if verdict.may_hang and not verdict.blockers:
        return f"From LLVM {first}, `opt` would also need `willreturn`."
    return None


def instruction_hover(cursor: Cursor) -> Iterator[Block]:
    instruction = _instruction_at(cursor)
    if instruction is None:
        return
    inference = Inference(EDITOR_BUDGET)
    if isinstance(instruction.node, ACCESSING):
        yield paragraph(*describe_instruction(instruction, inference))
    if isinstance(instruction.node, ast.Alloca):
        yield from _lifetime(instruction)
    elif not isinstance(instruction.node, ast.Phi):
        yield from _sinking(instruction, can_sink(instruction, inference))
        yield from _hoisting(instruction, inference)


def _instruction_at(cursor: Cursor) -> Instruction | None:
    """The one whose result the cursor names, or whose opcode or callee it is on."""
    instruction = cursor.instruction
    node = instruction.node if instruction else None
    if isinstance(node, ast.Call) and cursor.is_on(node.callee):
        return instruction
    if isinstance(node, ast.Instruction) and cursor.is_on(node.keyword):
        return instruction
    local = cursor.local
    return local if isinstance(local, Instruction) else None


def _sinking(instruction: Instruction, verdict: Verdict) -> Iterator[Block]:
    if verdict.target is None:
        return
    target = Link(verdict.target.name_span, Code(verdict.target.name))
    if items := _listed(instruction, verdict.blockers):
        yield paragraph("Cannot sink into ", target, ":", items=items)
    else:
        yield paragraph("Can sink into ", target, ".")
    if note := release_note(verdict):
        yield paragraph(*prose(note))


def _hoisting(instruction: Instruction, inference: Inference) -> Iterator[Block]:
    """Says nothing of what works on the loop's own values, or is there for what it writes."""
    found = can_hoist(instruction, inference)
    if found.loop is None or instruction.name is None:
        return
    invariant = is_invariant(instruction, found.loop, inference)
    if invariant or found.blockers[0].obstacle is not Obstacle.OPERAND:
        items = _listed(instruction, found.blockers)
        yield paragraph(*describe_hoisting(found, invariant), items=items)


def describe_hoisting(found: Hoisting, invariant: bool) -> Line:
    assert found.loop
    header, preheader = found.loop.header, found.loop.preheader
    loop = ("the loop at ", Link(header.name_span, Code(header.name)))
    if found.blockers:
        opening = "Invariant, but cannot be hoisted" if invariant else "Cannot be hoisted"
        return (f"{opening} out of ", *loop, ":")
    into = Link(preheader.name_span, Code(preheader.name)) if preheader else "a new preheader"
    return ("Invariant in ", *loop, ". Can be hoisted into ", into, ".")


def _listed(instruction: Instruction, blockers: list[Blocker]) -> list[Line]:
    return [
        (*reason(each), *(() if each.at is instruction else (", on ", Link(each.at.span()))))
        for each in blockers[:_MAX_ITEMS]
    ]


def _lifetime(alloca: Instruction) -> Iterator[Block]:
    if not alloca.function.edges_known or alloca not in markers(alloca.function):
        return
    items = []
    for start, ends in live_ranges(alloca)[:_MAX_ITEMS]:
        until = joined((Link(end.call.span()) for end in ends[:_MAX_ITEMS]), " or ")
        first = start.call if start else alloca
        items.append(("from ", Link(first.span()), " to ", *(until or ("the function's end",))))
    yield paragraph("Alive:", items=items)


def function_hover(cursor: Cursor) -> Iterator[Block]:
    module, header = cursor.module, cursor.entity(ast.FunctionHeader)
    if header is None:
        return
    if header.node.is_declaration and cursor.call:
        return  # The call's own line says it, with the arguments filled in.
    contract = contracts.declared(module, header[header.node.name])
    declared = Touched(_unnamed(contract.memory, READ), _unnamed(contract.memory, WRITE))
    promised = describe(declared, True)
    if contract.memory == ANYTHING:
        promised = ("Nothing about memory.",)
    items = [("Declares: ", *promised)]
    is_small = len(header.chunk.text) <= _MAX_SUMMARISED_TEXT
    if is_small and (function := function_of(module, header)):
        items.append(("Its body: ", *_body(function)))
    yield paragraph("Effects:", items=items)


def _body(function: Function) -> Iterator[Inline]:
    """Describes a body's own accesses, and those of its callees."""
    inference = Inference(EDITOR_BUDGET)
    pointers = inference.pointers(function)
    places: dict[int, dict[Inline, None]] = {READ: {}, WRITE: {}}
    for instruction in function.statements:
        if not isinstance(instruction.node, ACCESSING):
            continue
        found = inference.footprint(instruction)
        for mode, seen in places.items():
            for pointer in [access.pointer for access in found.accesses if access.mode & mode]:
                if pointers:
                    bases = list(pointers.of(instruction, pointer))
                else:
                    bases = objects_of(origin_of(instruction, pointer).base)
                seen |= dict.fromkeys(_visible(bases, function.module))
            seen |= dict.fromkeys(
                _code(name, function.module) for name, own in found.globals if own & mode
            )
            if found.beyond.anywhere & mode and isinstance(instruction.node, ast.Call):
                seen["whatever its callees may"] = None
    ordered = [sorted(seen, key=lambda place: isinstance(place, str)) for seen in places.values()]
    yield from describe(Touched(*ordered), False)
    if next(summaries.unwinding(function), None):
        yield " It can unwind."
    if not function.all(ast.Ret) and not function.damaged:
        yield " It never returns."


def _visible(bases: list[Base], module: Module) -> Iterator[Inline]:
    """These objects, but for the function's own stack, which no caller sees."""
    for each in bases:
        if isinstance(each, Argument) or isinstance(node_of(each), ast.Global):
            yield _code(name_of(each) or "", module)
        elif not isinstance(node_of(each), ast.Alloca):
            yield "memory through other pointers"
