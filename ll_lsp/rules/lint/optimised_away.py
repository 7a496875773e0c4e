"""What the optimiser leaves where it has found undefined behaviour."""

from ll_lsp.analysis.producers import is_from_rustc
from ll_lsp.analysis.values import is_unreachable_marker
from ll_lsp.checking import Findings, Rule, Severity, function_check, having
from ll_lsp.checking.when_run import when_run
from ll_lsp.edit.deletion import has_no_effect
from ll_lsp.model import Function
from ll_lsp.syntax import ast

OPTIMISED_AWAY = Rule(
    "optimised-away",
    Severity.WARNING,
    "Reports the traces that the optimiser leaves where it found undefined behaviour.",
    why="InstCombine may not change the control-flow graph, so it marks a point that cannot be "
    "reached with `store i1 true, ptr poison`. SimplifyCFG then deletes all that leads only there, "
    "which can leave a body of just `unreachable`. The usual cause is a call whose calling "
    "convention differs from its callee's, or a call through null. Check the IR from before "
    "optimisation to find it.",
    bad="""
        define void @kernel() {
          store i1 true, ptr poison
          ret void
        }
    """,
    good="""
        declare fastcc void @step()

        define void @kernel() {
          call fastcc void @step()
          ret void
        }
    """,
)

_USUAL_CAUSE = "usually a call whose convention differs from its callee's, or a call through null"


@function_check(OPTIMISED_AWAY, when=having(ast.Store))
def markers(function: Function) -> Findings:
    for store in function.all(ast.Store):
        if type(store.node.pointer) is not ast.Keyword or not is_unreachable_marker(store.node):
            continue
        if is_from_rustc(function.module):
            message = "this marks a point that is never reached, as for a type without values"
            yield when_run(OPTIMISED_AWAY, store, None, message, hint=True)
        else:
            message = f"the optimiser left this in place of undefined behaviour: {_USUAL_CAUSE}"
            yield when_run(OPTIMISED_AWAY, store, None, message)


@function_check(OPTIMISED_AWAY, when=having(ast.Unreachable))
def dead_ends(function: Function) -> Findings:
    for end in function.all(ast.Unreachable):
        instructions = end.block.instructions
        if end is not end.block.terminator:
            continue
        if len(instructions) == 1 and len(function.blocks) == 1:
            message = (
                f"calling `{function.name}` is undefined behaviour. If the optimiser emptied it, "
                f"every path had some: {_USUAL_CAUSE}"
            )
        elif len(instructions) > 1 and has_no_effect(instructions[-2]):
            message = "nothing stops control from reaching this, so the optimiser will delete "
            message += "the instruction before it too"
        else:
            continue
        yield OPTIMISED_AWAY.at(end.span(), message, severity=Severity.HINT)
