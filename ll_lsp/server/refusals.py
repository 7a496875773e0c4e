"""Turns a refusal, or a missing program, into the error reply that editors show."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ll_lsp.edit import Refusal
from ll_lsp.syntax.names import as_unicode
from ll_lsp.toolchain import ToolError


@contextmanager
def refusals_reported(tell: Callable[[str], None] | None = None) -> Iterator[None]:
    """`tell` gets the reason too."""
    try:
        yield
    except (Refusal, ToolError) as refusal:
        reason = as_unicode(str(refusal))
        if tell:
            tell(reason)
        code = types.LSPErrorCodes.RequestFailed.value
        raise JsonRpcException(reason, code) from None
