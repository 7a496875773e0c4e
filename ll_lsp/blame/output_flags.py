"""The flags of `opt` that `blame` must set itself. A command that users paste often has some."""

from collections.abc import Iterable, Iterator

from ll_lsp.toolchain import ToolError

_SWITCHES = {
    "debug-pass-manager",
    "disable-output",
    "print-after-all",
    "print-before-all",
    "print-changed",
    "print-module-scope",
}
_WITH_VALUE = {
    "filter-passes",
    "filter-print-funcs",
    "ir-dump-directory",
    "o",
    "print-after",
    "print-after-pass-number",
    "print-before",
    "print-before-pass-number",
}


def without_output(arguments: Iterable[str]) -> Iterator[str]:
    """Leaves out those that only choose what `opt` writes, and where."""
    words = iter(arguments)
    for word in words:
        name, equals, _ = word.lstrip("-").partition("=") if word.startswith("-") else ("", "", "")
        if name == "opt-bisect-limit":
            raise ToolError("leave out `-opt-bisect-limit`, which `blame` sets itself")
        if name in _WITH_VALUE and not equals:
            next(words, None)
        elif name not in _WITH_VALUE | _SWITCHES:
            yield word
