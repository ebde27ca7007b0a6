; RUN: genxpy run-pass %s --plugin genxpy_vc -p vc-jump-tables --target pvc | FileCheck %s
; RUN: genxpy run-pass %s --plugin genxpy_vc -p vc-jump-tables --target pvc --features=-switchjmp \
; RUN:   | FileCheck %s --check-prefix=OFF

; OFF-NOT: indirectbr

; CHECK-LABEL: @dense
; CHECK: %n.new.jt.cond = sub i32 %n, -1
; CHECK-NEXT: %.jt.default = icmp ule i32 %n.new.jt.cond, 3
; CHECK-NEXT: br i1 %.jt.default, label %entry.jt, label %end
; CHECK: indirectbr i8* %switch.jt, [label %end, label %b, label %a, label %a]
; CHECK: %x = phi i32 [ 1, %entry.jt ], [ 1, %entry.jt ]
; CHECK: %r = phi i32 [ 0, %entry ], [ %x, %a ], [ 2, %b ], [ 0, %entry.jt ]
define i32 @dense(i32 %n) {
entry:
  switch i32 %n, label %end [ i32 2, label %a  i32 -1, label %end  i32 0, label %b  i32 1, label %a ]
a:
  %x = phi i32 [ 1, %entry ], [ 1, %entry ]
  br label %end
b:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ %x, %a ], [ 2, %b ]
  ret i32 %r
}

; CHECK-LABEL: @with_a_gap
; CHECK: switch
define void @with_a_gap(i32 %n) {
  switch i32 %n, label %a [ i32 0, label %a  i32 1, label %a  i32 2, label %a  i32 4, label %a ]
a:
  ret void
}
