"""Uses of globals, types, comdats, metadata and attribute groups that are not defined."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, chunk_check, statement_check
from ll_lsp.checking.finding import Finding, Fix, Related, Rule, Severity
from ll_lsp.edit import edits
from ll_lsp.llvm import features, intrinsics, upgrades
from ll_lsp.llvm.releases import ALL, NEWEST
from ll_lsp.model.bodies import statements_by_form, statements_in
from ll_lsp.model.intrinsic_calls import identify
from ll_lsp.model.module import Module
from ll_lsp.rules.verify import undefined_metadata as stripping
from ll_lsp.rules.verify.undefined_global import fixes as symbol_fixes
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Form, Span, Statement, per_form

UNDEFINED_GLOBAL = Rule(
    "undefined-global",
    Severity.ERROR,
    "Reports an `@name` that the module neither defines nor declares.",
    why="LLVM refuses to read the module. Whatever lives in another module needs a declaration in "
    "this one; from LLVM 18, an intrinsic that is only called does not.",
    bad="define void @f() {\n  call void @exit(i32 0)\n  ret void\n}",
    good="declare void @exit(i32)\ndefine void @f() {\n  call void @exit(i32 0)\n  ret void\n}",
    fix="Uses the nearest name of the right type, or declares it as it is used (an intrinsic with "
    "its true signature). A well-known C function gets its real signature, unless the call has "
    "another number or kind of arguments. Unsafe: it guesses.",
)
UNDEFINED_TYPE = Rule(
    "undefined-type",
    Severity.ERROR,
    "Reports a named type that the module does not define.",
    why="LLVM refuses to read the module.",
    bad="@origin = external global %point",
    good="%point = type { i32, i32 }\n@origin = external global %point",
    fix="Uses the nearest name. Unsafe: it guesses.",
)
UNDEFINED_COMDAT = Rule(
    "undefined-comdat",
    Severity.ERROR,
    "Reports a comdat that the module does not define.",
    why="LLVM refuses to read the module. A bare `comdat` means the one with the global's own "
    "name.",
    bad="@once = global i32 0, comdat",
    good="$once = comdat any\n@once = global i32 0, comdat",
    fix="Uses the nearest name, or defines it as `comdat any`. Unsafe: it guesses.",
)
UNDEFINED_METADATA = Rule(
    "undefined-metadata",
    Severity.ERROR,
    "Reports a `!N` that the module does not define.",
    why="LLVM refuses to read the module. Where three or more nodes are missing, as in a fragment "
    "that was pasted without its metadata, one finding stands for all.",
    bad="@g = global i32 0, !note !12",
    good='@g = global i32 0, !note !12\n!12 = !{!"kept"}',
    fix="Drops the attachment, or strips all that refers to missing nodes. Unsafe: the nodes may "
    "have been meant to be there.",
    summarise=lambda module, places: missing_metadata(module, places),
)
UNDEFINED_ATTRIBUTE_GROUP = Rule(
    "undefined-attribute-group",
    Severity.WARNING,
    "Reports a `#N` that the module does not define.",
    why="LLVM takes the group to be empty and says nothing. The function silently loses "
    "`noinline`, `convergent`, its target features or whatever the group held. Where three or more "
    "groups are missing, one finding stands for all.",
    bad="declare void @f() #3",
    good="declare void @f() #3\nattributes #3 = { nounwind }",
    fix="Removes the reference. Unsafe: the group may only be missing from a paste.",
    summarise=lambda module, places: missing_groups(module, places),
)

_FRAGMENT = 3
"""How many missing names of one kind show that the text is a fragment."""


@per_form
def _symbol_slots(form: Form) -> list[int]:
    return [use.slot for use in form.symbol_uses if not isinstance(use, ast.SummaryRef)]


@chunk_check(
    UNDEFINED_GLOBAL,
    UNDEFINED_ATTRIBUTE_GROUP,
    UNDEFINED_METADATA,
    UNDEFINED_TYPE,
    UNDEFINED_COMDAT,
)
def undefined_symbols(module: Module, chunk: Chunk) -> Findings:
    groups = statements_by_form(module, chunk).items()
    missing = module.undefined(
        {s.slots[slot] for form, group in groups for slot in _symbol_slots(form) for s in group}
    )
    for statement in statements_in(module, chunk) if missing else ():
        for use in statement.form.symbol_uses:
            if statement[use] in missing:
                yield from _report(module, statement, use)


def _report(module: Module, statement: Statement[ast.Node], use: ast.Symbol) -> Iterator[Finding]:
    name, span = statement[use], statement.span(use)
    message = f"`{name}` is not defined in this module"
    releases = ALL
    if isinstance(use, ast.GlobalRef):
        rule, message = UNDEFINED_GLOBAL, f"`{name}` is neither defined nor declared in this module"
        node = statement.node
        if isinstance(node, ast.Call) and node.callee is use and _is_intrinsic(module, name):
            is_old = identify(module, name, node.signature).upgrade
            implicit = features.IMPLICIT_UPGRADES if is_old else features.IMPLICIT_DECLARATIONS
            if module.release in implicit or not module.pinned:
                return
            releases = ALL - implicit
            message = f"`{name}` needs a declaration before LLVM {min(implicit)}"
    elif isinstance(use, ast.GroupRef):
        rule = UNDEFINED_ATTRIBUTE_GROUP
        message += "; LLVM silently takes it to be empty, so its attributes are lost"
    elif isinstance(use, ast.MetadataRef):
        rule = UNDEFINED_METADATA
    else:
        rule = UNDEFINED_TYPE if isinstance(use, ast.TypeName) else UNDEFINED_COMDAT
    yield rule.at(
        span, message, releases=releases, fixes=lambda: symbol_fixes.fixes(module, statement, use)
    )


def _is_intrinsic(module: Module, name: str) -> bool:
    bare = names.bare(name)
    if not bare.startswith(intrinsics.PREFIX):
        return False
    releases = [module.release] if module.pinned else [NEWEST, module.release]
    return any(intrinsics.lookup(bare, r) or upgrades.is_old_name(bare, r) for r in releases)


@statement_check(
    UNDEFINED_COMDAT,
    on=ast.Global,
    when=lambda node: (found := node.find("comdat")) and not found.value,
)
def own_comdat(module: Module, statement: Statement[ast.Global], node: ast.Global) -> Findings:
    name, comdat = "$" + statement[node.name][1:], node.find("comdat")
    if comdat and not names.is_numbered(name) and module.undefined({name}):
        yield UNDEFINED_COMDAT.at(
            comdat,
            f"a bare `comdat` means `{name}`, which is not defined in this module",
            fixes=lambda: [symbol_fixes.define_comdat(statement, name)],
        )


def missing_metadata(module: Module, places: list[Span]) -> Finding | None:
    missing = {names.canonical(place.text) for place in places}
    if len(missing) < _FRAGMENT:
        return None
    return UNDEFINED_METADATA.at(
        places[0],
        f"{len(missing)} metadata nodes, used in {len(places)} places, are not defined; this looks "
        "like a fragment that was copied without its metadata",
        related=_further(places),
        fixes=lambda: [Fix("Strip the missing metadata", stripping.without(module, missing))],
    )


def missing_groups(module: Module, places: list[Span]) -> Finding | None:
    missing = {names.canonical(place.text) for place in places}
    if len(missing) < _FRAGMENT:
        return None
    return UNDEFINED_ATTRIBUTE_GROUP.at(
        places[0],
        f"{len(missing)} attribute groups, used in {len(places)} places, are not defined; LLVM "
        "silently takes them to be empty, so their attributes are lost",
        related=_further(places),
        fixes=lambda: [Fix("Remove all missing groups", map(edits.remove_word, places))],
    )


def _further(places: list[Span]) -> list[Related]:
    return [Related(place, f"`{place.text}` is not defined either") for place in places[1:4]]
