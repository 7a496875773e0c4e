; RUN: llc < %s -mtriple=i686-linux | FileCheck %s --check-prefixes=ALL,X86
; RUN: llc < %s -mtriple=x86_64-linux \
; RUN:   | FileCheck %s --check-prefixes=ALL,X64

define i32 @next(i32 %x) nounwind {
; ALL-LABEL: next:
; ALL:       # %bb.0:
; X86-NEXT:    movl {{[0-9]+}}(%esp), %eax
; X86-NEXT:    incl %eax
; X86-NEXT:    retl
; X64:         leal 1(%rdi), %eax
; X64-NOT:     call
; X64:         retq
  %y = add i32 %x, 1
  ret i32 %y
}
