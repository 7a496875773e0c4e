"""What the rules that set a call against its callee have in common."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import Kind, Mismatch
from ll_lsp.analysis.mismatched_calls import mismatched_calls
from ll_lsp.checking.finding import Related
from ll_lsp.model import Callee, Function, Instruction
from ll_lsp.syntax import ast


class CallSite(NamedTuple):
    """A call with its callee, and the words for the callee's parts."""

    call: Instruction[ast.Call]
    callee: Callee

    @property
    def header(self) -> ast.FunctionHeader:
        return self.callee.header.node

    @property
    def name(self) -> str:
        return f"`{self.callee.name}`"

    def note(self, node: ast.Node | None, message: str) -> Related:
        """A note on the callee's header."""
        return Related(self.callee.header.span(node or self.header.name), message)

    def parameter(self, index: int) -> str:
        name = self.header.parameters[index].name
        written = self.callee.header[name] if name else "%0"
        return f"parameter {index + 1}" if written[1:].isdigit() else f"parameter `{written}`"


def mismatches_in(function: Function, kind: Kind) -> Iterator[tuple[CallSite, Mismatch]]:
    for call, callee, found in mismatched_calls(function):
        yield from ((CallSite(call, callee), each) for each in found if each.kind is kind)
