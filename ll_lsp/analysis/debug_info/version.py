"""The version of a module's debug info, which decides whether LLVM verifies it.

LLVM strips the debug info if its version is not the current one, or else if it is faulty. Then it
verifies what is left, and now any fault is an error.
"""

from ll_lsp.llvm.metadata import DEBUG_INFO_VERSION
from ll_lsp.model import Module, derived
from ll_lsp.model.metadata.nodes import Metadata, Unresolved, listed

VERSION_FLAG = "Debug Info Version"
UNITS = "!llvm.dbg.cu"


@derived
def debug_version(module: Module) -> int | None:
    """The value of the version flag: 0 if there is none, and None if the flags cannot be read."""
    try:
        value = version_value(module)
        return (value and value.integer) or 0
    except Unresolved:
        return None


def version_value(module: Module) -> Metadata | None:
    flags = [flag.operands for flag in listed(module, "!llvm.module.flags")]
    for operands in flags:
        if len(operands) >= 3 and operands[1].string == VERSION_FLAG:
            return operands[2]
    if any(len(operands) != 3 or operands[1].string is None for operands in flags):
        raise Unresolved
    return None


def is_verified(module: Module) -> bool:
    return debug_version(module) == DEBUG_INFO_VERSION
