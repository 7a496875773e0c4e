"""What may use the `!DIAssignID` of an instruction. Mirrors `Verifier::visitDIAssignIDMetadata`."""

import math
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.analysis.debug_info.records import readings
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import Findings, Related, module_check, statement_check
from ll_lsp.checking.metadata import Fault, discarding
from ll_lsp.llvm import features
from ll_lsp.model import Instruction, Module, derived, functions_in
from ll_lsp.model.bodies import chunks_mentioning
from ll_lsp.rules.lint.invalid_debug_info.rule import INVALID_DEBUG_INFO
from ll_lsp.syntax import Chunk, Span, ast, per_chunk

_ATTACHED = lazy.regex(r"!DIAssignID\s+!([0-9]{1,10})")
_LINKED = lazy.regex(r"\), (?:metadata )?!([0-9]{1,10}), (?:metadata )?ptr ")
"""The identifier in a `#dbg_assign` as LLVM prints it: after an expression, before an address."""


@module_check(INVALID_DEBUG_INFO)
def shared_identifiers(module: Module) -> Findings:
    if module.release not in features.ASSIGNMENT_TRACKING or not is_verified(module):
        return
    suspects = [_identifiers(module, chunk) for chunk in _overlapping(module)]
    owners: dict[str, dict[str, Span]] = {}
    for attached, _ in suspects:
        for name, function, span in attached:
            owners.setdefault(name, {}).setdefault(function, span)
    for _, linked in suspects:
        for name, function, span in linked:
            others = (at for owner, at in owners.get(name, {}).items() if owner != function)
            if other := next(others, None):
                message = f"`{name}` identifies an instruction of another function"
                fault = Fault(span, message, related=(Related(other, "it is attached here"),))
                yield discarding(INVALID_DEBUG_INFO, module, fault)


def _overlapping(module: Module) -> list[Chunk]:
    """The chunks that may share an identifier. LLVM numbers each function's after the last's."""
    chunks = module.chunks_having(_numbers)
    ranges = [(found, chunk) for chunk in chunks if (found := _numbers(chunk))]
    ranges.sort(key=lambda each: each[0])
    suspects: dict[Chunk, None] = {}
    reach, widest = -1.0, None
    for (low, high), chunk in ranges:
        if widest and low <= reach:
            suspects |= {widest: None, chunk: None}
        if high > reach:
            reach, widest = high, chunk
    return list(suspects)


@per_chunk
def _numbers(chunk: Chunk) -> tuple[float, float] | None:
    """The lowest and the highest number that its identifiers can have."""
    text = chunk.text
    if "ssign" not in text:  # One quick pass in place of three.
        return None
    records = text.count("#dbg_assign") + text.count("call void @llvm.dbg.assign")
    linked = _LINKED.findall(text) if records else []
    if len(linked) != records:
        return 0, math.inf
    numbers = list(map(int, linked + _ATTACHED.findall(text)))
    return (min(numbers), max(numbers)) if numbers else None


_Mention = tuple[str, str, Span]
"""An identifier, the function that has it, and the place."""


@derived
def _identifiers(module: Module, chunk: Chunk) -> tuple[list[_Mention], list[_Mention]]:
    """Those that are attached to instructions, and those that `#dbg_assign` records name."""
    attached: list[_Mention] = []
    linked: list[_Mention] = []
    for function in functions_in(module, chunk):
        for statement in function.statements:
            for found, use in _uses(statement):
                place = Span(*statement.span(use).locate())
                (attached if found else linked).append((statement[use], function.name, place))
    return attached, linked


def _uses(statement: Instruction) -> Iterator[tuple[bool, ast.MetadataRef]]:
    """Each identifier that a statement has, and whether it is attached."""
    node = statement.node
    for attachment in node.attachments if isinstance(node, ast.Instruction) else ():
        if attachment.kind.text == "!DIAssignID" and type(attachment.metadata) is ast.MetadataRef:
            yield True, attachment.metadata
    _, records = readings(statement.form) or (None, {})
    record = records.get(statement.callee_name)
    if record and isinstance(use := record.operands.get("assignment"), ast.MetadataRef):
        yield False, use


def _first_node(node: ast.Node) -> ast.MetadataRef | None:
    """A record's value or a call's first `metadata` argument, if that names a node."""
    if isinstance(node, ast.DebugRecord):
        operands = node.operands if node.kind.text not in ("#dbg_assign", "#dbg_label") else ()
    else:
        values = [each.value for each in node.arguments] if isinstance(node, ast.Call) else []
        operands = tuple(v.metadata for v in values if isinstance(v, ast.MetadataValue))
    return operands[0] if operands and isinstance(operands[0], ast.MetadataRef) else None


@statement_check(INVALID_DEBUG_INFO, on=(ast.Call, ast.DebugRecord), when=_first_node)
def passed_identifier(module: Module, user: Instruction, owner: ast.Node) -> Findings:
    use = _first_node(owner)
    found = module.find(user[use], ast.MetadataDefinition) if use else None
    node = found.node.metadata if found else None
    if use is None or not isinstance(node, ast.SpecialisedNode) or node.kind.text != "!DIAssignID":
        return
    if user.callee_name == "@llvm.dbg.assign" or not is_verified(module):
        return
    attached = (_identifiers(module, chunk)[0] for chunk in chunks_mentioning(module, user[use]))
    if any(name == user[use] for each in attached for name, _, _ in each):
        fault = Fault(user.span(use), "only `#dbg_assign` can use an instruction's `!DIAssignID`")
        yield discarding(INVALID_DEBUG_INFO, module, fault)
