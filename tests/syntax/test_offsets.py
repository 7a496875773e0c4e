"""An offset in a shape leads to the same place in the text, however it is worked out."""

import pytest

from ll_lsp.syntax import slots
from ll_lsp.syntax.offsets import OffsetMap, OffsetsByLine, line_starts

BODY = 'define void @"a b"() { ; note\nentry:\n\n  call void @f(i8 %x), !dbg !12 /* c */\n}\n'


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BODY.rstrip(),
        BODY.replace("  ", "\t") + "@é = global\xa0i8 0, \x01 \x0e !a !1 ; \x0e\n",
        BODY + "!0 = !DILocation(line: 123, column: 4)\n$c = comdat any\n",
        BODY + '@s = global [3 x i8] c"a\nb"\n@t = global i8 0\n',
        BODY + '@s = global [3 x i8] c"a\n@t = global ptr @"u"\n',
        BODY + "/* a\n%b */ @t = global i8 0\n/* open %c\n@u = global i8 0\n",
    ],
)
def test_by_its_line_as_by_the_whole_text(text):
    shape, whole = slots.shape_of(text)[0], OffsetMap(text)
    assert whole.real(len(shape)) == len(text)
    given = text, shape, line_starts(text)
    offsets = range(len(shape) + 1)
    assert [OffsetsByLine(*given).real(at) for at in offsets] == [*map(whole.real, offsets)]
    one = OffsetsByLine(*given)  # It changes its method on the way.
    assert [*map(one.real, offsets)] == [*map(whole.real, offsets)]
