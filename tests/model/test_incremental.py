"""After any edits, a document answers as if its text had just been opened."""

import gc
import random
import weakref

import pytest

from ll_lsp.checking.checks import Check, Scope
from ll_lsp.checking.registry import checks_for
from ll_lsp.edit.printing import printed
from ll_lsp.model import derived
from ll_lsp.model.bodies import function_named
from ll_lsp.model.document import Document
from ll_lsp.store import read_ahead
from ll_lsp.syntax import ast, chunks, pieces, reader
from ll_lsp.syntax.buffer import Position, Range
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.fixture import source
from tests.slips import slip

SNIPPETS = [
    *(
        "",
        "\n",
        "\r\n",
        '"',
        "}",
        "\n}\n",
        "{",
        ";",
        ",",
        "(",
        "[",
        "/*",
        "*/",
        " fastcc ",
        "*",
        "ptr",
        "%0",
    ),
    "\ndefine void @new() {\n",
    "\ndeclare i32 @printf(i32)\n",
    "\n%struct.small = type i8\n",
    "\n%struct.wide = type opaque\n",
    "\nattributes #0 = { noinline alwaysinline }\n",
    '\ntarget datalayout = "P1-A5"\n',
    "\n;--- other.ll\n",
    "\n!3 = !{}\n",
    "\nnext:\n",
]


def answers(document):
    place = document.buffer.range
    return [
        (
            *(place(d.span), d.code, d.severity, d.message),
            [(place(note.span), note.message) for note in d.related],
            [
                (
                    fix.title,
                    [(document.buffer.range(e.span), e.text) for e in printed(document, fix.edits)],
                )
                for fix in d.fixes()
            ]
            if index < 3
            else [],
        )
        for index, d in enumerate(checker.check(document))
    ]


def position(text, offset):
    return Position(text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1)


def edit_towards(document, wanted):
    """Makes the one smallest edit that gives `wanted`."""
    text = document.buffer.text
    start = next(
        (i for i, (a, b) in enumerate(zip(text, wanted, strict=False)) if a != b),
        min(len(text), len(wanted)),
    )
    same = 0
    while same < min(len(text), len(wanted)) - start and text[-1 - same] == wanted[-1 - same]:
        same += 1
    where = Range(position(text, start), position(text, len(text) - same))
    document.edit(where, wanted[start : len(wanted) - same])


def changed(generator, text, original):
    kind = generator.random()
    if kind < 0.2:
        return original
    if kind < 0.6:
        return slip(generator, text)
    start = generator.randrange(len(text))
    end = start + generator.choice([0, 0, 1, 10, 300])
    origin = generator.randrange(len(text))
    new = generator.choice(SNIPPETS) if kind < 0.9 else text[origin : origin + 400]
    return text[:start] + new + text[end:]


@pytest.mark.parametrize("seed", range(12))
def test_edits_give_what_a_fresh_open_gives(seed, monkeypatch):
    monkeypatch.setattr(chunks, "_TARGET_SIZE", 700)
    limit = 6000 if seed % 4 < 2 else read_ahead.MAX_HELD_TEXT
    generator = random.Random(seed)
    flags = generator.choice([["-O1"], ["-O1", "-g", "-fno-discard-value-names"]])
    original = clang("tokens.c", *flags, release=[22, 14][seed % 2])
    document = Document(original)
    for _ in range(20):
        wanted = changed(generator, document.buffer.text, original)
        edit_towards(document, wanted)
        assert document.buffer.text == wanted.replace("\r\n", "\n")
        if generator.random() < 0.8:
            fresh = answers(Document(wanted))
            with monkeypatch.context() as patch:  # A low limit has it skimmed like a huge file.
                patch.setattr(read_ahead, "MAX_HELD_TEXT", limit)
                assert answers(document) == fresh
                assert limit > 6000 or answers(Document(wanted)) == fresh


@pytest.mark.parametrize("seed", range(6))
def test_a_function_in_pieces_gives_what_a_whole_one_gives(seed, monkeypatch):
    generator = random.Random(seed)
    original = clang("tokens.c", "-O1", *["-g", "-fno-discard-value-names"][: seed % 3])
    document = Document(original)
    for _ in range(20):
        wanted = changed(generator, document.buffer.text, original)
        whole = answers(Document(wanted))
        with monkeypatch.context() as patch:
            patch.setattr(pieces, "_SIZE", 50)
            edit_towards(document, wanted)
            assert answers(document) == whole


