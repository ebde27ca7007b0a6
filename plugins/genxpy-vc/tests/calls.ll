; RUN: genxpy run-pass %s --plugin genxpy_vc -p vc-abi | FileCheck %s

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

%pair = type { i32, <2 x i16> }
@count = internal global i32 5
@table = internal global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@watched = internal global i32 7
@primes = internal constant [2 x i32] [i32 2, i32 3]
@shared = internal addrspace(3) global [2 x i32] undef, align 8

; CHECK: define internal { i32, <4 x i32>, i32 } @bump(<4 x i32> %0, i32 %n, i32 %count.in, [4 x i32]* %table.in)
define internal i32 @bump(<4 x i32>* %v, i32 %n) {
  %old = load i32, i32* @count
  %new = add i32 %old, %n
  store i32 %new, i32* @count
  %lanes = load <4 x i32>, <4 x i32>* %v
  %step = load i32, i32* getelementptr ([4 x i32], [4 x i32]* @table, i32 0, i32 2)
  store i32 %old, i32* getelementptr ([4 x i32], [4 x i32]* @table, i32 0, i32 2)
  %changed = insertelement <4 x i32> %lanes, i32 %step, i32 1
  store <4 x i32> %changed, <4 x i32>* %v
  ret i32 %old
}

; A global whose address is passed on is not copied, and neither is a reference to it.
; CHECK: define internal i32 @aliased(i32* %p, i32* %watched.in)
define internal i32 @aliased(i32* %p) {
  store i32 9, i32* %p
  %seen = load i32, i32* @watched
  ret i32 %seen
}

; CHECK: define internal i32 @second(<4 x i32>* %array)
define internal i32 @second(<4 x i32>* %array) {
  %at = getelementptr <4 x i32>, <4 x i32>* %array, i32 1, i32 0
  %lane = load i32, i32* %at
  ret i32 %lane
}

; CHECK: define internal i32 @hands_on(<4 x i32>* %array)
define internal i32 @hands_on(<4 x i32>* %array) {
  %lane = call i32 @second(<4 x i32>* %array)
  ret i32 %lane
}

; A reference that a recursion hands on is still copied.
; CHECK: define internal <4 x i32> @doubles(<4 x i32> %0, i32 %n)
define internal void @doubles(<4 x i32>* %v, i32 %n) "CMStackCall" {
  %more = icmp sgt i32 %n, 0
  br i1 %more, label %again, label %done
again:
  %less = sub i32 %n, 1
  tail call void @doubles(<4 x i32>* %v, i32 %less)
  %old = load <4 x i32>, <4 x i32>* %v
  %new = add <4 x i32> %old, %old
  store <4 x i32> %new, <4 x i32>* %v
  br label %done
done:
  ret void
}

; It reads the kernel's copy of the table, so it is no longer readnone.
; CHECK: define internal i32 @prime(i1 %odd, [2 x i32]* %primes.in) {
define internal i32 @prime(i1 %odd) readnone {
  %index = zext i1 %odd to i32
  %at = getelementptr [2 x i32], [2 x i32]* @primes, i32 0, i32 %index
  %prime = load i32, i32* %at
  ret i32 %prime
}

; It is no "CMStackCall" yet, but is called through a pointer.
define internal i32 addrspace(1)* @beyond(i32 addrspace(1)* %p, i32 %n) {
  %q = getelementptr i32, i32 addrspace(1)* %p, i32 %n
  ret i32 addrspace(1)* %q
}

define internal i32 addrspace(1)* @itself(i32 addrspace(1)* %p, i32 %n) {
  ret i32 addrspace(1)* %p
}

define spir_func %pair @sum(i1 %flag, %pair %so_far, i32 %n, <8 x i1> %mask) "CMStackCall" {
entry:
  %own = alloca i32, align 64
  store i32 %n, i32* %own
  %more = icmp sgt i32 %n, 0
  br i1 %more, label %again, label %done
again:
  %less = sub i32 %n, 1
  %inner = call spir_func %pair @sum(i1 %flag, %pair %so_far, i32 %less, <8 x i1> %mask)
  %total = extractvalue %pair %inner, 0
  %kept = load i32, i32* %own
  %bits = bitcast <8 x i1> %mask to i8
  %wide = zext i8 %bits to i32
  %part = select i1 %flag, i32 %kept, i32 %wide
  %grown = add i32 %total, %part
  %result = insertvalue %pair %inner, i32 %grown, 0
  ret %pair %result
done:
  ret %pair %so_far
}

; CHECK: define dllexport void @k(i32 addrspace(1)* %out, i32 %n, i8 %flag)
; CHECK-NEXT: %tobool = trunc i8 %flag to i1
; CHECK: %count.local = alloca i32, align 4
; CHECK-NEXT: store i32 5, i32* %count.local, align 4
define dllexport void @k(i32 addrspace(1)* %out, i32 %n, i1 %flag) {
  %v = alloca <4 x i32>, i32 2
  call void @llvm.genx.slm.init(i32 64)
  %w = getelementptr <4 x i32>, <4 x i32>* %v, i32 1
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32>* %v
  store <4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x i32>* %w
  %a = call i32 @bump(<4 x i32>* %v, i32 %n)
  %b = call i32 @bump(<4 x i32>* %w, i32 %a)
  %c = call i32 @aliased(i32* @watched)
  %d = call i32 @hands_on(<4 x i32>* %v)
  call void @doubles(<4 x i32>* %w, i32 %n)
  %prime = call i32 @prime(i1 %flag)
  %f.chosen = select i1 %flag, i32 addrspace(1)* (i32 addrspace(1)*, i32)* @beyond, i32 addrspace(1)* (i32 addrspace(1)*, i32)* @itself
  %half = getelementptr i32, i32 addrspace(1)* %out, i32 8
  %far = call i32 addrspace(1)* %f.chosen(i32 addrspace(1)* %half, i32 %prime)
  store i32 %prime, i32 addrspace(1)* %far
  %start = insertvalue %pair { i32 0, <2 x i16> <i16 3, i16 4> }, i32 %b, 0
  %mask = bitcast i8 37 to <8 x i1>
  %pair = call spir_func %pair @sum(i1 %flag, %pair %start, i32 %n, <8 x i1> %mask)
  %e = extractvalue %pair %pair, 0
  %halves = extractvalue %pair %pair, 1
  %f = bitcast <2 x i16> %halves to i32
  store i32 %c, i32 addrspace(3)* getelementptr ([2 x i32], [2 x i32] addrspace(3)* @shared, i32 0, i32 1)
  %g = load i32, i32 addrspace(3)* getelementptr ([2 x i32], [2 x i32] addrspace(3)* @shared, i32 0, i32 1)
  %low = load <4 x i32>, <4 x i32>* %w
  %with0 = shufflevector <4 x i32> %low, <4 x i32> undef, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %with1 = insertelement <8 x i32> %with0, i32 %d, i32 4
  %with2 = insertelement <8 x i32> %with1, i32 %e, i32 5
  %with3 = insertelement <8 x i32> %with2, i32 %f, i32 6
  %with4 = insertelement <8 x i32> %with3, i32 %g, i32 7
  %all = bitcast i32 addrspace(1)* %out to <8 x i32> addrspace(1)*
  store <8 x i32> %with4, <8 x i32> addrspace(1)* %all, align 4
  ret void
}

declare void @llvm.genx.slm.init(i32)
