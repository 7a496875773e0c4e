"""Declarations that disagree with their definition in a file that they are linked with.

The engine sees one document, so whoever knows the other files calls `check_declarations`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, cast

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES, EXTENSIONS, convention_of
from ll_lsp.analysis.callees import calls_to
from ll_lsp.checking.diagnostic import Diagnostic, judged
from ll_lsp.checking.finding import Fix, Rule, Severity
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import conventions, types
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.document import Document
from ll_lsp.model.module import Module, derived
from ll_lsp.model.operands import Header
from ll_lsp.model.pointer_casts import Through, stripped
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

DECLARATION_MISMATCH = Rule(
    "declaration-mismatch",
    Severity.WARNING,
    "Reports a declaration whose type, convention, ABI attributes or `thread_local` differ from "
    "those of its definition in another file.",
    why="Linking mostly succeeds, but every call or access that follows the declaration is then "
    "undefined behaviour. Only files that the `linked` setting puts in one group are compared. "
    "Struct types are compared by their contents, since linking renames them. An alias stands for "
    "the function that it names, if it has the same type. Any declaration will do for taking an "
    "address, so a variable declared as a function is reported only if it is called, and a "
    "function declared as a variable only if it is loaded or stored as a scalar other than `i8`.",
    bad="",
    good="",
    fix="Copies the definition's signature, which is unsafe: the definition may be what is wrong.",
)

_MAX_NESTING = 32
_NOT_FOR_OTHERS = ("private", "internal", "available_externally", "appending")
_ARM = {"ccc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc"}


class _Passed(NamedTuple):
    """A parameter, a result or a variable's contents."""

    type: types.Type
    contents: types.Type | None
    """The type without names and pointees; None if part of it is opaque."""
    attributes: Mapping[str, int | None]
    """The ABI attributes, each with the size of its type if that is known."""


class Interface(NamedTuple):
    """What other files must agree with. It holds nothing of its document."""

    result: _Passed
    parameters: tuple[_Passed, ...] | None = None
    """None for a variable."""
    variadic: bool = False
    convention: str = "ccc"
    declaration: tuple[str, str] | None = None
    """What goes before and after the name to declare it, if that names no type."""
    thread_local: bool | None = None
    """None unless it is certainly a variable, and certainly one or the other."""
    is_data: bool = False
    """Whether it is a variable that no section can make executable."""


class _Difference(NamedTuple):
    node: ast.Node
    here: str
    there: str
    harmless: bool = False
    fixable: bool = True


Definitions = Callable[[str], Iterable[tuple[str, Interface]]]
"""For a name, each linked file that defines it: what to call that file, and the definition."""


def check_declarations(document: Document, definitions: Definitions) -> Iterator[Diagnostic]:
    for module in document.modules:
        for name in declared_names(module):
            declaration = module.find(name, ast.Global)
            if declaration and (found := _check(module, declaration, name, definitions)):
                yield found


@derived
def declared_names(module: Module) -> list[str]:
    declarations = (e for e in module.entities(ast.Global) if e.node.is_declaration)
    found = dict.fromkeys(entity[entity.node.name] for entity in declarations)
    return [name for name in found if not names.is_numbered(name)]


def interfaces(document: Document, wanted: Iterable[str] | None = None) -> dict[str, Interface]:
    """Of the functions and variables that a document defines for others; or of some of them."""
    return {
        name: _interface(module, entity)
        for module in document.modules
        for name in (module.names("@") if wanted is None else wanted)
        if (entity := module.find(name, ast.Global))
        and not (entity.node.is_declaration or entity.node.linkage in _NOT_FOR_OTHERS)
    }


def _check(
    module: Module, declaration: Statement[ast.Global], name: str, definitions: Definitions
) -> Diagnostic | None:
    """Of several definitions the linker picks one, so agreeing with any is enough."""
    compared = []
    for file, theirs in definitions(name):
        ours = _interface(module, declaration)
        differences = [
            *_differences(declaration.node, name, ours, theirs),
            *_in_storage(module, declaration, ours, theirs),
        ]
        worst = min(differences, key=lambda difference: difference.harmless, default=None)
        if worst is None:
            return None
        compared.append((worst, file, theirs))
    if not compared:
        return None
    worst, file, theirs = max(compared, key=lambda item: item[0].harmless)
    consequence = (
        "on some targets, the two then disagree about the high bits"
        if worst.harmless
        else "once they are linked, using it as declared is undefined behaviour"
    )
    finding = DECLARATION_MISMATCH.at(
        worst.node,
        f"`{name}` is declared {worst.here}, but {file} defines it {worst.there}: {consequence}",
        severity=Severity.HINT if worst.harmless else None,
        fixes=lambda: _fixes(declaration.node, file, theirs) if worst.fixable else (),
    )
    return judged(module, finding, declaration)


