"""Signs that a text is a fragment, copied without the nodes or groups that it names."""

from ll_lsp.checking.finding import Related
from ll_lsp.syntax import Span, names

_MIN_MISSING = 3


def missing_from_fragment(uses: list[Span]) -> set[str]:
    """The names at these undefined uses, if they are enough to show that the text is a fragment."""
    missing = {names.canonical(use.text) for use in uses}
    return missing if len(missing) >= _MIN_MISSING else set()


def further_uses(uses: list[Span]) -> list[Related]:
    """The first uses of the next few names."""
    firsts: dict[str, Span] = {}
    for use in uses:
        firsts.setdefault(use.text, use)
    return [Related(use, f"`{name}` is not defined either") for name, use in firsts.items()][1:4]
