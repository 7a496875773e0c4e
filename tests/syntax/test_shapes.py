from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import forget_shapes, read


def form_of(text):
    return read(Chunk(text), Dialect())[0].form


def test_shapes_are_forgotten_only_once_they_are_many():
    first = form_of("%a = freeze i77 %b")
    for width in range(1, 1_200):
        form_of(f"%a = freeze <{width} x i77> %b")
    forget_shapes()
    second = form_of("%c = freeze i77 %d")
    forget_shapes()
    assert first is not second
    assert form_of("%e = freeze i77 %f") is second
