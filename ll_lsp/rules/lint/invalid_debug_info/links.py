"""What each field of a debug node may lead to."""

from typing import NamedTuple

from ll_lsp.analysis.debug_info.scopes import BLOCKS, DECLARATION
from ll_lsp.llvm import ALL, Releases, features
from ll_lsp.llvm.metadata import node_kinds
from ll_lsp.model.metadata.nodes import NULL, VALUE


class Link(NamedTuple):
    wanted: str
    """For a message: "a type"."""
    kinds: frozenset[str]
    releases: Releases = ALL
    is_list: bool = False
    """Whether the field holds a tuple, or null, and the rest is about its elements."""


def _link(wanted: str, *kinds: str, releases: Releases = ALL) -> Link:
    return Link(wanted, frozenset((*kinds, NULL)), releases)


def _a(kind: str, releases: Releases = ALL) -> Link:
    return _link(f"a `{kind}`", kind, releases=releases)


def _required(link: Link) -> Link:
    return link._replace(kinds=link.kinds - {NULL})


def _each(link: Link) -> Link:
    return _required(link)._replace(is_list=True)


TYPES = (
    *("!DIBasicType", "!DIDerivedType", "!DICompositeType", "!DISubroutineType"),
    *("!DIStringType", "!DISubrangeType", "!DIFixedPointType"),
)
_LOCAL_SCOPES = ("!DISubprogram", *BLOCKS)
_OTHER_SCOPES = ("!DIFile", "!DICompileUnit", "!DINamespace", "!DIModule", "!DICommonBlock")
_COMPUTED = ("!DILocalVariable", "!DIGlobalVariable", "!DIExpression")
_NOT_ENTITIES = {"!DILocation", "!DIExpression", "!DIGlobalVariableExpression", "!DIAssignID"}
_MACROS = ("!DIMacro", "!DIMacroFile")
_ENTITIES = set(node_kinds()).difference(_NOT_ENTITIES, _MACROS, ["!DIArgList"])

TYPE = _link("a type", *TYPES)
_FILE = _a("!DIFile")
_SCOPE = _link("a scope", *TYPES, *_LOCAL_SCOPES, *_OTHER_SCOPES, DECLARATION)
_CODE_SCOPE = _link("a subprogram's definition or a lexical block", *_LOCAL_SCOPES)
_LOCAL_SCOPE = _link("a subprogram or a lexical block", *_LOCAL_SCOPES, DECLARATION)
_CONSTANT = _link("an integer", VALUE)
_BOUND = _link("an integer, a variable or an expression", VALUE, *_COMPUTED)
_TYPED_BOUND = _BOUND._replace(kinds=_BOUND.kinds | {"!DIDerivedType"})
_COMPUTED_BOUND = _BOUND._replace(kinds=_BOUND.kinds - {VALUE})
_MACRO_LIST = _each(_link("a macro", *_MACROS))
_TEMPLATE_PARAMETERS = _each(
    _link("a template parameter", "!DITemplateTypeParameter", "!DITemplateValueParameter")
)
_BOUNDS = ("lowerBound", "upperBound", "stride")
_RETAINED = ("!DILocalVariable", "!DILabel")
_VARIABLE_OR_LABEL = _link(
    "a variable or label", *_RETAINED, releases=ALL - features.RETAINED_IMPORTS
)
_LOCAL_ENTITY = _link(
    "a local variable, a label or an import",
    *(*_RETAINED, "!DIImportedEntity"),
    releases=features.RETAINED_IMPORTS - features.RETAINED_TYPES,
)
_LOCAL_DEFINITION = _link(
    "a variable, a label, an import or a type",
    *(*_RETAINED, "!DIImportedEntity", "!DIGlobalVariableExpression", *TYPES),
    releases=features.RETAINED_TYPES,
)
_VALUE_TYPES = set(TYPES) - {"!DISubroutineType"}

