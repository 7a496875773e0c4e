"""Types as values, and tables of facts by release."""

from ll_lsp.llvm.releases import ALL, DEFAULT, NEWEST, Releases

__all__ = ["ALL", "DEFAULT", "NEWEST", "Releases"]
