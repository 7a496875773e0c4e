"""Our errors and warnings about one state of the module, in a form that can be compared."""

import asyncio
import re
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.checking.ordering import in_order
from ll_lsp.checking.registry import checks_for
from ll_lsp.model import Document
from ll_lsp.passlog.certainty import UNDEFINED_BEHAVIOUR
from ll_lsp.rules.verify.internal_error import INTERNAL_ERROR
from ll_lsp.syntax.patterns import LOOSE_NAME
from ll_lsp.workspace import checker
from ll_lsp.workspace.report import Entry, entry_of

_DEFINITION = lazy.regex(rf"^define [^@\n]*(@{LOOSE_NAME})", re.MULTILINE)
_LOCAL = lazy.regex(f"%{LOOSE_NAME}")


class Finding(NamedTuple):
    entry: Entry
    function: str | None

    @property
    def code(self) -> str:
        return self.entry.code

    @property
    def is_error(self) -> bool:
        return self.entry.severity is Severity.ERROR

    @property
    def is_undefined_behaviour(self) -> bool:
        return self.code in UNDEFINED_BEHAVIOUR and not self.is_error

    @property
    def key(self) -> tuple[str, str | None, str]:
        """The same in every state, however the values are numbered."""
        return self.code, self.function, _LOCAL.sub("%", self.entry.message)


async def findings_in(document: Document, path: str = "") -> list[Finding]:
    steps = []
    for step in checker.check_in_steps(document, checks_for(None)):
        steps.append(step)
        await asyncio.sleep(0)
    return [
        Finding(entry_of(path, document.buffer, found, with_fixes=False), _function_of(found))
        for found in in_order(document, steps)
        if found.severity in (Severity.ERROR, Severity.WARNING)
        and found.code != INTERNAL_ERROR.code
    ]


def _function_of(diagnostic: Diagnostic) -> str | None:
    definition = _DEFINITION.search(diagnostic.span.chunk.text)
    return definition[1] if definition else None
