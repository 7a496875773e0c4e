"""The values that string attributes may have, and the releases that check each."""

from collections.abc import Collection
from typing import NamedTuple

from ll_lsp.llvm import features
from ll_lsp.llvm.releases import Releases, between, since


class _Syntax(NamedTuple):
    pattern: str
    wanted: str
    releases: Releases
    choices: Collection[str] = ()


def _one_of(choices: str, releases: Releases, optional: bool = False) -> _Syntax:
    words = choices.split()
    pattern = "|".join(words) + "|" * optional
    return _Syntax(pattern, " or ".join(f'`"{word}"`' for word in words), releases, words)


def _boolean(releases: Releases) -> _Syntax:
    return _one_of("true false", releases, optional=True)


_DENORMAL = "(ieee|preserve-sign|positive-zero|dynamic)?"
_DENORMAL_MODES = _Syntax(
    f"{_DENORMAL}(,{_DENORMAL})?",
    "one or two of `ieee`, `preserve-sign`, `positive-zero` and `dynamic`, with a comma between",
    between(20, 22),
)
BOOLEANS = {
    **dict.fromkeys(
        (
            *("less-precise-fpmad", "no-jump-tables", "no-signed-zeros-fp-math"),
            *("no-inline-line-tables", "profile-sample-accurate", "use-sample-profile"),
        ),
        _boolean(since(13)),
    ),
    **dict.fromkeys(("no-infs-fp-math", "no-nans-fp-math"), _boolean(between(13, 22))),
    "unsafe-fp-math": _boolean(between(13, 21)),
    "approx-func-fp-math": _boolean(between(15, 21)),
    "loader-replaceable": _boolean(since(21)),
    "marked_for_windows_hot_patching": _boolean(since(21)),
    "allow_direct_access_in_hot_patch_function": _boolean(since(21)),
}
"""The Boolean attributes, which are checked on parameters and results too."""
SYNTAXES = {
    **BOOLEANS,
    "frame-pointer": _one_of("all non-leaf none reserved non-leaf-no-reserve", since(10)),
    "sign-return-address": _one_of("all non-leaf none", since(18)),
    "sign-return-address-key": _one_of("a_key b_key", since(18)),
    "branch-target-enforcement": _boolean(since(18)),
    "branch-protection-pauth-lr": _boolean(since(19)),
    "guarded-control-stack": _boolean(since(19)),
    "denormal-fp-math": _DENORMAL_MODES,
    "denormal-fp-math-f32": _DENORMAL_MODES,
    "patchable-function-entry-section": _Syntax("(?s:.+)", "a section's name", since(21)),
    "alloc-variant-zeroed": _Syntax("(?s:.+)", "a function's name", features.ALLOC_VARIANT_ZEROED),
    "target-features": _Syntax(
        "([-+][^,]*(,[-+][^,]*)*)?", "a list of features that each start with `+` or `-`", since(22)
    ),
}
NUMBERS = {
    "patchable-function-entry": since(10),
    "patchable-function-prefix": since(10),
    "warn-stack-size": since(13),
}
LATER_FRAME_POINTERS = {"reserved": since(19), "non-leaf-no-reserve": since(22)}
