; RUN: opt -S -passes=sroa %s | FileCheck %s --check-prefixes=CHECK,SROA
; RUN: opt -S %s | FileCheck %s -check-prefix CHECK -check-prefix CHECK-NOOPT

; Check that the slot goes, and that nothing else does.
; TODO: Cover volatile accesses.
; CHECK: source_filename
; CHECK-LABEL: @slot(
; SROA-NOT: alloca
; CHECK-NOOPT: alloca
; CHECK-NOOPT-COUNT-2: store
; CHECK: call void @use
; SROA: ret i32 2
; CHECK-NOOPT: ret i32 %v
define i32 @slot() {
  %p = alloca i32
  store i32 1, ptr %p
  store i32 2, ptr %p
  %v = load i32, ptr %p
  call void @use()
  ret i32 %v
}

; CHECK-DAG: declare void @use()
declare void @use()
