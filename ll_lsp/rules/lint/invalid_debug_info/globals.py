"""Debug info at the level of the module: its units, and what globals are given."""

from ll_lsp.analysis.debug_info.scopes import attached_subprogram, debug_attachment
from ll_lsp.analysis.debug_info.version import (
    UNITS,
    is_verified,
)
from ll_lsp.checking import Findings, Fix, Related, module_check, statement_check
from ll_lsp.checking.metadata import Fault, Faults, attachment_removal, discarding, holding
from ll_lsp.edit import edits
from ll_lsp.llvm import ALL, features
from ll_lsp.model import Module
from ll_lsp.model.metadata.nodes import Metadata, listed
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.rules.lint.invalid_debug_info.rule import INVALID_DEBUG_INFO
from ll_lsp.syntax import Statement, ast


@module_check(INVALID_DEBUG_INFO)
def units_and_subprograms(module: Module) -> Findings:
    if is_verified(module):
        for faults in (_listed_units(module), _shared_subprograms(module)):
            for fault in holding(module, faults):
                yield discarding(INVALID_DEBUG_INFO, module, fault)


def _listed_units(module: Module) -> Faults:
    for unit in listed(module, UNITS):
        if unit.kind != "!DICompileUnit":
            yield Fault(unit.span, f"`{UNITS}` must list compile units, not {unit.described}")


def _shared_subprograms(module: Module) -> Faults:
    owners: dict[str, Statement[ast.FunctionHeader]] = {}
    for header in module.entities(ast.FunctionHeader):
        attachment = None if header.node.is_declaration else debug_attachment(header.node)
        if attachment is None or not isinstance(attachment.metadata, ast.MetadataRef):
            continue
        owner = owners.setdefault(header[attachment.metadata], header)
        name = owner[owner.node.name]
        if name != header[header.node.name] and (shared := attached_subprogram(module, header)):
            related = Related(owner.span(owner.node.name), "it describes this function")
            message = f"`{shared.name}` is already the subprogram of `{name}`"
            yield Fault(shared.span, message, ALL, (related,))


def _is_reserved(node: ast.NamedMetadata) -> bool:
    return node.name.text.startswith("!llvm.dbg.") and node.name.text != UNITS


@statement_check(INVALID_DEBUG_INFO, on=ast.NamedMetadata, when=_is_reserved)
def reserved_name(module: Module, statement: Statement, node: ast.NamedMetadata) -> Findings:
    if is_verified(module):
        fault = Fault(
            statement.span(node.name),
            f"`{UNITS}` is the only named metadata that may start with `llvm.dbg.`",
            fixes=lambda: [Fix("Remove it", [edits.remove_statement(statement)])],
        )
        yield discarding(INVALID_DEBUG_INFO, module, fault)


@statement_check(INVALID_DEBUG_INFO, on=(ast.Variable, ast.FunctionHeader), when=debug_attachment)
def described_global(module: Module, statement: Statement, node: ast.Global) -> Findings:
    faults = holding(module, _descriptions(module, statement, node))
    if faults and is_verified(module) and is_sound(statement.form):
        yield discarding(INVALID_DEBUG_INFO, module, faults[0])


def _descriptions(module: Module, statement: Statement, node: ast.Global) -> Faults:
    attachments = [each for each in node.attachments if each.kind.text == "!dbg"]
    is_variable = isinstance(node, ast.Variable)
    wanted = "!DIGlobalVariableExpression" if is_variable else "!DISubprogram"
    for index, attachment in enumerate(attachments):
        item = Metadata(module, statement, attachment.metadata)
        fixes = attachment_removal(statement, attachment)
        if not is_variable and node.is_declaration:
            if item.is_distinct:
                message = "the `!dbg` of a declaration cannot be `distinct`"
                yield Fault(item.span, message, features.DECLARATION_DBG, fixes=fixes)
            message = "a declaration cannot have `!dbg`"
            yield Fault(item.span, message, ALL - features.DECLARATION_DBG, fixes=fixes)
        elif item.kind != wanted:
            yield Fault(item.span, f"this `!dbg` must be a `{wanted}`, not {item.described}")
        elif not is_variable and index:
            yield Fault(item.span, "a function can have only one `!dbg`", fixes=fixes)
        elif not is_variable and not item.is_distinct:
            message = "the `!dbg` of a definition must be `distinct`"
            yield Fault(item.span, message, features.DISTINCT_DBG_CHECK)
