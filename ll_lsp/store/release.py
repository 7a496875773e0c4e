"""What syntax shows of the release that a module was written for."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.llvm import ALL, DEFAULT, NEWEST, Releases, features, floats
from ll_lsp.llvm.releases import is_newer, since
from ll_lsp.llvm.types import FloatType
from ll_lsp.store.constructs import Construct, constructs
from ll_lsp.store.implied_pointees import releases_implying
from ll_lsp.syntax import Form, ast, per_pattern

_LLVMLITE = lazy.regex(r'^; ModuleID = "|%"\.[0-9]+"', re.MULTILINE)
"""LLVM itself puts a module's name in single quotes, and a name such as `%.1` in none."""
_XLA = "; ModuleID = '__compute_module"
"""XLA follows LLVM's main branch, so an inexact decimal in its dump is no slip of a hand."""
_EXPECTS_REJECTION = lazy.regex(r"RUN: *not +(?:--crash +)?(?:llvm-as|opt)\b")


class Evidence(NamedTuple):
    readers: Releases = ALL
    """The releases that read all of the syntax."""
    typed_pointers: bool = False
    opaque_pointers: bool = False
    symbolic_spaces: bool = False
    by_llvmlite: bool = False
    """llvmlite writes typed pointers whichever LLVM it has, so they show no age."""
    newest: bool = False
    """Whether some of the syntax is newer than the default release."""
    inexact_decimals: bool = False
    """They show the newest release if LLVM printed them, as it did those in a pass log."""
    predates_opaque_pointers: bool = False
    """Whether some construct is read by no release that has opaque pointers."""

    @staticmethod
    def combined(parts: Iterable["Evidence"]) -> "Evidence":
        return _combined(frozenset(parts))


@lru_cache(maxsize=256)
def _combined(parts: frozenset[Evidence]) -> Evidence:
    return Evidence(
        ALL.intersection(*(part.readers for part in parts)),
        any(part.typed_pointers for part in parts),
        any(part.opaque_pointers for part in parts),
        any(part.symbolic_spaces for part in parts),
        any(part.by_llvmlite for part in parts),
        any(part.newest for part in parts),
        any(part.inexact_decimals for part in parts),
        any(part.predates_opaque_pointers for part in parts),
    )


@per_pattern
def evidence_of(form: Form) -> Evidence:
    terminals = {token.type for token in form.tokens}
    readable = [found.releases for found in constructs(form)]
    readers = releases_implying(form.node)
    return _evidence(
        readers.intersection(*filter(None, readable)) if readable else readers,
        "STAR" in terminals and any(ref.starred for ref in form.all(ast.TypeRef)),
        "PTR" in terminals,
        "ADDRSPACE" in terminals and any(space.symbol for space in form.all(ast.AddressSpace)),
        False,
        bool(newest_syntax(form)),
        "FLOAT" in terminals and bool(inexact_decimals(form)),
        any(map(features.OPAQUE_POINTERS.isdisjoint, readable)),
    )


_evidence = cache(Evidence)
"""Equal evidence is one object, which is quicker to compare."""


def newest_syntax(form: Form) -> list[Construct]:
    """What shows that a statement is newer than the default release."""
    node = form.node
    if isinstance(node, ast.Directive) and node.value and node.target.startswith("amdgpu"):
        # Older releases read any triple, so this one is a sign without being a construct.
        return [Construct(node.value, "an `amdgpu` triple", features.AMDGPU_TRIPLES)]
    return [found for found in constructs(form) if is_newer(found.releases)]


def inexact_decimals(form: Form) -> list[Construct]:
    """The newest release rounds these. They are a common slip too, so alone they show nothing."""
    return [
        Construct(value, "an inexact decimal", features.ROUNDED_DECIMALS)
        for value in form.all(ast.Float)
        if isinstance(value.type, FloatType) and floats.needs_rounding(value.text, value.type)
    ]


def in_context(evidence: Evidence, opening: str) -> Evidence:
    """Weighs the syntax by what the module's first lines say of who wrote it."""
    were_rounded = evidence.inexact_decimals and opening.startswith(_XLA)
    evidence = evidence._replace(
        by_llvmlite=bool(_LLVMLITE.search(opening)),
        newest=evidence.newest or were_rounded,
        inexact_decimals=were_rounded,
    )
    # A lit test that expects rejection uses removed syntax on purpose, so that shows no age.
    if evidence.readers and max(evidence.readers) < DEFAULT and _EXPECTS_REJECTION.search(opening):
        return evidence._replace(readers=since(min(evidence.readers)))
    return evidence


def apparent_release(evidence: Evidence) -> int:
    """The default release, unless the syntax shows that the file is older or newer."""
    if evidence.newest or evidence.inexact_decimals:
        return NEWEST
    typed = evidence.readers & features.TYPED_POINTERS
    is_dated = not evidence.by_llvmlite or max(evidence.readers, default=DEFAULT) in typed
    if typed and is_dated and evidence.typed_pointers and not evidence.opaque_pointers:
        return min(typed, key=lambda release: abs(release - max(features.TYPED_BY_DEFAULT)))
    return min(max(possible_releases(evidence), default=DEFAULT), DEFAULT)


def possible_releases(evidence: Evidence) -> Releases:
    """The releases that the file may be meant for, as far as its syntax shows."""
    if evidence.newest:
        return evidence.readers & {NEWEST}
    return evidence.readers & (features.OPAQUE_POINTERS if evidence.opaque_pointers else ALL)


def has_typed_pointers(evidence: Evidence, release: int) -> bool:
    """Whether `release` tells this module's pointers apart by their pointees."""
    if release in features.EXPERIMENTAL_PTR:
        return True
    if evidence.opaque_pointers or release not in features.TYPED_POINTERS:
        return False
    return evidence.typed_pointers or release in features.TYPED_BY_DEFAULT
