"""What the rest of a function and its module say about the names in a broken statement."""

from ll_lsp.lazy import cached_property
from ll_lsp.llvm import c_library, intrinsics, opcodes, types
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model import Function, Instruction, Module, function_of
from ll_lsp.model.value_types import global_type, indexed_type
from ll_lsp.rules.verify.syntax.draft import Draft
from ll_lsp.syntax import Statement, ast, names
from ll_lsp.syntax.dialect import Dialect

_MAX_DEPTH = 8
"""How many broken definitions a type is followed through."""
_MAX_TOKENS = 100


class Scope:
    """The surroundings of a broken statement. Every answer is None where it is not known."""

    def __init__(self, module: Module, statement: Statement[ast.Broken]) -> None:
        self.module, self.statement = module, statement

    @cached_property
    def function(self) -> Function | None:
        """The function that the statement is in, or is the header of."""
        statement = self.statement
        if isinstance(statement, Instruction):
            return statement.block.function
        return function_of(self.module, statement) if statement.node.opens_body else None

    @property
    def is_in_body(self) -> bool:
        return isinstance(self.statement, Instruction)

    def defines(self, name: str) -> bool:
        """Whether a `%name` is a value or a block, or an `@name` is a global."""
        if name.startswith("@"):
            return self.module.lookup(name) is not None
        return self.function is not None and name in self.function.locals

    def is_type(self, name: str) -> bool:
        return self.module.lookup(name) is not None

    def type_of(self, name: str, depth: int = _MAX_DEPTH) -> Type | None:
        if name.startswith("@"):
            return global_type(self.module, name) or self._opaque_pointer
        local = self.function.locals.get(name) if self.function else None
        if isinstance(local, Instruction) and isinstance(local.node, ast.Broken) and depth:
            return self._evident_result(local, depth - 1)
        return local.type if local else None

    @property
    def _opaque_pointer(self) -> Type | None:
        return None if self.module.typed_pointers else types.PTR

    def _evident_result(self, broken: Statement, depth: int) -> Type | None:
        """Whoever leaves out one type often leaves out the one in the operand's definition too."""
        if len(broken.form.tokens) > _MAX_TOKENS:
            return None
        draft = Draft(broken.text(), Dialect(opaque=not self.module.typed_pointers))
        if draft.opcode in ("icmp", "fcmp"):
            return types.I1
        if draft.opcode in ("alloca", "getelementptr"):
            return self._opaque_pointer
        if draft.opcode in opcodes.CASTS:
            to = next((i for i, token in enumerate(draft.tokens) if token.text == "to"), None)
            return draft.type_from(to + 1) if to else None
        if draft.opcode not in opcodes.BINARY | {"load", "phi", "call"}:
            return None
        if written := draft.type_from(draft.opcode_index + 1):
            return written.result if isinstance(written, FunctionType) else written
        operand = next((t.text for t in draft.tokens if t.kind == "LOCAL"), None)
        return self.type_of(operand, depth) if operand and draft.opcode in opcodes.BINARY else None

    def held_at(self, name: str) -> Type | None:
        """The type of what a pointer points to."""
        if name.startswith("@"):
            variable = self.module.find(name, ast.Variable)
            return variable.node.value_type if variable else None
        local = self.function.locals.get(name) if self.function else None
        node = local.node if isinstance(local, Instruction) else None
        if isinstance(node, ast.Alloca):
            return node.allocated.type
        if isinstance(node, ast.GetElementPtr):
            is_byte_offset = node.source.type is types.I8 and not self.module.typed_pointers
            return None if is_byte_offset else indexed_type(self.module, node)
        pointer = local.type if local else None
        return pointer.pointee if isinstance(pointer, types.PointerType) else None

    def used_as(self, name: str) -> Type | None:
        """The type that the sound statements of the function give a name."""
        uses = self.function.uses.get(name, ()) if self.function else ()
        return next((use.value.type for use in uses if use.value.type), None)

    def signature_of(self, callee: str) -> FunctionType | None:
        module = self.module
        if header := module.find(callee, ast.FunctionHeader):
            return header.node.signature
        if callee.startswith("@" + intrinsics.PREFIX):
            bare = names.bare(callee)
            return intrinsics.signature_from_name(bare, module.release, module.typed_pointers)
        return c_library.signature(callee, module.triple, module.layout, module.typed_pointers)

    @property
    def result(self) -> Type | None:
        """What the function returns: by its header, or by a `ret` if the header is broken."""
        if self.function is None:
            return None
        if self.function.node:
            return self.function.node.signature.result
        return next((ret.node.type_ref.type for ret in self.function.all(ast.Ret)), None)
