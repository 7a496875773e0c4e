; Each line's right message or first fix is in its comment.
@line = constant [4 x i8] c"%d\0A\00" ; IR has no \n: write \0A

define i32 @slips(i32 %x, ptr %p) {
  %a = add i32 %x, 1 ; the type is missing: insert i32
  store i32 %x, ptr %p ; the same
  %b = add i32 %x, 1 ; add, before and
  %c = call i32 (ptr, ...) @printf(ptr @line, i32 %x) ; declare it as variadic, and spell that type at the call
  ret i32 %c
}

define void @peek(ptr captures(none) %src) { ; the closing bracket is missing
  ret void
}

declare i32 @printf(ptr, ...)
