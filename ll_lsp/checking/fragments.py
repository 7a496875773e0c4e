"""Signs that a text is a fragment, copied without the nodes or groups that it names."""

from ll_lsp.checking.finding import Related
from ll_lsp.syntax import Span, names

_MIN_MISSING = 3


def missing_from_fragment(uses: list[Span]) -> set[str]:
    """The names at these undefined uses, if they are enough to show that the text is a fragment."""
    missing = {names.canonical(use.text) for use in uses}
    return missing if len(missing) >= _MIN_MISSING else set()


def further_uses(uses: list[Span]) -> list[Related]:
    return [Related(use, f"`{use.text}` is not defined either") for use in uses[1:4]]
