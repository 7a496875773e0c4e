; llvm-as stops at the first of these five faults. ll-lsp shows them all, each with a fix.
@counter = global i32 0

declare ptr @malloc(i64)

define i32 @bump(i32 %amount, i1 %twice) {
entry:
  %old = load i32, ptr @countr
  %new = add i32 %old, %amuont
  br i1 %twice, label %again, label %done

again:
  %newer = add i32 %new, %amount
  %buffer = call ptr @malloc(i32 %newer)
  br label %done

done:
  %result = phi i32 [ %new, %entry ]
  store i32 %newer, ptr @counter
  ret i32 %result
}
