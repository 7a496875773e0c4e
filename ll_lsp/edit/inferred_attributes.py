"""Adds to a definition the attributes that its summary proves."""

from collections.abc import Callable, Iterator
from functools import partial

from ll_lsp.analysis import contracts
from ll_lsp.analysis.effects.summary import ADDRESS, NULLNESS, PROVENANCE, RETURNED, Summary, union
from ll_lsp.edit.attributes import memory_text, rewritten
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features, types
from ll_lsp.llvm.memory_effects import ANYTHING, OLDER_ATTRIBUTES, WRITE, MemoryEffects
from ll_lsp.model import Header, Module, attributes
from ll_lsp.syntax import Span, ast

Addition = Callable[[], list[Edit]]
"""The edits that add one attribute."""


def additions(module: Module, header: Header, summary: Summary) -> list[Addition]:
    """What says more than the header does, in words that the module's release surely reads."""
    if not attributes.function_attributes(module, header).complete:
        return []
    found, contract = list[Addition](), contracts.as_written(module, header)
    if memory := _memory(module, contract, summary):
        found.append(partial(_with_memory, module, header, memory))
    if not summary.unwinds and "nounwind" not in contract.properties:
        found.append(_after(_before_attributes(header), "nounwind"))
    return [*found, *_captures(module, header, contract, summary)]


def _after(span: Span, text: str) -> Addition:
    return lambda: [Edit(span.after, f" {text}")]


def _before_attributes(header: Header) -> Span:
    node = header.node
    parts = [node.parameter_list, *node.modifiers, *([node.space] if node.space else [])]
    return header.span(max(parts, key=lambda part: part.end))


def _memory(module: Module, contract: contracts.Contract, summary: Summary) -> str | None:
    """As for LLVM, an unknown pointer may be an argument, and any variable may be `errno`."""
    beyond, other = summary.beyond, summary.beyond.other | summary.global_mode
    is_writable = any("writable" in each for each in contract.parameters)
    argument = union(summary.modes) | beyond.other | (WRITE if is_writable else 0)
    inaccessible = beyond.inaccessible | summary.hidden_by(contract.memory)
    if inaccessible & ~other and _may_have_target_memory(module):
        other |= inaccessible
    memory = MemoryEffects(argument, inaccessible, beyond.errno | other, other).meet(
        contract.memory
    )
    if module.is_surely_for(features.MEMORY_ATTRIBUTE):
        modes = dict(zip(("argmem", "inaccessiblemem", "errnomem"), memory, strict=False))
        text = memory_text(memory.other, modes)
    else:
        words: list[str] = []
        wanted, memory = memory, ANYTHING
        for word, allowed in OLDER_ATTRIBUTES.items():  # The narrower of two comes first.
            if wanted.meet(allowed) == wanted and memory.meet(allowed) != memory:
                words.append(word)
                memory = memory.meet(allowed)
        text = " ".join(words)
    return text if memory != contract.memory and memory.meet(contract.memory) == memory else None


def _may_have_target_memory(module: Module) -> bool:
    """A summary counts `target_mem0` as inaccessible, but in `memory(…)` it has the default."""
    is_aarch64 = module.triple.startswith(("aarch64", "arm64"))
    return is_aarch64 or any("target_mem" in chunk.text for chunk in module.all_chunks())


def _with_memory(module: Module, header: Header, text: str) -> list[Edit]:
    old = [
        located
        for located in attributes.resolved(module, header, header.node.attributes)
        if isinstance(located.node, ast.Attribute)
        and located.node.name in ("memory", *OLDER_ATTRIBUTES)
    ]
    if not old:
        return _after(_before_attributes(header), text)()
    return rewritten(module, header, {**dict.fromkeys(old, ""), old[0]: text})


def _captures(
    module: Module, header: Header, contract: contracts.Contract, summary: Summary
) -> Iterator[Addition]:
    is_new = module.is_surely_for(features.CAPTURES_ATTRIBUTE)
    for parameter, names, captured in zip(
        header.node.parameters, contract.parameters, summary.captures, strict=True
    ):
        is_pointer = isinstance(parameter.type_ref.type, types.PointerType)
        if not is_pointer or captured & PROVENANCE or names & {"nocapture", "captures"}:
            continue
        parts = ["address"] if captured & ADDRESS else ["address_is_null"] * (captured & NULLNESS)
        parts += ["ret: address, provenance"] if captured & RETURNED else []
        text = f"captures({', '.join(parts) or 'none'})" if is_new else "nocapture"
        if is_new or not captured:
            yield _after(header.span(parameter.type_ref), text)
