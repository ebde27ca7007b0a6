; Typed pointers, and the constant expressions that LLVM 14 has and LLVM 22 has not.
%node = type { i32, %node*, void (%node*)* }

@g = addrspace(1) global [4 x i32] zeroinitializer
@n = global %node { i32 zext (i1 icmp ult (%node* @n, %node* inttoptr (i64 64 to %node*)) to i32), %node* @n, void (%node*)* bitcast (i32 (%node*, i1)* @f to void (%node*)*) }
@v = constant { [2 x i8*] } zeroinitializer
@r = constant i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @v, i32 0, inrange i32 0, i32 1)
@m = constant i64 select (i1 icmp eq (i64 and (i64 ptrtoint (%node* @n to i64), i64 64), i64 0), i64 mul nsw (i64 ptrtoint (%node* @n to i64), i64 3), i64 udiv (i64 ptrtoint (%node* @n to i64), i64 5))
@x = constant float fadd (float sitofp (i64 ptrtoint (%node* @n to i64) to float), float 1.0)
@a = alias i8, i8* bitcast (%node* @n to i8*)

define i32 @f(%node* byval(%node) %p, i1 %c) {
  %slot = getelementptr %node, %node* %p, i32 0, i32 2
  %callee = load void (%node*)*, void (%node*)** %slot
  call void %callee(%node* %p)
  %e = select i1 %c, i32 addrspace(1)* getelementptr ([4 x i32], [4 x i32] addrspace(1)* @g, i32 0, i32 1), i32 addrspace(1)* null
  %old = atomicrmw add i32 addrspace(1)* %e, i32 1 seq_cst
  call void bitcast (i32 (%node*, i1)* @f to void ()*)()
  ret i32 %old
}
