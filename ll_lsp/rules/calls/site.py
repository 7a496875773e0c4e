"""A call together with its callee."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import Mismatch, mismatches
from ll_lsp.analysis.callees import Callee, callee_of, calls_to
from ll_lsp.ir.function import Instruction
from ll_lsp.ir.module import Module
from ll_lsp.rules.finding import Related
from ll_lsp.syntax import ast


class Site(NamedTuple):
    module: Module
    call: Instruction[ast.Call]
    callee: Callee

    @property
    def header(self) -> ast.FunctionHeader:
        return self.callee.header.node

    @property
    def name(self) -> str:
        return f"`{self.callee.name}`"

    @property
    def is_musttail(self) -> bool:
        """If so, the call must also match its caller, so changing it alone mends nothing."""
        tail = self.call.node.tail
        return tail is not None and tail.text == "musttail"

    def note(self, node: ast.Node | None, message: str) -> Related:
        """A note on the callee's header."""
        return Related(self.callee.header.span(node or self.header.name), message)

    def parameter(self, index: int) -> str:
        name = self.header.parameters[index].name
        written = self.callee.header[name] if name else "%0"
        return f"parameter {index + 1}" if written[1:].isdigit() else f"parameter `{written}`"

    def all_mismatches(self) -> Iterator[tuple["Site", Mismatch]]:
        """Those of every call to the same callee."""
        for call in calls_to(self.module, self.callee.header):
            if callee := callee_of(self.module, call):
                site = Site(self.module, call, callee)
                yield from ((site, found) for found in mismatches(self.module, call, callee))
