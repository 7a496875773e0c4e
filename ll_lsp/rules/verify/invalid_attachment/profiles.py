"""Profile data: `!prof`, `!memprof` and `!callsite`."""

from ll_lsp.checking import Related
from ll_lsp.checking.metadata import Fault, Faults
from ll_lsp.llvm import ALL, features
from ll_lsp.model.metadata.nodes import STRING, Metadata
from ll_lsp.syntax import Statement, ast

_ENTRY_COUNTS = ("function_entry_count", "synthetic_function_entry_count")
_CALL_TARGET, _OPERATION_SIZE, _VIRTUAL_TABLE = _VALUE_KINDS = range(3)


def function_profile(node: Metadata) -> Faults:
    operands = node.operands
    if _is_unknown(node):
        yield from _unknown(node)
    elif len(operands) < 2 or operands[0].string not in _ENTRY_COUNTS:
        yield Fault(node.home, 'this node must hold `!"function_entry_count"` and a count')
    elif operands[1].value is None:
        yield Fault(operands[1].span, "an entry count must be an integer")


def _is_unknown(node: Metadata) -> bool:
    is_read = node.module.release in features.UNKNOWN_PROFILE
    return is_read and any(name.string == "unknown" for name in node.operands[:1])


def _unknown(node: Metadata) -> Faults:
    operands = node.operands
    if len(operands) != 2 or not operands[1].string:
        message = '`!"unknown"` must be followed by just the name of the pass that lost the profile'
        yield Fault(node.home, message, features.UNKNOWN_PROFILE_PASS)
    if len(operands) != 1:
        yield Fault(node.home, '`!"unknown"` must stand alone', ALL - features.UNKNOWN_PROFILE_PASS)


def instruction_profile(node: Metadata) -> Faults:
    operands = node.operands
    if _is_unknown(node):
        yield from _unknown(node)
    elif len(operands) < 2 or operands[0].kind != STRING:
        yield Fault(node.home, 'this node must hold a name such as `!"branch_weights"`, then data')
    elif operands[0].string == "branch_weights":
        for weight in _weights(node):
            if weight.integer is None:
                yield Fault(weight.span, "a branch weight must be an integer")
    elif operands[0].string != "VP":
        message = 'this must be `!"branch_weights"` or `!"VP"`'
        yield Fault(operands[0].span, message, features.VP_CHECK)
    elif len(operands) < 5 or len(operands) % 2 == 0:
        message = "a value profile must hold a kind, a total, and pairs of a value and its count"
        yield Fault(node.home, message, features.VP_CHECK)
    elif operands[1].integer not in _VALUE_KINDS:
        message = "the kind of a value profile must be 0, 1 or 2"
        yield Fault(operands[1].span, message, features.VP_CHECK)


def _weights(node: Metadata) -> list[Metadata]:
    data = node.operands[1:]
    has_origin = node.module.release in features.WEIGHT_ORIGIN and len(data) > 1
    return data[1:] if has_origin and data[0].kind == STRING else data


def of_instruction(node: Metadata, owner: Statement) -> Faults:
    instruction, operands = owner.node, node.operands
    assert isinstance(instruction, ast.Instruction)
    name = operands[0].string if operands else None
    opcode = instruction.opcode
    if name == "VP":
        is_for_calls = operands[1].integer in (_CALL_TARGET, _OPERATION_SIZE)
        if is_for_calls and not isinstance(instruction, ast.Call):
            message = "this kind of value profile can only be on a call"
            yield Fault(node.span, message, features.VP_CHECK)
        return
    if name != "branch_weights" and not _is_unknown(node):
        return
    counts = _weight_counts(instruction)
    if not counts:
        yield Fault(node.span, f"`{opcode}` does not branch, so it cannot have branch weights")
    elif name == "branch_weights" and (given := len(_weights(node))) not in counts:
        wanted = " or ".join(map(str, counts))
        message = f"this `{opcode}` takes {wanted} branch weight{'s' * (counts != (1,))}"
        related = Related(node.home, "the weights are here")
        yield Fault(node.span, f"{message}, not {given}", related=(related,))


def _weight_counts(instruction: ast.Instruction) -> tuple[int, ...]:
    match instruction.opcode:
        case "br" | "switch" | "indirectbr" | "callbr":
            return (len(instruction.targets),)
        case "select":
            return (2,)
        case "call":
            return (1,)
        case "invoke":
            return (1, 2)
    return ()


def call_stack(node: Metadata) -> Faults:
    if not node.operands:
        yield Fault(node.home, "a call stack must be a tuple of at least one integer")
    for frame in node.operands:
        if frame.integer is None:
            yield Fault(frame.span, "a call stack holds only integers")


def memory_profile(node: Metadata) -> Faults:
    if not node.operands:
        yield Fault(node.home, "this node cannot be empty")
    for block in node.operands:
        parts = block.operands
        if len(parts) < 2:
            yield Fault(block.span, "this must be a tuple of a call stack and a string")
        yield from call_stack(parts[0])
        if parts[1].kind != STRING:
            message = "the call stack must be followed by a string"
            yield Fault(parts[1].span, message, features.MEMPROF_CONTEXTS)
        yield from _context_sizes(parts[2:])
        for part in parts[1:]:
            if part.kind != STRING:
                is_total = part is parts[-1] and part.integer is not None
                allowing = features.MEMPROF_TOTAL if is_total else features.MEMPROF_CONTEXTS
                releases = (ALL if is_total else features.MEMPROF) - allowing
                yield Fault(part.span, "only strings can follow the call stack", releases)


def _context_sizes(parts: list[Metadata]) -> Faults:
    tags_end = next((i for i, part in enumerate(parts) if part.kind != STRING), len(parts))
    for index, part in enumerate(parts):
        if len(part.operands) != 2 or any(each.integer is None for each in part.operands):
            releases = features.MEMPROF_ONE_TAG if index < tags_end else features.MEMPROF_CONTEXTS
            yield Fault(part.span, "this must be a tuple of two integers", releases)
