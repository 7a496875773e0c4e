"""Linkage, visibility, DLL storage and comdats that contradict each other or their global.

Mirrors `LLParser::parseFunctionHeader`, and `Verifier::visitGlobalValue` and `visitComdat`.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, statement_check
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.model import Module
from ll_lsp.model.constants import is_plainly_not_zero
from ll_lsp.syntax import Statement, ast, names

INVALID_LINKAGE = Rule(
    "invalid-linkage",
    Severity.ERROR,
    "Reports a linkage, visibility, DLL storage class or comdat that a global cannot have.",
    why="These tell the linker what to do with a symbol, and some contradict others: a declaration "
    "is defined elsewhere, so it cannot be `internal`; an `internal` symbol is never seen, so it "
    "has no visibility.",
    bad="declare internal void @helper()",
    good="declare void @helper()",
    fix="Removes one of the two words that conflict. Unsafe: the other may be the mistake.",
)

_LOCAL = ("private", "internal")
_NOT_ZERO = "a `common` variable must start as zero"
_COFF = lazy.regex(r"^[^-]*-[^-]*-(?:(?:windows|win32|uefi)(?!.*(?:elf|macho)$)|.*-\w*(?<!x)coff$)")


class _Conflict(NamedTuple):
    culprit: ast.Node
    message: str
    releases: Releases = ALL


def _conflicts(node: ast.Global) -> Iterator[_Conflict]:
    words = {word.text: word for word in node.modifiers}
    if node.linkage in words:
        yield from _linkage(node, words[node.linkage])
    visibility = words.get("hidden") or words.get("protected")
    imported, exported = words.get("dllimport"), words.get("dllexport")
    if node.linkage in _LOCAL:
        unseen = f"no other file sees a symbol that is `{node.linkage}`, so it cannot be"
        if visibility:
            yield _Conflict(visibility, f"{unseen} `{visibility.text}`")
        if exported:
            yield _Conflict(exported, f"{unseen} `dllexport`", features.DLLEXPORT_CHECK)
    if exported and "hidden" in words:
        message = "an exported symbol cannot be `hidden`"
        yield _Conflict(words["hidden"], message, features.DLLEXPORT_CHECK)
    if imported:
        if own := visibility or words.get("dso_local"):
            yield _Conflict(own, f"a symbol from another DLL cannot be `{own.text}`")
        if not node.is_declaration and node.linkage != "available_externally":
            releases = features.IFUNC_GLOBAL_CHECK if node.keyword.text == "ifunc" else ALL
            yield _Conflict(imported, "what is defined here cannot be `dllimport`", releases)
    if comdat := node.find("comdat"):
        if node.is_declaration or node.linkage == "available_externally":
            yield _Conflict(comdat, "a comdat holds only what this file emits: not a declaration")
        if node.linkage == "common":
            yield _Conflict(comdat, "a `common` variable cannot be in a comdat")


def _linkage(node: ast.Global, word: ast.Word) -> Iterator[_Conflict]:
    kind, linkage = node.keyword.text, word.text
    if isinstance(node, ast.Variable):
        yield from _variable_linkage(node, word)
    elif linkage in ("appending", "common"):
        releases = features.IFUNC_LINKAGE_CHECK if kind == "ifunc" and linkage == "common" else ALL
        yield _Conflict(word, f"only a variable can be `{linkage}`", releases)
    elif kind == "declare" and linkage not in ("external", "extern_weak"):
        yield _Conflict(word, f"a function that is `{linkage}` needs a body")
    elif kind != "declare" and linkage == "extern_weak":
        releases = features.IFUNC_LINKAGE_CHECK if kind == "ifunc" else ALL
        yield _Conflict(word, "`extern_weak` is for declarations; a definition is `weak`", releases)
    elif isinstance(node, ast.Alias) and linkage == "available_externally":
        is_ifunc = kind == "ifunc"
        releases = features.IFUNC_LINKAGE_CHECK if is_ifunc else ALL - features.AVAILABLE_ALIASES
        yield _Conflict(word, f"an {kind} cannot be `{linkage}`", releases)


def _variable_linkage(node: ast.Variable, word: ast.Word) -> Iterator[_Conflict]:
    if word.text == "appending" and not isinstance(node.value_type, types.ArrayType):
        yield _Conflict(word, "only an array can be `appending`")
    if word.text != "common" or node.initializer is None:
        return
    if node.keyword.text == "constant":
        yield _Conflict(word, "a constant cannot be `common`")
    value = node.initializer
    is_empty_array = isinstance(value, ast.Aggregate) and value.opener == "[" and not value.elements
    if is_plainly_not_zero(value) or is_empty_array:
        yield _Conflict(word, _NOT_ZERO)


@statement_check(INVALID_LINKAGE, on=ast.Global, when=lambda node: next(_conflicts(node), None))
def conflict(module: Module, statement: Statement[ast.Global], node: ast.Global) -> Findings:
    for culprit, message, releases in _conflicts(node):
        if module.release in releases:
            fixes = partial(_remove, statement, culprit)
            return [INVALID_LINKAGE.at(culprit, message, releases=releases, fixes=fixes)]
    return ()


def _is_common_string(node: ast.Variable) -> bool:
    return node.linkage == "common" and isinstance(node.initializer, ast.CString)


@statement_check(INVALID_LINKAGE, on=ast.Variable, when=_is_common_string)
def common_string(module: Module, statement: Statement, node: ast.Variable) -> Findings:
    value = node.initializer
    if isinstance(value, ast.CString) and any(names.string_bytes(statement[value])):
        yield INVALID_LINKAGE.at(value, _NOT_ZERO)


def _remove(statement: Statement[ast.Global], part: ast.Node) -> list[Fix]:
    title = f"Remove `{statement.text(part)}`"
    before = max((t for t in statement.form.tokens if t.end <= part.start), key=lambda t: t.end)
    if before.text == ",":
        return [Fix(title, [Edit(ast.between(before.start, part.end), "")])]
    return [Fix(title, [edits.remove_word(statement.span(part))])]


def _has_own_comdat(node: ast.Global) -> bool:
    comdat = node.find("comdat")
    return comdat is not None and comdat.value is None


@statement_check(INVALID_LINKAGE, on=ast.Global, when=_has_own_comdat)
def nameless_comdat(module: Module, statement: Statement[ast.Global], node: ast.Global) -> Findings:
    name, comdat = statement[node.name], node.find("comdat")
    if comdat and (names.is_numbered(name) or name == '@""'):
        message = "a bare `comdat` takes its global's name, and this global has none"
        yield INVALID_LINKAGE.at(comdat, message)


@statement_check(INVALID_LINKAGE, on=ast.Comdat)
def private_key(module: Module, statement: Statement[ast.Comdat], node: ast.Comdat) -> Findings:
    is_coff = _COFF.search(module.triple) is not None
    if not is_coff and module.release in features.PRIVATE_COMDATS:
        return
    key = module.find("@" + statement[node.name][1:], ast.Global)
    if key and key.node.linkage == "private":
        yield INVALID_LINKAGE.at(
            node.name,
            "the global that a comdat is named after needs a symbol, so it cannot be `private`",
            releases=ALL if is_coff else ALL - features.PRIVATE_COMDATS,
            related=[Related(key.span(key.node.name), "it is `private` here")],
        )
