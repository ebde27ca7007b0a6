"""What `structurize` costs under ocloc: instructions before and after, for those it changes.

python -m benchmarks.structurize_cost
"""

import csv
import json
import re

import genxpy
from genxpy.analysis import structure, structurize
from tests.support.graphs import random_function
from tests.support.ocloc import compile_kernel
from tests.support.places import CORPUS, SAMPLES

WRAPPER = """
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "genx64-unknown-unknown"
define dllexport spir_kernel void @k(i64 %out, i32 %x, i32 %y) "CMGenxMain" "oclrt"="1" {
  %r = call i32 @f(i32 %x, i32 %y)
  %v = insertelement <4 x i32> zeroinitializer, i32 %r, i32 0
  call void @llvm.genx.svm.block.st.i64.v4i32(i64 %out, <4 x i32> %v)
  ret void
}
declare void @llvm.genx.svm.block.st.i64.v4i32(i64, <4 x i32>)
!genx.kernels = !{!0}
!genx.kernel.internal = !{!4}
!0 = !{void (i64, i32, i32)* @k, !"k", !1, i32 0, !2, !1, !3, i32 0}
!1 = !{i32 0, i32 0, i32 0}
!2 = !{i32 64, i32 72, i32 76}
!3 = !{!"svmptr_t", !"", !""}
!4 = !{void (i64, i32, i32)* @k, null, null, null, null}
"""


def sample_kernels():
    for path in sorted(SAMPLES.glob("kernels/*.json")):
        yield path.with_suffix(".ll").read_text(), json.loads(path.read_text())["device"]
    for path in sorted(SAMPLES.glob("esimd/*.spv")):
        if dump := compile_kernel(path, "pvc").dumps.get("after_ir_adaptors"):
            yield dump, "pvc"


def corpus_kernels():
    with (CORPUS / "compiles.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            yield (CORPUS / row["file"]).read_text(), row["device"]


def random_kernels():
    for seed in range(40):
        yield WRAPPER + re.sub("^define", "define internal", random_function(seed)), "dg2-g10"


def measure(kernels):
    total = changed = refused = before = after = 0
    for text, device in kernels:
        module, total = genxpy.parse(text), total + 1
        refused += any(structure(function).obstacle for function in module.definitions)
        if sum(structurize(function) for function in module.definitions):
            old, new = compile_kernel(text, device), compile_kernel(str(module), device)
            assert new.ok or not old.ok, new.log
            changed, before, after = (
                changed + 1,
                before + old.instructions,
                after + new.instructions,
            )
    return total, changed, refused, before, after


if __name__ == "__main__":
    print(
        "| kernels | files | changed | refused | instructions before | after |",
        "|---" * 6 + "|",
        sep="\n",
    )
    for kernels in (sample_kernels, corpus_kernels, random_kernels):
        print("|", " | ".join([kernels.__name__.split("_")[0], *map(str, measure(kernels()))]), "|")
