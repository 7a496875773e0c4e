"""Code actions that answer no diagnostic.

Every module here is found by the server, and has
`actions(document: Document, where: Range) -> Iterable[Action]`. That runs at each move of the
cursor, so it decides cheaply and leaves the work to `Action.edits`.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ll_lsp.edit import Change


class Action(NamedTuple):
    title: str
    kind: str
    """As LSP spells them: `refactor.rewrite`, `refactor.extract`, `source.NAME`."""
    edits: Callable[[], Iterable[Change] | str]
    """Changes, `LinkedChanges` for several files, or the document's whole new text."""
    remark: str = ""
    """Follows the title, and says which other files change: see `edit.linked_files`."""
    is_answer: bool = False
    """Whether it changes nothing: the title answers a question, and choosing it shows the title."""
