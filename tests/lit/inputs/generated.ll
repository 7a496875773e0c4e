; NOTE: These assertions are in the style of update_test_checks.py.
; RUN: opt -S -passes=instcombine %s | FileCheck %s

define i32 @twice(i32 %x, i1 %c) {
; CHECK-LABEL: define i32 @twice(
; CHECK-SAME: i32 [[X:%.*]], i1 [[C:%.*]]) {
; CHECK-NEXT:  entry:
; CHECK-NEXT:    br i1 [[C]], label %[[THEN:.*]], label %[[DONE:.*]]
; CHECK:       [[THEN]]:
; CHECK-NEXT:    [[Y:%.*]] = shl i32 [[X]], 1
; CHECK-NEXT:    ret i32 [[Y]]
; CHECK-EMPTY:
; CHECK:       [[DONE]]:
; CHECK-NEXT:    call void @llvm.trap()
; CHECK-NEXT:    unreachable
;
entry:
  br i1 %c, label %then, label %done
then:
  %y = mul i32 %x, 2
  ret i32 %y
done:
  call void @llvm.trap()
  unreachable
}
