"""Colours, completion, references and rename in a lit test's comments."""

import pytest
from lsprotocol import types

from tests.server.asking import ask, ask_about
from tests.server.test_semantic_tokens import decoded, full

TEST = """
    ; RUN: opt -S -passes=sroa %s | FileCheck %s --check-prefixes=CHECK,FAST
    define i32 @f(i32 %x) {
    ; CHECK: 😀 [[SUM:%.*]] = {{add|@f}}
    ; FAST-NEXT: ret i32 [[SUM]]
    ; SLOW-NEXT: ret
      ret i32 %x
    }
"""


async def labels(file, needle):
    found = await ask_about(file, types.TEXT_DOCUMENT_COMPLETION, position=file.range(needle).end)
    return [item.label for item in found.items] if found else []


async def test_colours_follow_the_run_line(session):
    file = session.open(TEST)

    async def coloured():
        tokens = decoded(file, (await full(file)).data)
        return [token for token in tokens if token[1] == "regexp" or token[0].isupper()]

    assert [token for token in await coloured() if token[1] != "comment"] == [
        ("RUN:", "keyword"),
        ("CHECK:", "keyword"),
        *[("[[", "regexp"), ("SUM", "variable"), (":%.*]]", "regexp"), ("{{add|@f}}", "regexp")],
        ("FAST-NEXT:", "keyword"),
        *[("[[", "regexp"), ("SUM", "variable"), ("]]", "regexp")],
    ]
    file.replace("CHECK,FAST", "CHECK,SLOW")
    assert (await coloured())[-1] == ("SLOW-NEXT:", "keyword")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("; SLOW-NEXT: ret", "; CHECK-N", ["CHECK-NEXT:", "CHECK-NOT:"]),
        ("; SLOW-NEXT: ret", "; Chec", []),
        ("; SLOW-NEXT: ret", "; CHECK: i8 [[", ["SUM"]),
        ("CHECK,FAST", "CHECK,FAST,", ["SLOW"]),
    ],
)
async def test_completes_prefixes_and_variables(session, old, new, expected):
    assert await labels(session.open(TEST.replace(old, new)), new) == expected


async def test_completes_passes_if_there_is_an_opt(session):
    file = session.open(TEST.replace("sroa", "'function(instcomb,simplifycfg<no-keep"))
    assert (await labels(file, "instcomb"))[0] == "instcombine"
    assert (await labels(file, "<no-keep"))[0] == "simplifycfg<no-keep-loops"


async def test_completes_no_pass_without_an_opt(start, tmp_path):
    session = await start(options={"llvmPath": str(tmp_path)})
    assert await labels(session.open(TEST), "-passes=sr") == []


async def test_a_prefix_has_references_and_rename(session):
    file = session.open(TEST)
    context = types.ReferenceContext(include_declaration=True)
    found = await ask(file, types.TEXT_DOCUMENT_REFERENCES, "FAST-NEXT", context=context)
    assert [each.range for each in found] == [file.range("FAST", 0), file.range("FAST", 1)]
    expected = file.text.replace("FAST", "QUICK")
    file.apply(await ask(file, types.TEXT_DOCUMENT_RENAME, "FAST", new_name="QUICK"))
    assert file.text == expected


async def test_a_rename_says_where_a_mention_is_left(session):
    file = session.open(TEST)
    await ask(file, types.TEXT_DOCUMENT_RENAME, "@f", new_name="g")
    (shown,) = await session.until(lambda: session.client.messages)
    assert "`@f`: see line 3," in shown.message
