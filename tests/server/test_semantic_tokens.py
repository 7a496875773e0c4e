import random

import pytest
from lsprotocol import types

from tests.server.samples import MISMATCH, many_functions


async def full(file):
    params = types.SemanticTokensParams(file.id)
    return await file.session.request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, params)


def decoded(file, data):
    legend = file.session.capabilities.semantic_tokens_provider.legend.token_types
    line = column = 0
    tokens = []
    for index in range(0, len(data), 5):
        lines, columns, length, kind, _ = data[index : index + 5]
        line, column = line + lines, columns if lines else column + columns
        where = types.Range(types.Position(line, column), types.Position(line, column + length))
        tokens.append((file.text_at(where), legend[kind]))
    return tokens


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_tokens_are_in_the_clients_encoding(start, encoding):
    file = (await start(encoding=encoding)).open(MISMATCH)
    assert decoded(file, (await full(file)).data)[-10:] == [
        ("ptr", "type"),
        ("ptr", "type"),
        ("%p", "parameter"),
        ("call", "keyword"),
        ("void", "type"),
        ("@step", "function"),
        ("ptr", "type"),
        ('%"😀é"', "variable"),
        ("ret", "keyword"),
        ("void", "type"),
    ]


async def test_a_range_has_only_its_own_tokens(session):
    file = session.open(many_functions(3))
    where = types.Range(file.position("  ret", 1), file.position("@f2"))
    params = types.SemanticTokensRangeParams(file.id, where)
    answer = await session.request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, params)
    assert [text for text, _ in decoded(file, answer.data)] == ["ret", "i32", "%y", "define", "i32"]
    assert answer.data[0] == 6


async def test_deltas_lead_to_the_tokens_of_a_fresh_open(session):
    choices = random.Random(1)
    file = session.open("@table = global ptr @f1\n%y = type {}\n" + many_functions(4))
    answer = await full(file)
    data = list(answer.data)
    for step in range(60):
        old = choices.choice(
            [word for word in ("@f1", "\n", "%y", " ", "i32") if word in file.text]
        )
        new = choices.choice(["", "\n\n", '"', "; ", " 😀 ", "@f1", "\ndefine ", "x:"])
        file.replace(old, new, choices.randrange(file.text.count(old)))
        params = types.SemanticTokensDeltaParams(file.id, answer.result_id)
        answer = await session.request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, params)
        for edit in answer.edits:
            data[edit.start : edit.start + edit.delete_count] = edit.data or []
        fresh = session.open("", f"fresh{step}.ll")
        fresh.replace("", file.text)
        assert data == list((await full(fresh)).data), file.text
        fresh.close()


async def test_a_delta_is_small_and_an_unknown_id_gets_everything(session):
    file = session.open(many_functions(50))
    first = await full(file)
    file.replace("add", "add nsw", 20)
    method = types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA
    (edit,) = (
        await session.request(method, types.SemanticTokensDeltaParams(file.id, first.result_id))
    ).edits
    assert len(edit.data) - edit.delete_count == 5
    assert len(edit.data) <= 10
    stale = await session.request(method, types.SemanticTokensDeltaParams(file.id, first.result_id))
    assert len(stale.data) == len(first.data) + 5