def test_an_edit_to_a_huge_function_has_little_of_it_read_again(monkeypatch):
    steps = "".join(f"  %v{n + 1} = add i32 %v{n}, 1\n" for n in range(20_000))
    text = f"define i32 @f(i32 %v0) {{\n{steps}  ret i32 %v20000\n}}\n"
    document = Document(text)
    assert checker.check(document) == []
    lengths, read = [], reader._read
    monkeypatch.setattr(reader, "_read", lambda c, *a: lengths.append(len(c.text)) or read(c, *a))
    document.edit(Range(Position(9000, 19), Position(9000, 25)), "%gone")
    [error] = [found for found in checker.check(document) if found.code == "undefined-value"]
    assert document.buffer.range(error.span) == Range(Position(9000, 19), Position(9000, 24))
    assert 0 < sum(lengths) < len(text) / 10


def test_an_edit_frees_a_huge_function_without_the_collector():
    steps = "".join(f"b{n}:\n  %v{n} = add i32 1, 1\n  br label %b{n + 1}\n" for n in range(9_000))
    document = Document(f"define void @f() {{\n{steps}b9000:\n  ret void\n}}\n")
    old = weakref.ref(function_named(document.modules[0], "@f").blocks[100])
    document.edit(Range(Position(20_000, 0), Position(20_000, 0)), " ")
    gc.disable()
    try:
        assert len(function_named(document.modules[0], "@f").blocks) == 9_001
        assert old() is None
    finally:
        gc.enable()


def test_each_of_several_huge_functions_is_read_once(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 4_000)
    body = "  store volatile i32 0, ptr %p\n"
    text = "".join(f"define void @f{n}(ptr %p) {{\n{body * n}  ret void\n}}\n" for n in (400, 300))
    document, lengths, read = Document(text), [], reader._read
    assert document.modules[0].is_large
    monkeypatch.setattr(reader, "_read", lambda c, *a: lengths.append(len(c.text)) or read(c, *a))
    assert function_named(document.modules[0], "@f400")
    assert checker.check(document) == []
    assert sum(lengths) == len(text)


CALLERS = source("""
    define fastcc void @callee() {
      ret void
    }
    define void @caller() {
      call void @callee()
      ret void
    }
    define void @bystander() {
      ret void
    }
""")


@pytest.fixture
def rechecked(monkeypatch):
    """Applies an edit, and names the functions that are checked again."""
    seen = []
    spy = Check(Scope.FUNCTION, lambda function: seen.append(function.name) or (), (), (), None)
    checks = checks_for(None)
    registered = checks.for_functions

    def after(old, new):
        document = Document(CALLERS)
        checker.check(document)
        monkeypatch.setattr(checks, "for_functions", lambda k: [*registered(k), (None, [spy])])
        edit_towards(document, CALLERS.replace(old, new, 1))
        assert answers(document) == answers(Document(document.buffer.text))
        return seen[:-3]

    return after


def test_an_edit_to_a_body_rechecks_that_function_alone(rechecked):
    assert rechecked("@bystander() {\n", "@bystander() {\n  %x = alloca i8\n") == ["@bystander"]


def test_an_edit_to_a_signature_rechecks_its_callers(rechecked):
    assert rechecked("fastcc ", "") == ["@callee", "@caller"]


def test_a_list_of_one_kind_of_entity_outlives_an_edit_to_another_kind():
    @derived
    def functions(module):
        return [header[header.node.name] for header in module.entities(ast.FunctionHeader)]

    document = Document("define void @f() {\n  ret void\n}\n!0 = !{}\n")
    before = functions(document.modules[0])
    document.edit(Range(Position(3, 7), Position(3, 7)), "!0")
    assert functions(document.modules[0]) is before
    document.edit(Range(Position(4, 0), Position(4, 0)), "declare void @g()\n")
    assert functions(document.modules[0]) == ["@f", "@g"]
    document.edit(Range(Position(4, 0), Position(5, 0)), "")
    assert functions(document.modules[0]) == ["@f"]
