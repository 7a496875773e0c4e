"""The Python API, which `ll_lsp.__all__` lists. It is promised for ever, so it stays small."""

from ll_lsp.api.checks import Diagnostic, assert_valid, check, fix
from ll_lsp.api.source import InputError
from ll_lsp.api.tracing import Trace, trace
from ll_lsp.api.values import Block, Function, Instruction, Module, Value, parse

__all__ = [
    "Block",
    "Diagnostic",
    "Function",
    "InputError",
    "Instruction",
    "Module",
    "Trace",
    "Value",
    "assert_valid",
    "check",
    "fix",
    "parse",
    "trace",
]
