"""What the optimiser leaves where it has found undefined behaviour."""

from ll_lsp.analysis.facts import Facts
from ll_lsp.analysis.values import undefined_word
from ll_lsp.checking.checks import Findings
from ll_lsp.checking.finding import Rule, Severity
from ll_lsp.edit.deletion import has_no_effect
from ll_lsp.llvm import types
from ll_lsp.model.module import Module, derived
from ll_lsp.rules.behaviour.checking import body_check, when_run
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


def is_unreachable_marker(node: ast.Node) -> bool:
    if type(node) is not ast.Store or node.value.type is not types.I1:
        return False
    return isinstance(node.value, ast.Keyword) and undefined_word(node.pointer) is not None


@body_check
def markers(facts: Facts) -> Findings:
    for store in facts.all(ast.Store):
        if type(store.node.pointer) is not ast.Keyword or not is_unreachable_marker(store.node):
            continue
        if _is_from_rustc(facts.module):
            message = "this marks a point that is never reached, as for a type without values"
            yield when_run(OPTIMISED_AWAY, facts, store, None, message, hint=True)
        else:
            message = f"the optimiser left this in place of undefined behaviour: {_USUAL_CAUSE}"
            yield when_run(OPTIMISED_AWAY, facts, store, None, message)


@derived
def _is_from_rustc(module: Module) -> bool:
    for ident in module.find_all("!llvm.ident", ast.NamedMetadata):
        producers = filter(None, map(module.lookup, ident.slots))
        if any("rustc version" in producer.text() for producer in producers):
            return True
    return False


@body_check
def dead_ends(facts: Facts) -> Findings:
    function = facts.function
    for end in facts.all(ast.Unreachable):
        instructions = end.block.instructions
        if end is not end.block.terminator:
            continue
        if len(instructions) == 1 and len(function.blocks) == 1:
            message = (
                f"calling `{function.name}` is undefined behaviour. If the optimiser emptied it, "
                f"every path had some: {_USUAL_CAUSE}"
            )
        elif len(instructions) > 1 and has_no_effect(facts, instructions[-2]):
            message = "nothing stops control from reaching this, so the optimiser will delete "
            message += "the instruction before it too"
        else:
            continue
        yield OPTIMISED_AWAY.at(end.span(), message, severity=Severity.HINT)
