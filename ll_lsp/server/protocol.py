"""pygls's protocol, changed so that every request gets a reply, and none holds up the others.

Only this module uses private members of pygls, which is why its minor version is pinned: those
that start a handler, to run it in slices, and those that encode and send a message.
"""

import inspect
import json
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from ll_lsp.pausing import checkpoint, unbroken
from ll_lsp.server import encoding
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.slices import note_message
from ll_lsp.server.work import in_slices

T = TypeVar("T")

_log = logging.getLogger(__name__)

_OURS = (
    # pygls's documents split all of their text on each edit, and at characters that end no line.
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
)
_LONG_RESULT = 1_000_000
_WITHOUT_PARAMETERS: dict[str, object] = {types.SHUTDOWN: None, types.INITIALIZED: {}}


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """A refusal is an answer, and no fault to log."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self.stop: Callable[[], None] = lambda: None
        """Ends the conversation."""
        self.delay_for: Callable[[Any], Awaitable[None] | None] = lambda params: None
        """What a request with these parameters must wait for before its handler starts."""
        self.on_malformed: Callable[[str, Any], None] = lambda method, params: None
        """Hears of a notification that was dropped, with its parameters as JSON has them."""
        self.is_shut_down = False
        self._has_begun = False
        self._structure = converter.structure
        for method in _OURS:
            del self.fm.builtin_features[method]

    def notify_plainly(self, method: str, params: dict[str, Any]) -> None:
        with unbroken():  # Or a later notification could overtake it.
            text = self.encoded(params).text
        self._write(f'"method":"{method}","params":', text)

    def encoded(self, result: object) -> Encoded:
        return encoding.encoded(result, self._serialize_message)

    def structure(self, plain: dict[str, Any], kind: type[T]) -> T:
        return self._structure(plain, kind)

    def receive(self, body: bytes) -> None:
        note_message()
        try:
            data = json.loads(body.decode("utf-8", "surrogateescape"))
        except (ValueError, RecursionError) as error:
            self._refuse({"id": None}, types.ErrorCodes.ParseError, f"not JSON: {error}")
            return
        if not isinstance(data, dict) or data.get("jsonrpc") != self.VERSION:
            id_ = data.get("id") if isinstance(data, dict) else None
            self._refuse({"id": id_}, types.ErrorCodes.InvalidRequest, "not JSON-RPC 2.0")
        elif "method" not in data:
            self._receive_response(data)
        elif data["method"] == types.EXIT:
            self.stop()
        elif self.is_shut_down:
            self._refuse(data, types.ErrorCodes.InvalidRequest, "the server has shut down")
        elif not self._has_begun and data["method"] != types.INITIALIZE:
            self._refuse(data, types.ErrorCodes.ServerNotInitialized, "`initialize` comes first")
        else:
            self._receive_call(data)

    def _receive_call(self, data: dict[str, Any]) -> None:
        try:
            data["params"] = _WITHOUT_PARAMETERS.get(data["method"], data.get("params"))
            message = self.structure_message(data)
        except (JsonRpcException, TypeError):
            reason = f"malformed parameters for {data['method']}"
            self._refuse(data, types.ErrorCodes.InvalidParams, reason)
            if "id" not in data:
                self.on_malformed(data["method"], data.get("params"))
        else:
            self.handle_message(message)
            if "id" in data:
                self._has_begun |= data["method"] == types.INITIALIZE
                self.is_shut_down = data["method"] == types.SHUTDOWN

    def _receive_response(self, data: dict[str, Any]) -> None:
        try:
            self.handle_message(self.structure_message(data))
        except Exception:
            _log.exception("dropped a malformed response")

    def _refuse(self, data: dict[str, Any], code: types.ErrorCodes, reason: str) -> None:
        if "id" in data:
            error = {"code": code.value, "message": reason}
            self._send_data({"jsonrpc": self.VERSION, "id": data["id"], "error": error})
        else:
            _log.warning("dropped a notification: %s", reason)

    def _handle_request(self, msg_id: int | str, method_name: str, params: Any) -> None:
        handler = self.fm.features.get(method_name)
        if handler is None or method_name in self.fm.builtin_features:
            super()._handle_request(msg_id, method_name, params)
            return

        async def answer() -> Encoded:
            if delay := self.delay_for(params):
                await delay
            return await in_slices(partial(self._encoded_result, handler, params))

        self._execute_handler(msg_id, answer, partial(self._send_handler_result, msg_id=msg_id))

    def _execute_handler(
        self,
        msg_id: int | str,
        handler: Callable[..., Any],
        callback: Any,
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> None:
        if handler in self.fm.commands.values():
            command = partial(self._encoded_result, partial(handler, *args or (), **kwargs or {}))
            handler, args, kwargs = in_slices, (command,), {"may_repeat": False}
        super()._execute_handler(msg_id, handler, callback, args, kwargs)

    async def _encoded_result(self, handler: Callable[..., Any], *params: object) -> Encoded:
        result = handler(*params)
        if inspect.isawaitable(result):
            result = await result
        text = self.encoded(result)
        if len(text.text) > _LONG_RESULT:  # Freeing it and sending it are each a long step.
            del result
            checkpoint()
        return text

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        if isinstance(data, types.Range):
            return encoding.plain_range(data)
        return super()._serialize_message(data)

    def _send_response(
        self, msg_id: int | str, result: Any = None, error: types.ResponseError | None = None
    ) -> None:
        if not isinstance(result, Encoded):
            super()._send_response(msg_id, result, error)
            return
        self._write(f'"id":{json.dumps(msg_id)},"result":', result.text)

    def _write(self, fields: str, last_value: str) -> None:
        """The value may be many megabytes, and other requests wait while it is copied."""
        assert self.writer
        head, value = f'{{"jsonrpc":"2.0",{fields}'.encode(), last_value.encode()
        self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(head) + len(value) + 1, head))
        self.writer.write(value)
        self.writer.write(b"}")
