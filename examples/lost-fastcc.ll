; A pass gave each GPU function one more parameter, and rebuilt the call without `fastcc`.
; llvm-as accepts this file. `opt -O2` turns the kernel's body into `unreachable`.
target triple = "amdgcn-amd-amdhsa"

declare void @trace_write(ptr, ptr)

define internal fastcc void @_Z4stepPl(ptr %cell, ptr %tracker) noinline {
entry:
  call void @trace_write(ptr %tracker, ptr %cell)
  store i64 1, ptr %cell, align 8
  ret void
}

define amdgpu_kernel void @_Z6kernelPl(ptr addrspace(1) %out, ptr %tracker) {
entry:
  %cell = addrspacecast ptr addrspace(1) %out to ptr
  call void @_Z4stepPl(ptr %cell, ptr %tracker)
  ret void
}