LINKS: dict[str, list[tuple[str, Link]]] = {
    "!DILocation": [("scope", _CODE_SCOPE), ("inlinedAt", _a("!DILocation"))],
    "!DISubrange": [(name, _BOUND) for name in ("count", *_BOUNDS)],
    "!DIGenericSubrange": [(name, _COMPUTED_BOUND) for name in ("count", *_BOUNDS)],
    "!DISubrangeType": [
        *[(name, _TYPED_BOUND._replace(releases=features.MEMBER_BOUNDS)) for name in _BOUNDS[:2]],
        *[(name, _BOUND._replace(releases=ALL - features.MEMBER_BOUNDS)) for name in _BOUNDS[:2]],
        *[(name, _BOUND) for name in ("stride", "bias")],
        ("size", _CONSTANT),
        ("baseType", TYPE),
    ],
    "!DIBasicType": [("size", _CONSTANT)],
    "!DIFixedPointType": [("size", _CONSTANT)],
    "!DIDerivedType": [("file", _FILE), ("scope", _SCOPE), ("baseType", TYPE), ("size", _BOUND)],
    "!DICompositeType": [
        ("file", _FILE),
        ("scope", _SCOPE),
        ("baseType", TYPE),
        ("size", _BOUND),
        ("vtableHolder", TYPE),
        ("templateParams", _TEMPLATE_PARAMETERS),
        ("discriminator", _a("!DIDerivedType")),
    ],
    "!DISubroutineType": [("types", TYPE._replace(is_list=True))],
    "!DICompileUnit": [
        ("file", _FILE),
        ("enums", _each(_link("an enumeration", "!DICompositeType"))),
        ("retainedTypes", _each(_link(f"a type or {DECLARATION}", *TYPES, DECLARATION))),
        ("globals", _each(_a("!DIGlobalVariableExpression"))),
        ("imports", _each(_a("!DIImportedEntity"))),
        ("macros", _MACRO_LIST),
    ],
    "!DISubprogram": [
        ("scope", _SCOPE),
        ("file", _FILE),
        ("type", _a("!DISubroutineType")),
        ("containingType", TYPE),
        ("templateParams", _TEMPLATE_PARAMETERS),
        ("declaration", _link(DECLARATION, DECLARATION)),
        ("unit", _a("!DICompileUnit")),
        ("thrownTypes", _each(TYPE)),
        ("retainedNodes", _each(_VARIABLE_OR_LABEL)),
        ("retainedNodes", _each(_LOCAL_ENTITY)),
        ("retainedNodes", _each(_LOCAL_DEFINITION)),
    ],
    "!DILexicalBlock": [("scope", _CODE_SCOPE)],
    "!DILexicalBlockFile": [("scope", _CODE_SCOPE)],
    "!DICommonBlock": [("scope", _SCOPE), ("declaration", _a("!DIGlobalVariable"))],
    "!DINamespace": [("scope", _SCOPE)],
    "!DIMacroFile": [("file", _FILE), ("nodes", _MACRO_LIST)],
    "!DITemplateTypeParameter": [("type", TYPE)],
    "!DITemplateValueParameter": [("type", TYPE)],
    "!DIGlobalVariable": [
        ("scope", _SCOPE),
        ("file", _FILE),
        ("type", TYPE),
        ("declaration", _a("!DIDerivedType")),
    ],
    "!DILocalVariable": [
        ("scope", _LOCAL_SCOPE),
        ("file", _FILE),
        ("type", TYPE._replace(releases=ALL - features.LOCAL_TYPE_CHECK)),
        ("type", _link("a value's type", *_VALUE_TYPES, releases=features.LOCAL_TYPE_CHECK)),
    ],
    "!DILabel": [("scope", _LOCAL_SCOPE), ("file", _FILE)],
    "!DIGlobalVariableExpression": [
        ("var", _required(_a("!DIGlobalVariable"))),
        ("expr", _a("!DIExpression")),
    ],
    "!DIObjCProperty": [("type", TYPE), ("file", _FILE)],
    "!DIImportedEntity": [
        ("scope", _SCOPE),
        ("entity", _link("something that can be imported", *_ENTITIES, DECLARATION)),
    ],
}
