; RUN: genxpy run-pass %s --plugin genxpy_vc -p vc-slm | FileCheck %s

@byte = internal addrspace(3) global i8 undef
@wide = internal addrspace(3) global [3 x i64] undef, align 16

; CHECK: define dllexport void @k() #0
; CHECK-NOT: slm.init
; CHECK: store i8 1, ptr addrspace(3) inttoptr (i32 136 to ptr addrspace(3))
; CHECK: store i64 2, ptr addrspace(3) inttoptr (i32 112 to ptr addrspace(3))
; CHECK: attributes #0 = { "VCSLMSize"="137" }
define dllexport void @k() {
  call void @llvm.genx.slm.init(i32 100)
  store i8 1, ptr addrspace(3) @byte
  store i64 2, ptr addrspace(3) @wide
  ret void
}

declare void @llvm.genx.slm.init(i32)
