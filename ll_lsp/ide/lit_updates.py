"""Takes one function's check lines from what an update script made of a test."""

import re

from ll_lsp import lazy
from ll_lsp.edit import Refusal
from ll_lsp.model import Document, Function

_DEFINITION = lazy.regex(r".*?^[ \t]*\}[ \t]*$", re.MULTILINE | re.DOTALL)
"""The scripts end a function at the first brace that is alone on its line."""


def with_function_from(updated: str, document: Document, function: Function) -> str:
    """The document's text, with that definition as `updated` has it.

    The rest of `updated` is of no use: a script writes `--function` into the first line, which
    would narrow every later update, and judges which prefixes are unused by that function alone.
    """
    modules = (each for each in Document(updated).modules if each.name == function.module.name)
    entity = next((module.lookup(function.name) for module in modules), None)
    own = function.header.chunk
    old, new = _DEFINITION.match(own.text), entity and _DEFINITION.match(entity.chunk.text)
    if not (old and new):
        raise Refusal(f"cannot tell where {function.name} ends: update all checks instead")
    text = new[0] + own.text[old.end() :]
    return "".join(text if chunk is own else chunk.text for chunk in document.buffer.chunks)
