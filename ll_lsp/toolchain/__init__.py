"""Finds and runs the user's LLVM. No other package starts their programs.

    opt = await Toolchain(settings.llvm_path).find("opt", module.release)
    outcome = await run([opt.path, "-S", "-passes=sroa"], text)

The server awaits these, and cancels the task to stop them. A command wraps them in `blocking`.
"""

from ll_lsp.toolchain.finding import Tool, Toolchain
from ll_lsp.toolchain.running import Limit, Outcome, ToolError, blocking, run

__all__ = ["Limit", "Outcome", "Tool", "ToolError", "Toolchain", "blocking", "run"]
