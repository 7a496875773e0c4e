"""The cases of a `switch`. Mirrors `LLParser::parseSwitch` and `Verifier::visitSwitchInst`."""

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, form_check, show
from ll_lsp.checking.instructions import at_type, in_function
from ll_lsp.edit import Edit
from ll_lsp.llvm import types
from ll_lsp.model import Module
from ll_lsp.model.constants import is_plainly_not_integer, unsigned_value
from ll_lsp.model.type_facts import is_value_type
from ll_lsp.syntax import ast

INVALID_CASE = Rule(
    "invalid-case",
    Severity.ERROR,
    "Reports a `switch` case that is repeated, not a number, or of the wrong type.",
    why="Each case is a different integer constant of the type that is switched on. A number is "
    "cut to that type first, so `i8 255` and `i8 -1` are one case.",
    bad=in_function("i8 %x", "switch i8 %x, label %a [ i8 255, label %a  i8 -1, label %a ]\na:"),
    good=in_function("i8 %x", "switch i8 %x, label %a [ i8 255, label %a ]\na:"),
    fix="Changes a case's type. Unsafe: the number may not fit.",
)


@form_check(INVALID_CASE, on=ast.Switch)
def switch(module: Module, node: ast.Switch) -> Findings:
    type_ = node.value.type
    if not isinstance(type_, types.IntType):
        return
    misfits = [c for c in node.cases if c.type is not type_ and is_value_type(module, c.type)]
    if misfits:
        message = f"a case must be {show(type_)} like the value, not {show(misfits[0].type)}"
        fix = Fix(f"Change to {show(type_)}", [Edit(at_type(c), str(type_)) for c in misfits])
        yield INVALID_CASE.at(at_type(misfits[0]), message, fixes=lambda: [fix])
    seen: dict[int, ast.Value] = {}
    for case in node.cases:
        number = unsigned_value(case)
        if case.type is not type_:
            continue
        if is_plainly_not_integer(case):
            yield INVALID_CASE.at(case, "a case must be a constant number")
        elif number is not None and seen.setdefault(number, case) is not case:
            first = Related(seen[number], "the first one")
            yield INVALID_CASE.at(case, "an earlier case has this value too", related=[first])
