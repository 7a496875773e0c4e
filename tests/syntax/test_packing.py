import random
import tracemalloc

from ll_lsp.model import Document, function_of
from ll_lsp.model.program import for_reading
from ll_lsp.syntax import Position, Range
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.packing import pack

BODY = "".join(f"  %v{n} = add i32 %x, {n}\n" for n in range(80))
TEXT = "".join(f"define i32 @f{n}(i32 %x) {{\n{BODY}  ret i32 %v7\n}}\n\n" for n in range(100))


def packed() -> Document:
    document = for_reading(TEXT, None)
    document.pack_unread()
    return document


def test_any_text_comes_back_in_any_order():
    texts = [f"; {n} {odd}\n" * 300 for n in range(20) for odd in ("", "é😀", "\ud83d\ude00\udcff")]
    pairs = [(Chunk(text), text) for text in ["", *texts]]
    for _ in range(2):
        pack(chunk for chunk, _ in pairs)
    assert any(chunk.unpack for chunk, _ in pairs)
    random.Random(0).shuffle(pairs)
    assert all(chunk.text == text for chunk, text in pairs)


def test_packing_frees_most_of_the_text():
    tracemalloc.start()
    try:
        document = for_reading(TEXT, None)
        assert document.modules
        before, _ = tracemalloc.get_traced_memory()
        document.pack_unread()
        after, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert before - after > len(TEXT) / 2


def test_reading_a_function_unpacks_only_its_neighbours():
    document = packed()
    (module,) = document.modules
    assert len(function_of(module, module.lookup("@f50")).blocks[0].instructions) == 81
    assert sum(not chunk.unpack for chunk in document.buffer.chunks) < 20
    assert document.buffer.text == TEXT


def test_a_packed_document_can_be_edited():
    document = packed()
    document.edit(Range(Position(0, 12), Position(0, 14)), "first")
    assert document.modules[0].lookup("@first")
    assert document.buffer.text == TEXT.replace("@f0", "@first")
