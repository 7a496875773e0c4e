"""What the rules that set a call against its callee have in common."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import Kind, Mismatch, needs_exact_type
from ll_lsp.analysis.mismatched_calls import mismatched_calls
from ll_lsp.checking.finding import Finding, Fixes, Related, Rule, Severity
from ll_lsp.edit import Edit
from ll_lsp.edit.declaring import abi_words
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model import Callee, Function, Instruction
from ll_lsp.model.calls import is_musttail
from ll_lsp.model.intrinsic_calls import is_consistent
from ll_lsp.syntax import ast

WHEN_AN_ERROR = (
    " It is an error where LLVM rejects it: with typed pointers, for an intrinsic, and where the "
    "arguments do not fit the function type that the call spells out."
)


class CallSite(NamedTuple):
    """A call with its callee, and the wording and edits for where the two differ."""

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

    def signature_finding(
        self, rule: Rule, place: ast.Node, fault: str, harm: str, note: Related, fixes: Fixes
    ) -> Finding:
        """The finding is an error if LLVM rejects the call, or a warning that names the harm."""
        span = self.call.span(place)
        is_intrinsic = self.callee.direct and self.callee.name.startswith("@llvm.")
        if is_intrinsic or not is_consistent(self.call.node):
            releases = ALL
        elif needs_exact_type(self.call):
            releases = features.TYPED_POINTERS
        else:
            return rule.at(span, f"{fault}; {harm}", related=[note], fixes=fixes)
        if is_intrinsic and self.call.node.signature.erased is self.header.signature.erased:
            releases = features.TYPED_POINTERS if is_consistent(self.call.node) else ALL
        return rule.at(
            span, fault, severity=Severity.ERROR, releases=releases, related=[note], fixes=fixes
        )

    def argument_text(self, index: int, value: str) -> str:
        parameter = self.header.parameters[index]
        abi = abi_words(self.callee.header, parameter.attributes)
        return " ".join([str(parameter.type_ref.type), *abi, value])

    @property
    def can_retype(self) -> bool:
        """With typed pointers, a local or an alias that is called has a type of its own to keep."""
        callee = self.call.node.callee
        if is_musttail(self.call.node):
            return False
        if not self.call.module.typed_pointers or self.callee.direct:
            return True
        if isinstance(callee, ast.GlobalRef):
            alias = self.call.module.find(self.call[callee], ast.Alias)
            return alias is not None and alias.node.value_type is self.header.signature
        return isinstance(callee, ast.ConstantExpression)

    def retype(self, result: bool = False) -> list[Edit]:
        """Gives the call the callee's function type; its result type only if `result` is set."""
        call, wanted = self.call, self.header.signature
        node = call.node
        returned = wanted.result if result else node.signature.result
        written: Type = returned
        if wanted.variadic or isinstance(node.type_ref.type, FunctionType):
            fits = len(node.arguments) >= len(wanted.parameters)
            own = node.signature if result and not fits else wanted
            written = FunctionType(returned, own.parameters, own.variadic)
            if not own.variadic and not result:
                written = returned
        is_kept = written is node.type_ref.type
        changes = [] if is_kept else [Edit(call.span(node.type_ref), str(written))]
        if self.call.module.typed_pointers and isinstance(node.callee, ast.ConstantExpression):
            changes.append(Edit(call.span(node.callee), self.callee.name))
        return changes


def mismatches_in(function: Function, kind: Kind) -> Iterator[tuple[CallSite, Mismatch]]:
    for call, callee, found in mismatched_calls(function):
        yield from ((CallSite(call, callee), each) for each in found if each.kind is kind)


def example(declaration: str, call: str) -> str:
    """An example for a rule's page."""
    return f"{declaration}\ndefine void @caller(ptr %p, i32 %n) {{\n  {call}\n  ret void\n}}"
