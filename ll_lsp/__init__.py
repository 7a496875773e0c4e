"""A language server and checker for LLVM IR.

The Python API is `__all__`. Every other module is internal and may change in any release.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ll_lsp.api.checks import Diagnostic, assert_valid, check, fix
    from ll_lsp.api.source import InputError
    from ll_lsp.api.tracing import Trace, trace
    from ll_lsp.api.values import Block, Function, Instruction, Module, Value, parse
else:

    def __getattr__(name: str) -> object:
        """The API is imported on first use, so that no command waits for it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("ll_lsp.api"), name)

    def __dir__() -> list[str]:
        return __all__


__version__ = "0.1.0"
__all__ = [
    "Block",
    "Diagnostic",
    "Function",
    "InputError",
    "Instruction",
    "Module",
    "Trace",
    "Value",
    "__version__",
    "assert_valid",
    "check",
    "fix",
    "parse",
    "trace",
]
