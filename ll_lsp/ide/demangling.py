"""The source language's spelling of a linker name."""

from ll_lsp.syntax import names

_LANGUAGES = ("itanium", "rust", "msvc", "swift", "d")
_PREFIXES = ("_Z", "__Z", "___Z", "_R", "__R", "?", "$s", "$S", "_$s", "_D")


def demangled(name: str) -> str | None:
    """Of a global's or comdat's canonical name; None if it is not mangled, or badly."""
    mangled = names.bare(name).removeprefix("\x01")
    if not mangled.startswith(_PREFIXES):
        return None
    import demangle  # Slow to load, and many files have no mangled name.

    readable = demangle.demangle(mangled, language=_LANGUAGES)
    return None if readable == mangled else readable
