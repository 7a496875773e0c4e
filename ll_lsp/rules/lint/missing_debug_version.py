"""Debug info in a module whose version flag is missing or wrong."""

from collections.abc import Iterator

from ll_lsp.analysis.debug_info.reach import lasting_unit
from ll_lsp.analysis.debug_info.scopes import attached_subprogram
from ll_lsp.analysis.debug_info.version import (
    UNITS,
    VERSION_FLAG,
    debug_version,
    version_value,
)
from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, module_check
from ll_lsp.checking.metadata import (
    debug_example,
)
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm.metadata import DEBUG_INFO_VERSION
from ll_lsp.model import Module
from ll_lsp.syntax import Span, ast

MISSING_DEBUG_VERSION = Rule(
    "missing-debug-version",
    Severity.WARNING,
    "Reports debug info in a module whose `Debug Info Version` flag is missing or is not 3.",
    why="LLVM discards the debug info unchecked as it loads the module.",
    bad=debug_example(has_version=False),
    good=debug_example(),
    fix="Adds or corrects the flag. Unsafe: debug info that was ignored comes into effect.",
)

_FLAGS = "!llvm.module.flags"


@module_check(MISSING_DEBUG_VERSION)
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
