"""The types of instructions' results and of globals. None means unknown: say nothing."""

from collections.abc import Iterable

from ll_lsp.llvm import features, types
from ll_lsp.llvm.types import Type
from ll_lsp.model.module import Module, derived
from ll_lsp.syntax import ast

NEEDING_THE_MODULE = frozenset({ast.GetElementPtr, ast.Alloca, ast.ExtractValue})
"""The instructions that have no `evident_type`."""


def result_type(module: Module, node: ast.Instruction) -> Type | None:
    """The type that an instruction or a constant expression gives; `void` for nothing."""
    return _type_in(module, node) if type(node) in NEEDING_THE_MODULE else evident_type(node)


@derived
def _type_in(module: Module, node: ast.Instruction) -> Type | None:
    if isinstance(node, ast.GetElementPtr):
        return _address_type(module, node)
    if isinstance(node, ast.Alloca):
        return module.pointer_to(node.allocated.type, node.space.value if node.space else 0)
    assert isinstance(node, ast.ExtractValue)
    return member_type(module, node.aggregate.type, [index.value for index in node.indices])


def evident_type(node: ast.Instruction) -> Type | None:
    """The `result_type` of an instruction whose own text gives it."""
    match node:
        case ast.Call():
            return node.signature.result
        case ast.Store() | ast.Br() | ast.Ret():
            return types.VOID
        case ast.Load() | ast.Phi() | ast.VaArg() | ast.LandingPad() | ast.BitExtract():
            return node.type_ref.type
        case ast.Cast():
            return node.to.type
        case ast.Binary():
            return node.left.type
        case ast.Unary():
            return node.operand.type
        case ast.Compare():
            return node.left.type and types.with_scalar(node.left.type, types.I1)
        case ast.Select():
            return node.if_true.type if node.if_true.type is node.if_false.type else None
        case ast.InsertValue():
            return node.aggregate.type
        case ast.ExtractElement():
            vector = node.vector.type
            return vector.element if isinstance(vector, types.VectorType) else None
        case ast.InsertElement():
            return node.vector.type
        case ast.BitInsert():
            return node.source.type
        case ast.ShuffleVector():
            left, mask = node.left.type, node.mask.type
            if isinstance(left, types.VectorType) and isinstance(mask, types.VectorType):
                return types.with_scalar(mask, left.element)
            return None
        case ast.CmpXchg():
            return node.expected.type and types.StructType((node.expected.type, types.I1), False)
        case ast.AtomicRmw():
            return node.value.type
        case ast.FuncletPad() | ast.CatchSwitch():
            return types.TOKEN
    return types.VOID


def member_type(module: Module, aggregate: Type | None, indices: Iterable[int]) -> Type | None:
    """What `extractvalue` would give."""
    for index in indices:
        body = aggregate and module.resolve(aggregate)
        if isinstance(body, types.StructType) and 0 <= index < len(body.fields):
            aggregate = body.fields[index]
        elif isinstance(body, types.ArrayType) and 0 <= index < body.count:
            aggregate = body.element
        else:
            return None
    return aggregate


def constant_index(value: ast.Value) -> int | None:
    """The value of an integer constant, or of a vector of equal ones."""
    match value:
        case ast.Integer():
            return value.value
        case ast.Keyword():
            return {"zeroinitializer": 0, "false": 0, "true": 1}.get(value.text)
        case ast.Splat():
            return constant_index(value.element)
        case ast.Aggregate() if value.opener == "<":
            distinct = set(map(constant_index, value.elements))
            return distinct.pop() if len(distinct) == 1 else None
    return None


def step_into(module: Module, aggregate: Type, index: ast.Value) -> Type | None:
    """The type that one further index of a `getelementptr` reaches."""
    body = module.resolve(aggregate)
    if isinstance(body, types.ArrayType | types.VectorType):
        return body.element
    field = constant_index(index)
    return None if field is None else member_type(module, body, [field])


def indexed_type(module: Module, node: ast.GetElementPtr) -> Type | None:
    reached: Type | None = node.source.type
    for index in node.indices[1:]:
        reached = reached and step_into(module, reached, index)
    return reached


def _address_type(module: Module, node: ast.GetElementPtr) -> Type | None:
    pointer = node.pointer.type and node.pointer.type.scalar
    if not isinstance(pointer, types.PointerType):
        return None
    if module.typed_pointers and pointer.pointee:
        pointee = indexed_type(module, node)
        if pointee is None:
            return None
        pointer = types.PointerType(pointer.space, pointee)
    for operand in (node.pointer, *node.indices):
        if isinstance(operand.type, types.VectorType):
            return types.with_scalar(operand.type, pointer)
    return pointer


@derived
def address_type(module: Module, node: ast.Global) -> types.PointerType | None:
    """The type of a global's name."""
    if isinstance(node, ast.Alias):
        target = node.target.type
        if target is None and isinstance(node.target, ast.ConstantExpression):
            target = result_type(module, node.target.operation)
        if not isinstance(target, types.PointerType):
            return None
        return module.pointer_to(node.value_type, target.space)
    if node.space:
        return module.pointer_to(node.value_type, node.space.value)
    is_code = isinstance(node, ast.FunctionHeader) and module.release in features.FUNCTION_ADDRSPACE
    return module.pointer_to(node.value_type, module.layout.program_space if is_code else 0)


def global_type(module: Module, name: str) -> types.PointerType | None:
    found = module.find(name, ast.Global)
    return address_type(module, found.node) if found else None


def callee_type(module: Module, call: ast.Call) -> types.PointerType:
    """The type that a call takes its callee to have."""
    program = module.layout.program_space if module.release in features.FUNCTION_ADDRSPACE else 0
    return module.pointer_to(call.signature, call.space.value if call.space else program)
