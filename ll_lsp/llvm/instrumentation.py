"""The globals that LLVM's own sanitizers and profilers add to a program."""

from ll_lsp import lazy

_NAME = lazy.regex(
    r"@__(?:[a-z]+san_|san(?:cov|itizer)_|memprof_|safestack_|llvm_(?:gcov|profile)_|prof(?:c|bm)_)"
)


def is_instrumentation(name: str) -> bool:
    """Whether it is a shadow, a counter or a runtime's function. The name may be in quotes."""
    return _NAME.match(name.replace('"', "", 1)) is not None
