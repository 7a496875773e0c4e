"""Which functions are a library's or the compiler's, and not the module's own. Names decide."""

from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.graphs.vertices import Vertex
from ll_lsp.ide.short_names.folding import path_of
from ll_lsp.ide.short_names.pieces import is_group, pieces_of
from ll_lsp.model import as_kind
from ll_lsp.syntax import ast, names

_RUNTIME = lazy.regex(r"llvm\.|__|_Unwind_|rust_eh_")
_STANDARD = lazy.regex(r"std|Swift|_[_A-Z]\w*|operator (?:new|delete).*")
"""C++ reserves names such as `__gnu_cxx`."""
_RUST_STANDARD = frozenset(("std", "core", "alloc", "hashbrown", "__rustc"))
_D_STANDARD = frozenset(("std", "core", "object"))
_RUST = lazy.regex(r"_?_R|_?_ZN.*17h[0-9a-f]{16}E")
_CRATE = lazy.regex(r"(\w+)\.[0-9a-f]+-cgu\.")


def is_library(function: Vertex) -> bool:
    bare, roots = names.bare(function.name), _roots(function.name)
    if _RUST.match(bare) and roots is not None:
        # A crate holds copies of the generic code of all the crates that it uses.
        crate = _CRATE.match(function.module.directive("source_filename") or "")
        if crate and crate[1] in roots:
            return False
        return bool(crate and function.has_body) or _RUST_STANDARD.issuperset(roots)
    if bare.startswith("_D") and roots:
        return roots[0] in _D_STANDARD
    header = as_kind(function.header, ast.FunctionHeader)
    if header and function.has_body and header.node.linkage == "external":
        return False
    return bool(_RUNTIME.match(bare) if roots is None else any(map(_STANDARD.fullmatch, roots)))


@lru_cache(maxsize=1 << 17)
def _roots(name: str) -> tuple[str, ...] | None:
    """A mangled name's outermost scope. Rust's `<Type as Trait>::f` has those of both."""
    readable = demangled(name)
    if readable is None:
        return None
    first, *rest = path_of(readable) or [""]
    if not is_group(first, "<"):
        return (first if rest or first.startswith("operator") else "",)
    pieces = ["", *pieces_of(first[1:-1])]
    triples = zip(pieces, pieces[1:], pieces[2:], strict=False)
    return tuple(word for before, word, after in triples if after == "::" and before != "::")
