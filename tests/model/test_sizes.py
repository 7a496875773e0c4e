"""Sizes and offsets, as LLVM folds them."""

import re
import subprocess

import pytest

from ll_lsp.llvm.types import NamedType
from ll_lsp.model.document import Document
from ll_lsp.model.sizes import size_of
from tests.llvm_tools import tool

FIELDS = [
    "i1",
    "i24",
    "i64",
    "i128",
    "x86_fp80",
    "ptr",
    "ptr addrspace(5)",
    "<3 x float>",
    "[3 x i16]",
    "<{ i8, i32 }>",
    "{}",
]


@pytest.mark.parametrize("layout", ["", "e-p:32:32-p5:16:16-i64:64-i128:128-f80:32-v96:32-a:32"])
@pytest.mark.parametrize("field", FIELDS)
def test_offsets_and_size_of_a_struct(layout, field):
    text = f'target datalayout = "{layout}"\n%t = type {{ i8, {field}, i8 }}\n'
    for name, indices in [("a", "i32 0, i32 1"), ("b", "i32 0, i32 2"), ("c", "i32 1")]:
        text += (
            f"@{name} = global i64 ptrtoint (ptr getelementptr (%t, ptr null, {indices}) to i64)\n"
        )
    folded = subprocess.run(
        [tool("opt"), "-S", "-passes=globalopt"], input=text, capture_output=True, text=True
    )
    size = size_of(Document(text).modules[0], NamedType("%t"))
    assert [*size.offsets[1:], size.allocated] == list(
        map(int, re.findall(r"global i64 (\d+)", folded.stdout))
    )


def test_a_recursive_or_opaque_struct_has_no_size():
    module = Document("%a = type { %b }\n%b = type { [2 x %a] }\n%c = type opaque").modules[0]
    assert [size_of(module, NamedType(name)) for name in ("%a", "%c", "%d")] == [None] * 3
