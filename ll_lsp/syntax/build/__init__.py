"""Makes nodes from the grammar's rules: one method for each rule or alias."""

from ll_lsp.syntax.build.base import Malformed
from ll_lsp.syntax.build.entities import EntityBuilder
from ll_lsp.syntax.build.instructions import InstructionBuilder
from ll_lsp.syntax.build.types import TypeBuilder
from ll_lsp.syntax.build.values import ValueBuilder

__all__ = ["Builder", "Malformed"]


class Builder(TypeBuilder, ValueBuilder, InstructionBuilder, EntityBuilder):
    pass
