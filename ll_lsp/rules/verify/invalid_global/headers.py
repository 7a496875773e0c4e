"""The numbers of unnamed globals, and what a function's declaration cannot have."""

from ll_lsp.checking.checks import Findings, module_check, statement_check
from ll_lsp.checking.finding import Fix, Related
from ll_lsp.edit import edits
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL
from ll_lsp.model import Module
from ll_lsp.rules.verify.invalid_global.rule import INVALID_GLOBAL
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

_Header = Statement[ast.FunctionHeader]


@statement_check(
    INVALID_GLOBAL, on=ast.FunctionHeader, when=lambda n: n.is_declaration and n.find("personality")
)
def personality(module: Module, header: _Header, node: ast.FunctionHeader) -> Findings:
    if found := node.find("personality"):
        fix = Fix("Remove the personality", [edits.remove_word(header.span(found))], safe=True)
        message = "only a function with a body can have a personality"
        yield INVALID_GLOBAL.at(found, message, fixes=lambda: [fix])


def _declares_names(node: ast.FunctionHeader) -> bool:
    return node.is_declaration and any(parameter.name for parameter in node.parameters)


@statement_check(INVALID_GLOBAL, on=ast.FunctionHeader, when=_declares_names)
def parameter_names(module: Module, header: _Header, node: ast.FunctionHeader) -> Findings:
    seen: dict[str, ast.Name] = {}
    following = 0
    for parameter in node.parameters:
        place = parameter.name
        name = header[place] if place else f"%{following}"
        if place is None or name == '%""':
            following += 1
            continue
        fixes = [Fix(f"Remove `{name}`", [edits.remove_word(header.span(place))], safe=True)]
        if seen.setdefault(name, place) is not place:
            first = Related(seen[name], "the first one")
            message = f"another parameter is already called `{name}`"
            yield INVALID_GLOBAL.at(place, message, related=[first], fixes=fixes.copy)
        elif names.is_numbered(name):
            if int(name[1:]) < following:
                message = f"this parameter must be numbered `%{following}` or higher"
                releases = ALL if len(seen) > 1 else features.NUMBERING_GAPS
                yield INVALID_GLOBAL.at(place, message, releases=releases, fixes=fixes.copy)
            following = int(name[1:]) + 1


@module_check(INVALID_GLOBAL)
def unnamed_globals(module: Module) -> Findings:
    following, seen = 0, set()
    for entity in module.entities(ast.Global):
        name = entity[entity.node.name]
        if name == '@""':
            following += 1
        if not names.is_numbered(name) or name in seen:
            continue
        number, place = int(name[1:]), entity.span(entity.node.name)
        if number < following:
            message = f"unnamed globals count upwards, and `@{following - 1}` is above this"
            yield INVALID_GLOBAL.at(place, message)
        elif number > following and not module.lookup(f"@{following}"):
            first = min(features.GLOBAL_NUMBERING_GAPS)
            message = f"this must be `@{following}`: skipping a number needs LLVM {first}"
            yield INVALID_GLOBAL.at(place, message, releases=ALL - features.GLOBAL_NUMBERING_GAPS)
        seen.add(name)
        following = number + 1
