"""A long request holds up no other, and answers about a whole file follow its edits."""

from lsprotocol import types

from ll_lsp.edit.printing import applied
from ll_lsp.ide.formatting import formatted
from ll_lsp.model import Document
from ll_lsp.server.features.formatting import _merged_if_many
from tests.server.asking import ask_about
from tests.server.session import PULL

UNFORMATTED = "".join(
    f"define i32 @f{n}(i32 %x) {{\n%y = add i32 %x,{n % 9}\nret i32 %y\n}}\n" for n in range(4000)
)
MODULE = """
    %pair = type { i8, i8 }
    @"line\\22: 1" = global i8 0
    define void @_Z1fv() {
    entry:
      call void @_Z1gv()
      ret void
    }
    define void @_Z1gv() {
      ret void
    }
    declare void @h()
"""


async def test_a_plain_handler_lets_others_by_and_ends_at_an_edit_or_a_cancellation(session):
    file, protocol = session.open(UNFORMATTED), session.client.protocol
    await file.diagnostics()
    formatting = types.DocumentFormattingParams(file.id, types.FormattingOptions(2, True))
    hover = types.HoverParams(file.id, file.position("%x"))
    answered = []

    def send(method, params, **options):
        request = protocol.send_request(method, params, **options)
        request.add_done_callback(answered.append)
        return request

    slow = send(types.TEXT_DOCUMENT_FORMATTING, formatting)
    quick = send(types.TEXT_DOCUMENT_HOVER, hover)
    cancelled = send(types.TEXT_DOCUMENT_FORMATTING, formatting, msg_id="cancelled")
    protocol.notify(types.CANCEL_REQUEST, types.CancelParams("cancelled"))
    await session.until(lambda: len(answered) == 3)
    assert answered[-1] is slow and slow.result() and quick.result()
    assert cancelled.exception().code == types.LSPErrorCodes.RequestCancelled
    overtaken = send(types.TEXT_DOCUMENT_FORMATTING, formatting)
    file.replace("define", "\ndefine")
    await session.until(overtaken.done)
    assert overtaken.exception().code == types.LSPErrorCodes.ContentModified


def test_formatting_with_many_edits_merges_them_to_the_same_effect():
    document = Document(UNFORMATTED)
    exact = list(formatted(document))
    merged = list(_merged_if_many(iter(exact)))
    assert len(merged) < len(exact) and applied(document, merged) == applied(document, exact)


async def test_outline_folding_and_lenses_after_edits_are_those_of_a_fresh_open(start):
    nests = {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}
    session = await start(PULL | {"textDocument": PULL["textDocument"] | nests})
    methods = [
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
        types.TEXT_DOCUMENT_FOLDING_RANGE,
        types.TEXT_DOCUMENT_CODE_LENS,
    ]

    async def lists(file):
        found = [await ask_about(file, method) for method in methods]
        assert all(found)
        return repr(found).replace(file.uri, "")

    file = session.open(MODULE)
    for number, (old, new) in enumerate(
        [
            ("%pair", "; Two\n; lines\n%pair"),
            ("  ret void", "  br label %next\nnext:\n  ret void"),
            ("declare void @h()", "declare void @_Z1gi(i32)"),  # It changes another's short name.
            ("; Two\n; lines\n%pair", "%pair"),
        ]
    ):
        await lists(file)
        file.replace(old, new)
        assert await lists(file) == await lists(session.open(file.text, f"fresh{number}.ll"))
