; A search loop. `%done` gained a predecessor, but its phi gained no entry.
define i64 @find(ptr %items, i64 %count, i32 %key) {
entry:
  %empty = icmp eq i64 %count, 0
  br i1 %empty, label %done, label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %slot = getelementptr i32, ptr %items, i64 %i
  %item = load i32, ptr %slot
  %found = icmp eq i32 %item, %key
  br i1 %found, label %done, label %latch

latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done

done:
  %at = phi i64 [ %i, %loop ], [ -1, %latch ]
  ret i64 %at
}