def _differences(
    node: ast.Global, name: str, ours: Interface, theirs: Interface
) -> Iterator[_Difference]:
    if isinstance(node, ast.Variable) and theirs.parameters is None:
        # C lets a declaration leave an aggregate incomplete, and `i8` stands for any object.
        both = (ours.result.type, theirs.result.type)
        are_numbers = all(isinstance(type_, types.IntType | types.FloatType) for type_ in both)
        if are_numbers and both[0] not in (both[1], types.I8):
            yield _Difference(node.type_ref, f"with the type `{both[0]}`", f"with `{both[1]}`")
    if (
        not isinstance(node, ast.FunctionHeader)
        or theirs.parameters is None
        or _is_stand_in(node, name)
    ):
        return
    pair = {ours.convention, theirs.convention}
    # On ARM the C convention is one of the others; which one, the target decides.
    if len(pair) > 1 and not ("ccc" in pair and pair <= _ARM):
        here, there = f"with the convention `{ours.convention}`", f"with `{theirs.convention}`"
        yield _Difference(node.convention or node.name, here, there)
    if ours.variadic and not node.parameters and not theirs.variadic:
        return  # C's `int f();` says nothing of the parameters.
    if (len(node.parameters), ours.variadic) != (len(theirs.parameters), theirs.variadic):
        here, there = f"with the parameters {_listed(ours)}", f"with {_listed(theirs)}"
        yield _Difference(node.parameter_list, here, there)
        return
    places = [("the result", node.result)] + [
        (f"parameter {number}", parameter) for number, parameter in enumerate(node.parameters, 1)
    ]
    sides = (ours.result, *(ours.parameters or ())), (theirs.result, *theirs.parameters)
    for (what, place), own, other in zip(places, *sides, strict=True):
        yield from _in_passing(place, what, own, other)


def _in_storage(
    module: Module, declaration: Statement[ast.Global], ours: Interface, theirs: Interface
) -> Iterator[_Difference]:
    """Any declaration will do for taking an address, so the wrong kind counts only when used."""
    node = declaration.node
    if isinstance(node, ast.FunctionHeader):
        if theirs.is_data and any(calls_to(module, cast(Header, declaration))):
            yield _Difference(node.name, "and called as a function", "as a variable", fixable=False)
    elif theirs.parameters is not None:
        if _is_accessed_as_scalar(module, declaration):
            yield _Difference(node.name, "and used as a variable", "as a function", fixable=False)
    elif theirs.thread_local not in (None, ours.thread_local):
        word = next((word for word in node.modifiers if word.text == "thread_local"), None)
        here, there = ("with", "without") if word else ("without", "with")
        yield _Difference(word or node.name, f"{here} `thread_local`", f"{there} it", fixable=False)


def _is_accessed_as_scalar(module: Module, variable: Statement[ast.Global]) -> bool:
    """Code that reads or patches a function on purpose declares it as `i8` or as an aggregate."""
    name, type_ = variable[variable.node.name], variable.node.value_type
    is_scalar = isinstance(type_, types.IntType | types.FloatType | types.PointerType)
    if not is_scalar or type_ is types.I8:
        return False
    return any(
        isinstance(access.node, ast.Load | ast.Store)
        and isinstance(pointer := access.node.pointer, ast.GlobalRef)
        and access[pointer] == name
        for function in all_functions(module, name)
        for access in function.statements
    )


def _is_stand_in(node: ast.FunctionHeader, name: str) -> bool:
    """clang writes `void ()` for a C++ function whose types are still incomplete."""
    is_blank = node.signature is types.FunctionType(types.VOID, (), False)
    return is_blank and names.bare(name).lstrip("\x01").startswith(("_Z", "?"))


def _listed(interface: Interface) -> str:
    items = [str(parameter.type) for parameter in interface.parameters or ()]
    return f"`({', '.join(items + ['...'] * interface.variadic)})`"


