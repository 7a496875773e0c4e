"""Turns a change's refusal into the error reply that editors show."""

from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ll_lsp.edit.refusal import Refusal
from ll_lsp.syntax.names import as_unicode


@contextmanager
def refusals_reported() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        code = types.LSPErrorCodes.RequestFailed.value
        raise JsonRpcException(as_unicode(str(refusal)), code) from None
