"""Declarations that disagree with their definition in a file that they are linked with.

The engine sees one document, so whoever knows the other files calls `check_declarations`.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from ll_lsp.analysis.call_mismatches import EXTENSIONS
from ll_lsp.analysis.callees import calls_to
from ll_lsp.analysis.interfaces import Interface, Passed, interface_of
from ll_lsp.checking import Diagnostic, Fix, Rule, Severity
from ll_lsp.checking.diagnostic import judged
from ll_lsp.edit import Edit
from ll_lsp.edit.redeclaring import Redeclaration, redeclared
from ll_lsp.llvm import conventions, types
from ll_lsp.model import Document, Header, Module, all_functions, derived
from ll_lsp.syntax import Statement, ast, names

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
    fix="Gives the declaration and all its calls the definition's signature, and adds the named "
    "types that this needs. Values are cast, or go through an `alloca` where one side has `byval` "
    "or `sret`. Unsafe: the definition may be what is wrong.",
)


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


def _check(
    module: Module, declaration: Statement[ast.Global], name: str, definitions: Definitions
) -> Diagnostic | None:
    """Of several definitions the linker picks one, so agreeing with any is enough."""
    compared = []
    for file, theirs in definitions(name):
        ours = interface_of(module, declaration)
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
        fixes=lambda: _fixes(module, declaration, file, theirs) if worst.fixable else (),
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
    own, other = map(conventions.spelling, (ours.convention, theirs.convention))
    if own != other and not conventions.may_be_alike(ours.convention, theirs.convention):
        here, there = f"with the convention `{own}`", f"with `{other}`"
        yield _Difference(node.convention or node.name, here, there)
    returns_a_value = any(side.result.type is not types.VOID for side in (ours, theirs))
    if returns_a_value and any(map(_returns_in_memory, (ours, theirs))):
        yield _Difference(node.result, _returning(ours), _returning(theirs))
    is_unprototyped = ours.variadic and all(p.in_memory == "sret" for p in ours.passed[1:])
    if is_unprototyped and not theirs.variadic:
        return  # C's `int f();` says nothing of the parameters.
    if (len(node.parameters), ours.variadic) != (len(theirs.parameters), theirs.variadic):
        here, there = f"with the parameters {_listed(ours)}", f"with {_listed(theirs)}"
        yield _Difference(node.parameter_list, here, there)
        return
    places = [("the result", node.result)] + [
        (f"parameter {number}", parameter) for number, parameter in enumerate(node.parameters, 1)
    ]
    for (what, place), *sides in zip(places, ours.passed, theirs.passed, strict=True):
        yield from _in_passing(place, what, *sides)


def _returns_in_memory(interface: Interface) -> bool:
    is_void = interface.result.type is types.VOID
    return is_void and any(each.in_memory == "sret" for each in interface.passed)


def _returning(interface: Interface) -> str:
    if not _returns_in_memory(interface):
        return f"to return `{interface.result.type}`"
    pointer = next(each for each in interface.passed if each.in_memory == "sret")
    return f"to return its result through `{_spelled(pointer)}`"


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
    items = list(map(_spelled, interface.passed[1:]))
    return f"`({', '.join(items + ['...'] * interface.variadic)})`"


def _spelled(value: Passed) -> str:
    """Its type, with `byval` or the like."""
    pointee = f"({value.pointee})" if value.pointee else ""
    return f"{value.type} {value.in_memory}{pointee}" if value.in_memory else str(value.type)


def _in_passing(place: ast.Node, what: str, ours: Passed, theirs: Passed) -> Iterator[_Difference]:
    if not ours.has_type_of(theirs):
        here, there = _spelled(ours), _spelled(theirs)
        if here == there:
            here, there = str(ours.contents), str(theirs.contents)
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


def _fixes(
    module: Module, declaration: Statement[ast.Global], file: str, theirs: Interface
) -> Iterator[Fix]:
    title = f"Declare it as {file} defines it"
    if isinstance(declaration.node, ast.Variable):
        yield Fix(title, [Edit(declaration.node.type_ref, str(theirs.result.type))])
    else:
        found = redeclared(module, cast(Header, declaration), theirs)
        yield Fix(title + _about_calls(found), found.changes)


def _about_calls(found: Redeclaration) -> str:
    total = found.adapted + found.left
    calls = "its call" if total == 1 else f"its {total} calls"
    if not found.adapted:
        return f", but leave {calls}" if found.left else ""
    some = f"{found.adapted} of " if found.left else ""
    fillers = " and ".join(f"`{filler}`" for filler in found.fillers)
    return f", and change {some}{calls}" + (f", with {fillers} for what is missing" * bool(fillers))