def _in_passing(
    place: ast.Node, what: str, ours: _Passed, theirs: _Passed
) -> Iterator[_Difference]:
    if ours.contents and theirs.contents and ours.contents is not theirs.contents:
        alike = str(ours.type) == str(theirs.type)
        here, there = (ours.contents, theirs.contents) if alike else (ours.type, theirs.type)
        yield _Difference(place, f"with `{here}` for {what}", f"with `{there}`")
    elif differing := ours.attributes.keys() ^ theirs.attributes.keys():
        own, other = (" ".join(sorted(differing & set(s.attributes))) for s in (ours, theirs))
        harmless = len(differing) == 1 and differing <= set(EXTENSIONS)
        here_text = f"with `{own}` on {what}" if own else f"with no `{other}` on {what}"
        yield _Difference(place, here_text, f"with `{other}`" if other else "with none", harmless)
    else:
        for name, size in ours.attributes.items():
            if size and (wanted := theirs.attributes[name]) and size != wanted:
                here_text = f"with `{name}` of {size} bytes on {what}"
                yield _Difference(place, here_text, f"with {wanted} bytes")


def _fixes(node: ast.Global, file: str, theirs: Interface) -> Iterator[Fix]:
    title = f"Declare it as {file} defines it"
    if isinstance(node, ast.Variable):
        yield Fix(title, [Edit(node.type_ref, str(theirs.result.type))])
    elif isinstance(node, ast.FunctionHeader) and theirs.declaration:
        before, after = theirs.declaration
        head = ast.between(_head_start(node), node.result.end)
        yield Fix(title, [Edit(head, before), Edit(node.parameter_list, after)])


def _head_start(node: ast.FunctionHeader) -> int:
    return next(
        part for part in (node.convention, *node.result_attributes, node.result) if part
    ).start


def _interface(module: Module, entity: Statement[ast.Global]) -> Interface:
    node = entity.node
    if not isinstance(node, ast.FunctionHeader):
        return _of_variable_or_alias(module, entity)
    parameters = tuple(_passed(module, p.type_ref.type, p.attributes) for p in node.parameters)
    return Interface(
        _passed(module, node.result.type, node.result_attributes),
        parameters,
        node.signature.variadic,
        conventions.spelling(convention_of(node)),
        None if node.is_declaration else _declaration(entity, node),
    )


def _of_variable_or_alias(module: Module, entity: Statement[ast.Global]) -> Interface:
    node, named = entity.node, _behind_aliases(module, entity)
    found = Interface(_passed(module, node.value_type, ()))
    if named and isinstance(named.node, ast.FunctionHeader):
        # `mergefunc` makes aliases of functions that differ in type, but pass values alike.
        is_plain = named.node.signature.erased is node.value_type.erased
        return _interface(module, named) if is_plain else found
    if named and isinstance(variable := named.node, ast.Variable):
        local = variable.has("thread_local")
        return found._replace(
            thread_local=local if local == node.has("thread_local") else None,
            is_data=not (variable.find("section") or variable.attributes),
        )
    return found


def _behind_aliases(module: Module, entity: Statement[ast.Global]) -> Statement[ast.Global] | None:
    """None if an alias names anything but a whole global."""
    found: Statement[ast.Global] | None = entity
    for _ in range(_MAX_NESTING):
        node = found.node if found else None
        if not (found and isinstance(node, ast.Alias) and node.keyword.text == "alias"):
            return found
        target = stripped(node.target, Through.WRAPPERS)
        found = (
            module.find(found[target], ast.Global) if isinstance(target, ast.GlobalRef) else None
        )
    return None


def _declaration(entity: Statement[ast.Global], node: ast.FunctionHeader) -> tuple[str, str] | None:
    if any(name.start < node.parameter_list.end for name in entity.form.all(ast.TypeName)):
        return None
    parameters = [" ".join(map(entity.text, (p.type_ref, *p.attributes))) for p in node.parameters]
    head = entity.text(ast.between(_head_start(node), node.result.end))
    return head, f"({', '.join(parameters + ['...'] * node.signature.variadic)})"


def _passed(module: Module, type_: types.Type, written: ast.Attributes) -> _Passed:
    attributes: dict[str, int | None] = {}
    for attribute in written:
        if isinstance(attribute, ast.Attribute) and attribute.name in ABI_ATTRIBUTES:
            size = size_of(module, attribute.type_ref.type) if attribute.type_ref else None
            attributes[attribute.name] = size.allocated if size else None
    return _Passed(type_, _contents(module, type_.erased, 0), attributes)


@derived
def _contents(module: Module, type_: types.Type, depth: int) -> types.Type | None:
    body = module.resolve(type_).erased
    if depth > _MAX_NESTING or isinstance(body, types.NamedType):
        return None
    if not isinstance(body, types.StructType | types.ArrayType):
        return body
    parts = [part for inner in body.parts if (part := _contents(module, inner, depth + 1))]
    if len(parts) < len(body.parts):
        return None
    if isinstance(body, types.ArrayType):
        return types.ArrayType(body.count, parts[0])
    return types.StructType(tuple(parts), body.packed)
