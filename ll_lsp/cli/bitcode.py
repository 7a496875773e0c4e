"""Lets a command take bitcode wherever it takes IR."""

from ll_lsp.cli import options
from ll_lsp.cli.errors import CannotRun
from ll_lsp.rules.verify.unreadable_file import is_bitcode
from ll_lsp.workspace import files


def read_ir(path: str, llvm_path: str | None) -> str:
    """The text of a file or of standard input; for bitcode, its disassembly."""
    text = files.read_text(path)
    try:
        return disassembled(text, llvm_path) if is_bitcode(text) else text
    except CannotRun as error:
        raise CannotRun(f"{path}: {error}") from error


def disassembled(bitcode: str, llvm_path: str | None) -> str:
    from ll_lsp.toolchain import Toolchain, ToolError, blocking  # asyncio is slow to import.
    from ll_lsp.toolchain.bitcode import disassemble

    toolchain = Toolchain(llvm_path, options.LLVM_PATH)
    try:
        return blocking(disassemble(files.encoded(bitcode), toolchain))
    except ToolError as error:
        raise CannotRun(f"this is LLVM bitcode, which needs `llvm-dis`: {error}") from error
