; RUN: genxpy run-pass %s --plugin genxpy_register_report -p register-report -o %t 2>&1 \
; RUN:   | FileCheck %s

; CHECK: group @kernel (@kernel, @subroutine)
; CHECK-NEXT: FE_SP: 1 read, 2 written
; CHECK-NEXT: llvm.vc.internal.cast.to.bf16: 1
; CHECK-NEXT: group @stack_call (@stack_call)
; CHECK-NEXT: #99: 1 read, 0 written
; CHECK-NEXT: group @plain (@plain)
; CHECK-NEXT: no predefined registers or internal intrinsics
; CHECK-NEXT: register-report: no change

define dllexport spir_kernel void @kernel(float %x) {
  %sp = call i64 @llvm.genx.read.predef.reg.i64.i64(i32 10, i64 undef)
  %grown = add i64 %sp, 64
  %set = call i64 @llvm.genx.write.predef.reg.i64.i64(i32 10, i64 %grown)
  call spir_func void @subroutine(i64 %sp, float %x)
  call spir_func void @stack_call()
  ret void
}

define internal spir_func void @subroutine(i64 %sp, float %x) {
  %short = call i16 @llvm.vc.internal.cast.to.bf16.i16.f32(float %x)
  %restored = call i64 @llvm.genx.write.predef.reg.i64.i64(i32 10, i64 %sp)
  ret void
}

define internal spir_func void @stack_call() "CMStackCall" {
  %odd = call i64 @llvm.genx.read.predef.reg.i64.i64(i32 99, i64 undef)
  ret void
}

define dllexport spir_kernel void @plain() {
  ret void
}

declare i64 @llvm.genx.read.predef.reg.i64.i64(i32, i64)
declare i64 @llvm.genx.write.predef.reg.i64.i64(i32, i64)
declare i16 @llvm.vc.internal.cast.to.bf16.i16.f32(float)
