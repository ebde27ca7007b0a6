"""Random programs for surgery, and the judges that every edit must satisfy."""

import random
import shutil

import genxpy
from tests.support.graphs import random_function
from tests.support.jit import Jit
from tests.support.places import llvm_parse
from tests.support.rewriting import llvm_14_complaint

INPUTS = [(0, 0), (1, 2), (7, 0xFFFF_FFFF), (123456789, 42), (0xDEAD_BEEF, 5)]

DEBUG = """
define i32 @twice(i32 %x) !dbg !3 {
  %p = alloca i32
  call void @llvm.dbg.declare(metadata i32* %p, metadata !5, metadata !DIExpression()), !dbg !6
  %y = shl i32 %x, 1, !dbg !6
  store i32 %y, i32* %p, !dbg !6
  call void @llvm.dbg.value(metadata i32 %x, metadata !11, metadata !DIExpression()), !dbg !6
  %z = load i32, i32* %p, !dbg !6
  ret i32 %z, !dbg !6
}
define i32 @main(i32 %a) !dbg !8 {
  %r = call i32 @twice(i32 %a), !dbg !9
  ret i32 %r, !dbg !9
}
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "t.c", directory: "/")
!3 = distinct !DISubprogram(name: "twice", linkageName: "twice", file: !2, line: 1, type: !4,
  unit: !1, spFlags: DISPFlagDefinition, retainedNodes: !10)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "y", scope: !7, file: !2, line: 2)
!6 = !DILocation(line: 2, scope: !7)
!7 = distinct !DILexicalBlock(scope: !3, file: !2, line: 2)
!8 = distinct !DISubprogram(name: "main", file: !2, line: 5, type: !4, unit: !1,
  spFlags: DISPFlagDefinition)
!9 = !DILocation(line: 6, scope: !8)
!10 = !{!5, !11}
!11 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !2, line: 1)
"""
# LLVM prints the same module with opaque pointers and debug records.
DEBUG_FORMS = {"calls": lambda: DEBUG, "records": lambda: str(llvm_parse(DEBUG))}


def valid(module):
    """Its text, once LLVM has accepted it."""
    text = str(module)
    llvm_parse(text).verify()
    if module.dialect.typed_pointers and shutil.which("llvm-as-14"):
        assert llvm_14_complaint(text) == ""
    return text


def results(text, names):
    jit = Jit(text, names)
    return {name: [jit.call(name, *given) for given in INPUTS] for name in names}


def keeps_results(text, edit):
    """Edit the module of `text`, whose functions take two i32, and run both forms."""
    module = genxpy.parse(text)
    names = [function.name for function in module.definitions]
    edit(module)
    assert results(valid(module), names) == results(text, names)
    return module


def random_functions(seeds):
    return "\n".join(random_function(seed, f"f{seed}") for seed in seeds)


def counted_loop(seed):
    """A function whose result has the header's runs in its low 12 bits. It may never end."""
    rng = random.Random(seed)
    type = rng.choice(["i8", "i32"])
    step = rng.choice(["add", "add", "add", "sub", "shl", "lshr", "mul"])
    amount = rng.choice([1, 1, 2, 3, 7]) * (rng.choice([1, -1]) if step == "add" else 1)
    predicate = rng.choice(["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "ne", "eq"])
    start, bound = rng.randint(-12, 20), rng.randint(-12, 40)
    on_top, early = rng.random() < 0.5, rng.random() < 0.3
    tested = "%i" if on_top or rng.random() < 0.3 else "%next"
    stay = "%body" if on_top else "%head"
    targets = rng.sample([f"label {stay}", "label %done"], 2)
    test = f"%go = icmp {predicate} {type} {tested}, {bound}\n  br i1 %go, {', '.join(targets)}"
    return f"""
define i32 @f{seed}(i32 %x, i32 %y) {{
entry:
  br label %head
head:
  %i = phi {type} [ {start}, %entry ], [ %next, %latch ]
  %a = phi i32 [ %x, %entry ], [ %b, %latch ]
  %b = phi i32 [ %y, %entry ], [ %mixed, %latch ]
  %runs = phi i32 [ 1, %entry ], [ %more, %latch ]
  {test if on_top else "br label %body"}
body:
  %wide = {"sext" if type == "i8" else "bitcast"} {type} %i to i32
  %sum = add i32 %a, %wide
  %mixed = mul i32 %sum, 31
  %low = and i32 %mixed, 7
  %rare = icmp eq i32 %low, 3
  {"br i1 %rare, label %done, label %latch" if early else "br label %latch"}
latch:
  %more = add i32 %runs, 1
  %next = {step} {type} %i, {amount}
  {"br label %head" if on_top else test}
done:
  %high = shl i32 %b, 12
  %result = or i32 %high, %runs
  ret i32 %result
}}
"""
