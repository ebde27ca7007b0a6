; RUN: genxpy run-pass %s --plugin genxpy_vc -p 'vc-prolog-epilog{arg-reg-size=1,ret-reg-size=1}' \
; RUN:   --target pvc | FileCheck %s

; The order of these steps is that of ocloc's dumps. Register 9 is RET, 10 is SP and 11 is FP.

; CHECK-LABEL: @wide
; CHECK: sub i64 %{{.*}}, 256
; CHECK: load <64 x i32>
; CHECK: sub i64 %{{.*}}, 384
; CHECK: store <32 x i32> %half
define internal <32 x i32> @wide(<64 x i32> %v) "CMStackCall" {
  %half = shufflevector <64 x i32> %v, <64 x i32> undef, <32 x i32> zeroinitializer
  ret <32 x i32> %half
}

; CHECK-LABEL: @scalar
; CHECK: add i64 %{{.*}}, 128
; CHECK: add i64 %{{.*}}, 256
; CHECK: store <64 x i32> zeroinitializer
; CHECK: call <32 x i32> @wide
; CHECK: sub i64 %{{.*}}, 384
; CHECK: load <32 x i32>
; CHECK: sub i64 %{{.*}}, 384
; CHECK: write.predef.reg.i64.i64(i32 11
; CHECK: %call_conv_vectorized_retval.splat = shufflevector <16 x i32>
; CHECK: write.predef.reg.v16i32.v16i32(i32 9
define internal i32 @scalar() "CMStackCall" {
  %v = call <32 x i32> @wide(<64 x i32> zeroinitializer)
  %lane = extractelement <32 x i32> %v, i32 1
  ret i32 %lane
}

; A struct of zeros needs no instructions to take it apart.
; CHECK-LABEL: @zeros
; CHECK-NOT: extractvalue
; CHECK: <4 x i8> zeroinitializer, i32 0, i32 4, i32 1, i16 1,
define internal { i8, float } @zeros() "CMStackCall" {
  ret { i8, float } zeroinitializer
}
