"""Debug info at the level of the module: its version, its units and what globals are given."""

from collections.abc import Iterator

from ll_lsp.analysis.debug_info.reach import lasting_unit
from ll_lsp.analysis.debug_info.scopes import attached_subprogram, debug_attachment
from ll_lsp.analysis.debug_info.version import (
    VERSION_FLAG,
    debug_version,
    discarding,
    is_verified,
    version_value,
)
from ll_lsp.checking.checks import Findings, module_check, statement_check
from ll_lsp.checking.finding import Fix, Related, Severity
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.metadata import DEBUG_INFO_VERSION
from ll_lsp.llvm.releases import ALL
from ll_lsp.model import Module
from ll_lsp.model.metadata.nodes import Fault, Faults, Item, holding, listed
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.rules.lint.invalid_debug_info.relations import UNITS
from ll_lsp.rules.metadata.codes import INVALID_DEBUG_INFO, INVALID_METADATA, MISSING_DEBUG_VERSION
from ll_lsp.rules.verify.invalid_attachment.kinds import removal
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span, Statement

_FLAGS = "!llvm.module.flags"


@module_check(INVALID_METADATA, INVALID_DEBUG_INFO, MISSING_DEBUG_VERSION)
def version(module: Module) -> Findings:
    number = debug_version(module)
    place = None if number in (None, DEBUG_INFO_VERSION) else _sign_of_debug_info(module)
    if place is None:
        return
    if value := version_value(module):
        place, problem = value.span, f"`{VERSION_FLAG}` is not {DEBUG_INFO_VERSION}"
    else:
        problem = f"the module has no `{VERSION_FLAG}` flag"
    # A unit that is not listed has its own finding.
    unit = lasting_unit(module) if module.lookup(UNITS) else None
    stays = "LLVM cannot discard the debug info, because other metadata uses a compile unit"
    yield MISSING_DEBUG_VERSION.at(
        place,
        f"{problem}, and {stays}" if unit else f"{problem}, so LLVM discards all debug info",
        severity=Severity.ERROR if unit else None,
        related=[Related(unit.span(unit.node.name), "this unit")] if unit else [],
        fixes=lambda: _version_fixes(module),
    )


def _sign_of_debug_info(module: Module) -> Span | None:
    units = module.find(UNITS, ast.NamedMetadata)
    if units and units.node.operands:
        names = {units[each] for each in units.node.operands if isinstance(each, ast.MetadataRef)}
        return units.span(units.node.name) if any(map(module.lookup, names)) else None
    for header in module.entities(ast.FunctionHeader):
        if subprogram := attached_subprogram(module, header):
            return subprogram.span
    return None


def _version_fixes(module: Module) -> Iterator[Fix]:
    current = f"i32 {DEBUG_INFO_VERSION}"
    if value := version_value(module):
        yield Fix(f"Change to `{current}`", [Edit(value.span, current)])
        return
    numbers = [int(name[1:]) for name in module.names("!") if name[1:].isdigit()]
    name = f"!{max(numbers, default=-1) + 1}"
    text = f'{name} = !{{i32 2, !"{VERSION_FLAG}", {current}}}'
    flags = module.find(_FLAGS, ast.NamedMetadata)
    if flags and flags.node.operands:
        changes = [Edit(flags.span(flags.node.operands[-1]).after, f", {name}")]
    else:
        changes, text = [], f"{_FLAGS} = !{{{name}}}\n{text}"
    yield Fix(f"Add the `{VERSION_FLAG}` flag", [*changes, edits.append_entity(module, text)])


@module_check(INVALID_METADATA, INVALID_DEBUG_INFO)
def units_and_subprograms(module: Module) -> Findings:
    if is_verified(module):
        for faults in (_listed_units(module), _shared_subprograms(module)):
            yield from (discarding(module, fault) for fault in holding(module, faults))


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


@statement_check(INVALID_METADATA, INVALID_DEBUG_INFO, on=ast.NamedMetadata, when=_is_reserved)
def reserved_name(module: Module, statement: Statement, node: ast.NamedMetadata) -> Findings:
    if is_verified(module):
        fault = Fault(
            statement.span(node.name),
            f"`{UNITS}` is the only named metadata that may start with `llvm.dbg.`",
            fixes=lambda: [Fix("Remove it", [edits.remove_statement(statement)])],
        )
        yield discarding(module, fault)


@statement_check(
    INVALID_METADATA,
    INVALID_DEBUG_INFO,
    on=(ast.Variable, ast.FunctionHeader),
    when=debug_attachment,
)
def described_global(module: Module, statement: Statement, node: ast.Global) -> Findings:
    faults = holding(module, _descriptions(module, statement, node))
    if faults and is_verified(module) and is_sound(statement.form):
        yield discarding(module, faults[0])


def _descriptions(module: Module, statement: Statement, node: ast.Global) -> Faults:
    attachments = [each for each in node.attachments if each.kind.text == "!dbg"]
    is_variable = isinstance(node, ast.Variable)
    wanted = "!DIGlobalVariableExpression" if is_variable else "!DISubprogram"
    for index, attachment in enumerate(attachments):
        item = Item(module, statement, attachment.metadata)
        fixes = removal(statement, attachment)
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
