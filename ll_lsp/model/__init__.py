"""The resolved, read-only view of IR. These are the names that most of the package needs."""

from ll_lsp.llvm.opcodes import Opcode
from ll_lsp.model.attributes import AttributeSet
from ll_lsp.model.bodies import all_functions, function_of, functions_in
from ll_lsp.model.document import Document
from ll_lsp.model.function import Argument, Block, Function, Instruction, Local
from ll_lsp.model.memos import per_function
from ll_lsp.model.module import Module, derived
from ll_lsp.model.operands import Callee, Header, Operand, Use, as_call, as_kind

__all__ = [
    "Argument",
    "AttributeSet",
    "Block",
    "Callee",
    "Document",
    "Function",
    "Header",
    "Instruction",
    "Local",
    "Module",
    "Opcode",
    "Operand",
    "Use",
    "all_functions",
    "as_call",
    "as_kind",
    "derived",
    "function_of",
    "functions_in",
    "per_function",
]
