"""The data layout's string, and where the `target` and `source_filename` lines stand.

Mirrors `LLParser::parseTargetDefinitions` and `DataLayout::parse`.
"""

from functools import partial

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, module_check
from ll_lsp.edit import edits
from ll_lsp.llvm import features, layout_syntax
from ll_lsp.model import Module
from ll_lsp.syntax import Span, Statement, ast

INVALID_DIRECTIVE = Rule(
    "invalid-directive",
    Severity.ERROR,
    "Reports a malformed data layout, or a `target` or `source_filename` line that comes late.",
    why="LLVM needs sizes and alignments before it reads anything else, so the `target` lines come "
    "first. In a data layout every size and alignment is in bits.",
    bad='target datalayout = "e-i64:4"',
    good='target datalayout = "e-i64:32"',
    fix="Moves the line to the top. Safe unless another such line says something else.",
)

_Directive = Statement[ast.Directive]

_LEADING = {
    "triple": "`target triple` must come before all but `source_filename`",
    "datalayout": "`target datalayout` must come before all but `source_filename`",
    "source_filename": "`source_filename` must come before all but the `target` lines",
}


@module_check(INVALID_DIRECTIVE)
def data_layout(module: Module) -> Findings:
    for statement in module.find_all("datalayout", ast.Directive)[-1:]:
        assert statement.node.value is not None
        whole = statement.span(statement.node.value)
        for faults in layout_syntax.faults(statement.string(statement.node.value)):
            for fault in [fault for fault in faults if module.release in fault.releases][:1]:
                start = whole.start + 1 + fault.start
                item = Span(statement, start, start + max(fault.end - fault.start, 1))
                place = whole if "\\" in whole.text else item
                yield INVALID_DIRECTIVE.at(place, fault.message, releases=fault.releases)


@module_check(INVALID_DIRECTIVE)
def late_targets(module: Module) -> Findings:
    leading = set()
    for first in module.entities(ast.Node):
        node = first.node
        is_leading = isinstance(node, ast.Directive) and node.keyword.text not in ("asm", "deplibs")
        if not is_leading and not isinstance(node, ast.Broken):
            break
        leading.add(first)
    else:
        return
    for keyword, message in _LEADING.items():
        directives = module.find_all(keyword, ast.Directive)
        for late in directives:
            if late not in leading:
                yield INVALID_DIRECTIVE.at(
                    late.span(),
                    message,
                    releases=features.EARLY_DATALAYOUT,
                    related=[Related(first.span(first.form.tokens[0]), "it belongs above this")],
                    fixes=partial(_move_up, late, first, directives),
                )


def _move_up(late: _Directive, first: Statement, alike: list[_Directive]) -> list[Fix]:
    """Where directives of one kind disagree, the move chooses between them."""
    values = {each.string(each.node.value) for each in alike if each.node.value}
    moves = [edits.insert_before(first, late.text()), edits.remove_statement(late)]
    return [Fix("Move it to the top", moves, safe=len(values) == 1)]
