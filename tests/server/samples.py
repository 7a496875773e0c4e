"""IR that several protocol tests open."""

MISMATCH = """\
define internal fastcc void @step(ptr %"é😀") {
  ret void
}

define void @kernel(ptr %p) {
  %"😀é" = load ptr, ptr %p call void @step(ptr %"😀é")
  ret void
}
"""
"""One `convention-mismatch`, with astral characters before it on its line."""

UNDEFINED = "define i32 @f(i32 %count) {\n  ret i32 %cuont\n}\n"
TYPED_POINTERS = "define i8 @f(i8* %p) {\n  %v = load i8, i8* %p\n  ret i8 %v\n}\n"


def many_functions(count, operand="%x"):
    """Four lines for each."""
    return "".join(
        f"define i32 @f{n}(i32 %x) {{\n  %y = add i32 {operand}, 1\n  ret i32 %y\n}}\n"
        for n in range(count)
    )
