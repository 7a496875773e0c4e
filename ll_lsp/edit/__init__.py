"""Changes IR by what its names mean. Every fix, rename and refactoring is made of these."""

from ll_lsp.edit.changes import Change, Edit, Removal, Renaming
from ll_lsp.edit.naming import fresh_name
from ll_lsp.edit.refusal import Refusal

__all__ = ["Change", "Edit", "Refusal", "Removal", "Renaming", "fresh_name"]
