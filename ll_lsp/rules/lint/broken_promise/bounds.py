"""Arguments and results that break `range`, `nofpclass`, `align` or `dereferenceable`."""

from functools import lru_cache

from ll_lsp.analysis.accesses import Access, memory_intrinsic
from ll_lsp.analysis.alignment import misalignment
from ll_lsp.analysis.named_calls import Call
from ll_lsp.analysis.pointers import address_of, name_of, object_size, root_of
from ll_lsp.checking import Findings, counted, instruction_check
from ll_lsp.checking.when_run import when_run
from ll_lsp.llvm import types
from ll_lsp.llvm.float_values import non_finite_class
from ll_lsp.llvm.memory_effects import READ
from ll_lsp.model import Instruction, attribute_arguments, attributes
from ll_lsp.model.calls import pointer_arguments
from ll_lsp.model.constants import unsigned_value
from ll_lsp.rules.lint.broken_promise import BROKEN_PROMISE
from ll_lsp.syntax import Form, ast, per_form

_OF_POINTERS = ("align", "dereferenceable")
_BOUNDS = ("range", "nofpclass", *_OF_POINTERS)


def _may_break_bounds(call: ast.Call) -> bool:
    return any(_is_number(each.value) for each in call.arguments) or bool(pointer_arguments(call))


@instruction_check(BROKEN_PROMISE, on=ast.Call, when=_may_break_bounds)
def bounded_arguments(call: Call) -> Findings:
    callee, arguments = call.called_function, call.node.arguments
    own, theirs = _bounds(call.form), _bounds(callee.form) if callee else None
    if not (own or theirs) or memory_intrinsic(call.callee_name):
        return
    asked, is_suspect = -1, False
    for (index, name), attribute in (own | theirs if theirs else own).items():
        if index >= len(arguments):
            continue
        value = arguments[index].value
        if index != asked:
            asked, is_suspect = index, _may_be_object(call, value)
        if is_suspect and (name in _OF_POINTERS or _is_number(value)):
            yield from _against(call, value, attribute, "parameter")


def _is_number(value: ast.Value | None) -> bool:
    return type(value) is ast.Integer or type(value) is ast.Float


def _may_be_object(call: Call, value: ast.Value) -> bool:
    """A quick look, which spares the many pointers that are parameters, results or loaded."""
    root = root_of(call, value)
    return root is None or (type(root) is Instruction and type(root.node) is ast.Alloca)


@instruction_check(BROKEN_PROMISE, on=ast.Ret, when=lambda ret: _is_number(ret.value))
def bounded_result(ret: Instruction[ast.Ret]) -> Findings:
    header = ret.function.node
    for attribute in header.result_attributes if header else ():
        if isinstance(attribute, ast.Attribute) and ret.node.value:
            yield from _against(ret, ret.node.value, attribute, "result")


@per_form
def _bounds(form: Form) -> dict[tuple[int, str], ast.Attribute]:
    node = form.node
    assert isinstance(node, ast.Call | ast.FunctionHeader)
    return {
        (index, attribute.name): attribute
        for index, item in enumerate(attributes.carriers(node))
        for attribute in item.attributes
        if isinstance(attribute, ast.Attribute) and attribute.name in _BOUNDS
        # There `align` is about the copy, and LLVM makes it from any address.
        if not attributes.find(item.attributes, "byval")
    }


def _against(user: Instruction, value: ast.Value, attribute: ast.Attribute, place: str) -> Findings:
    name, fault = attribute.name, None
    if name == "range" and type(value) is ast.Integer and _is_outside(value, attribute):
        fault = f"this is outside the {place}'s `range`, which makes it `poison`"
    elif name == "nofpclass" and type(value) is ast.Float and _is_excluded(value, attribute):
        fault = f"the {place}'s `nofpclass` rules this out, which makes it `poison`"
    elif name in _OF_POINTERS and isinstance(value.type, types.PointerType):
        fault = _pointer_fault(user, value, attribute)
    if fault:
        yield when_run(BROKEN_PROMISE, user, value, fault)


def _is_outside(value: ast.Integer, attribute: ast.Attribute) -> bool:
    number = unsigned_value(value)
    if number is None or len(attribute.numbers) != 2 or not isinstance(value.type, types.IntType):
        return False
    low, high = (bound.value for bound in attribute.numbers)
    modulus = 1 << value.type.bits
    return 0 < (high - low) % modulus <= (number - low) % modulus


def _is_excluded(value: ast.Float, attribute: ast.Attribute) -> bool:
    classes = attribute_arguments.readable(attribute_arguments.float_classes, attribute)
    return isinstance(classes, list) and non_finite_class(value.text, value.type) in classes


def _pointer_fault(user: Instruction, value: ast.Value, attribute: ast.Attribute) -> str | None:
    address = address_of(user, value)
    if address.offset is None:
        return None
    if attribute.name == "align":
        claimed = attribute.numbers[0].value if attribute.numbers else None
        found = misalignment(user, Access(value, READ, None, claimed), address)
        if found is None or not object_size(user.module, address.base):
            return None
        return f"the parameter is `align {claimed}`, but {found.reason}, which makes it `poison`"
    size, wanted = object_size(user.module, address.base), _byte_count(attribute)
    if not size or not 0 <= (left := size - address.offset) < wanted:
        return None
    return (
        f"the parameter is `dereferenceable({wanted})`, but `{name_of(address.base)}` has only "
        f"{counted(left, 'byte')} from here: the optimiser may load past its end"
    )


@lru_cache(maxsize=1024)
def _byte_count(attribute: ast.Attribute) -> int:
    return attribute_arguments.readable(attribute_arguments.byte_count, attribute) or 0
