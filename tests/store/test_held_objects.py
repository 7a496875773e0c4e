"""Nothing that a caller holds is destroyed or changed, and what nobody holds is freed at once."""

import gc
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import ll_lsp
from ll_lsp.checking import engine
from ll_lsp.checking.registry import checks_for
from ll_lsp.model.bodies import all_functions, function_named
from ll_lsp.model.document import Document
from ll_lsp.model.logs.fragment import Stage
from ll_lsp.store import read_ahead
from ll_lsp.store.fragments import StageStore
from ll_lsp.syntax import Chunk, pieces
from ll_lsp.syntax.buffer import Position, Range
from ll_lsp.workspace import checker

HANDLES = {
    "function": (lambda f: f, lambda f: f),
    "blocks": (lambda f: f.blocks, lambda blocks: blocks[0].function),
    "block": (lambda f: f.blocks[5], lambda block: block.function),
    "successors": (lambda f: f.blocks[5].successors, lambda blocks: blocks[0].function),
    "instructions": (lambda f: f.blocks[5].instructions, lambda own: own[0].block.function),
    "instruction": (lambda f: f.statements[-1], lambda last: last.block.function),
    "span": (lambda f: f.statements[-1].span(), lambda span: span.anchor.block.function),
    "locals": (lambda f: f.locals, lambda by_name: by_name["%b5"].function),
    "uses": (lambda f: f.uses, lambda uses: uses["%b5"][0].user.block.function),
}


def chain_of_blocks(name, count):
    steps = "".join(f"b{n}:\n  %v{n} = add i32 1, 1\n  br label %b{n + 1}\n" for n in range(count))
    return f"define void {name}() {{\n{steps}b{count}:\n  ret void\n}}"


def type_space(document, line):
    document.edit(Range(Position(line, 3), Position(line, 3)), " ")


def assert_describes(function, text):
    assert function.span.text == text
    lines = [function.header.text()]
    for block in function.blocks:
        assert all(each.block is block for each in block.instructions)
        assert {each.chunk for each in (block.label, *block.instructions)} == {function.span.chunk}
        lines += [block.label.text(), *(f"  {each.text()}" for each in block.instructions)]
    assert "\n".join([*lines, "}"]) == text


@pytest.fixture
def large_module(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 4_000)
    return Document("\n".join(chain_of_blocks(f"@f{n}", 10) for n in range(30)))


@pytest.fixture
def without_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_huge_function_describes_its_old_text_after_an_edit():
    text = chain_of_blocks("@f", 9_000)
    document = Document(text)
    old = function_named(document.modules[0], "@f")
    type_space(document, 12_000)
    texts = function_named(document.modules[0], "@f").span.text, old.span.text
    assert texts == (document.buffer.text, text)
    assert_describes(old, text)


@pytest.mark.parametrize("piece_size", [50, 10_000])
@pytest.mark.parametrize("handle", HANDLES)
def test_any_part_keeps_a_function_whole_through_edits(handle, piece_size, monkeypatch):
    monkeypatch.setattr(pieces, "_SIZE", piece_size)
    (take, function_from), text = HANDLES[handle], chain_of_blocks("@f", 40)
    document = Document(text)
    held = take(function_named(document.modules[0], "@f"))
    for _ in range(3):
        type_space(document, 30)
        checker.check(document)
    assert_describes(function_from(held), text)


@pytest.mark.parametrize("handle", HANDLES)
def test_any_part_keeps_a_function_whole_and_the_same_through_eviction(handle, large_module):
    (take, function_from), (module,) = HANDLES[handle], large_module.modules
    held = take(function_named(module, "@f3"))
    assert len(list(all_functions(module))) == 30
    checker.check(large_module)
    assert function_named(module, "@f3") is function_from(held)
    assert_describes(function_from(held), chain_of_blocks("@f3", 10))


def test_an_evicted_function_is_built_again_when_a_type_changes(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 4_000)
    user = "define void @user(%T %t) {\n  %x = extractvalue %T %t, 0\n  ret void\n}\n"
    others = "\n".join(chain_of_blocks(f"@f{n}", 10) for n in range(30))
    document = Document(f"%T = type {{ i8 }}\n{user}{others}")
    old, *_ = all_functions(document.modules[0])
    document.edit(Range(Position(0, 13), Position(0, 14)), "16")
    new = function_named(document.modules[0], "@user")
    assert [str(function.locals["%x"].type) for function in (old, new)] == ["i8", "i16"]


def test_eviction_frees_a_function_without_the_collector(large_module, without_collector):
    (module,) = large_module.modules
    block = weakref.ref(function_named(module, "@f3").blocks[5])
    checker.check(large_module)
    assert sum(1 for _ in all_functions(module)) == 30
    assert block() is None


def test_a_function_that_was_just_freed_is_built_again(large_module):
    (module,) = large_module.modules
    module.store.evict(function_named(module, "@f3").header.chunk)
    assert_describes(function_named(module, "@f3"), chain_of_blocks("@f3", 10))


def test_a_function_that_old_findings_held_is_freed_by_the_next_edit(without_collector):
    document = Document(chain_of_blocks("@f", 40).replace("1, 1", "1, %gone", 1))
    findings = checker.check(document)
    block = weakref.ref(function_named(document.modules[0], "@f").blocks[5])
    for _ in range(2):
        type_space(document, 30)
        findings = checker.check(document)
    assert findings
    assert block() is None


def test_the_library_leaves_the_collector_alone():
    script = (
        "import gc; state = lambda: (gc.get_threshold(), gc.get_freeze_count(), gc.isenabled())\n"
        "before = state()\n"
        "from ll_lsp.workspace import checker; from ll_lsp.model.document import Document\n"
        "from ll_lsp.store import read_ahead; read_ahead.MAX_HELD_TEXT = 10\n"
        f"checker.check(Document({chain_of_blocks('@f', 3)!r})); assert state() == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    sources = Path(ll_lsp.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if b"import gc\n" in path.read_bytes()] == [
        "collector.py"
    ]


def test_a_stage_holds_nothing_of_what_it_showed_before():
    store = StageStore(22, False)
    stage = Stage(store, lambda name: None)
    text = "define void @f() {\n  call void @g()\n  ret void\n}\n"
    for _ in range(3):
        store.show(chunk := Chunk(text))
        engine.check_chunk(stage, chunk, checks_for(None))
    gc.collect()
    assert [each for each in gc.get_objects() if type(each) is Chunk and each.text is text] == [
        chunk
    ]
