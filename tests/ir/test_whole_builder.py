"""The builder makes every instruction, constant and intrinsic that genxpy knows."""

import re

import pytest

import genxpy
from genxpy import ir
from genxpy.formats.text.general.keywords import OPCODES
from genxpy.ir.building.intrinsics import fixed_type
from tests.support.places import ROOT, llvm_parse

OPAQUE = """
@g = global i32 0
declare i32 @personality(...)
define i32 @f(i32 %n, float %x, ptr %p) personality ptr @personality {
  ret i32 0
}
"""
V4 = ir.VectorType(ir.I32, 4)


def start():
    function = genxpy.parse(OPAQUE).function("f")
    return function, genxpy.Builder.at_end(function.entry), *function.arguments


def test_every_opcode_can_be_built():
    function, b, n, x, p = start()
    for name in "add sub mul udiv sdiv urem srem shl lshr ashr and_ or_ xor".split():  # noqa: SIM905
        getattr(b, name)(1, n)
    for make in b.fadd, b.fsub, b.fmul, b.fdiv, b.frem:
        make(1.5, 2)
    b.fptrunc(b.fpext(b.fneg(2.0), ir.DOUBLE), ir.HALF)
    b.uitofp(b.fptosi(x, ir.I8), ir.HALF), b.sitofp(b.fptoui(x, ir.I8), ir.HALF)
    b.sext(b.zext(b.trunc(7, ir.I8), ir.I16), ir.I32), b.bitcast(1, ir.FLOAT), b.freeze(3)
    b.addrspacecast(b.inttoptr(b.ptrtoint(p, ir.I64), p.type), ir.PointerType(None, 4))
    b.cast("ptrtoaddr", p, ir.I64), b.fcmp("olt", x, 0), b.va_arg(p, ir.I32)
    b.extract_element(b.select(b.icmp("eq", b.splat(n, 4), [1, 2, None, 4]), 1, 0), 2)
    b.extract_value(b.insert_value(b.cmpxchg(p, n, 1, flags=["weak"]), True, 1), 0)
    b.store(5, b.gep(ir.I32, b.alloca(ir.I32, count=n), [1]), volatile=True, ordering="release")
    b.load(ir.I32, p, ordering="acquire", scope="device"), b.atomicrmw("add", p, 1), b.fence()
    b.asm("fence_sw"), b.call(function, [1, 2, p], tail="tail", bundles={"tag": [3]})

    def block():
        return genxpy.Builder.at_end(function.add_block())

    one, two, three, four, five, pad, end = (block() for _ in range(7))
    function.entry.last.erase()
    genxpy.Builder.at_end(function.entry).cond_br(True, one.block, end.block)
    one.switch(3, two.block, [(1, three.block)])
    two.indirect_br(ir.block_address(four.block), [four.block])
    three.invoke(function, [0, 0, p], five.block, pad.block)
    four.invoke(ir.InlineAsm(p.type, "", ""), [], end.block, [], ir.FunctionType(ir.VOID, []))
    five.unreachable()
    pad.resume(pad.landing_pad(ir.I32, [ir.zero(p.type)], cleanup=True))
    phi = end.phi(ir.I32, [(1, function.entry)])
    phi.add_incoming(2, four.block)
    end.ret(phi)

    first = function
    function = first.module.add_function("funclets", ir.FunctionType(ir.VOID, []))
    function.personality = first.personality
    entry, dispatch, handler, cleanup, end = (block() for _ in range(5))
    entry.invoke(function, [], end.block, dispatch.block)
    switch = dispatch.catch_switch(None, [handler.block], cleanup.block)
    handler.catch_ret(handler.catch_pad(switch, [64]), end.block)
    cleanup.cleanup_ret(cleanup.cleanup_pad(None))
    end.ret()
    llvm_parse(str(first.module)).verify()
    assert {op.opcode for f in (first, function) for op in f.instructions} == OPCODES


def test_every_kind_of_constant_can_be_built():
    function, b, _, _, p = start()
    (g,) = function.module.variables
    make = ir.constant_expression
    address = make("ptrtoint", make("getelementptr", g, 1, detail=ir.I32), type=ir.I64)
    for value in make("add", address, 8), make("no_cfi", function), b.splat(2.5, 2):
        b.store(value, p)
    llvm_parse(text := str(function.module)).verify()
    assert "add (i64 ptrtoint (ptr getelementptr (i32, ptr @g, i32 1) to i64), i64 8)" in text
    assert "no_cfi @f" in text and "<float 2.500000e+00, float 2.500000e+00>" in text
    with pytest.raises(genxpy.GenxpyError, match="no such constant fadd of i32, i32"):
        make("fadd", 1, 2)
    block = function.add_block("b")
    made = ir.ConstantExpr("blockaddress", p.type, [function, block])
    assert made is ir.block_address(block) and made.label == "blockaddress(@f, %b)"


def test_a_parent_width_can_be_undef():
    _, b, *_ = start()
    read = b.rd_region([1, 2, 3, 4], genxpy.Region.parse("<2>", count=2), parent_width=None)
    assert str(read).endswith("i16 0, i32 undef)")


def modelled():
    prefix = None
    for line in (ROOT / "docs/modelled.md").read_text().splitlines():
        if line.startswith("## "):
            prefix = line[4:-2] if line.endswith("*`") else ""
        elif prefix is not None and line.startswith("| `"):
            names = re.findall(r"`([^`]+)`", line.split("|")[1])
            yield from (prefix + name for name in names if prefix)


def test_every_modelled_intrinsic_can_be_built():
    function, b, _, _, p = start()
    catalogue, floats = function.module.catalogue, V4.with_scalar(ir.FLOAT)
    names = list(modelled())
    assert len(names) > 500
    for name in names:
        record, bound = catalogue.operation(name), []

        def type_for(pattern, bound=bound):
            if pattern[0] == "$":
                return bound[int(pattern[1:])]
            type = p.type if "ptr" in pattern else floats if pattern == "anyfloat" else None
            type = type or fixed_type(pattern) or V4
            bound += [type] * pattern.startswith("any")
            return type

        results = [type_for(pattern) for pattern in record.results]
        result = ir.StructType(results) if results[1:] else results[0] if results else None
        arguments = [
            ir.Undef(type_for(pattern)) for pattern in record.arguments if pattern != "..."
        ]
        assert b.intrinsic(name, *arguments, type=result).operation is record, name


def test_llvm_accepts_its_intrinsics_as_they_are_declared():
    function, b, n, x, p = start()
    v, w, mask = b.splat(n, 4), b.splat(x, 4), [True, False, True, True]
    b.intrinsic("llvm.fptosi.sat", x, type=ir.I32)
    b.intrinsic("llvm.uadd.with.overflow", v, 1)
    b.intrinsic("llvm.is.fpclass", w, 3), b.intrinsic("llvm.powi", x, 2)
    b.intrinsic("llvm.vector.reduce.add", v), b.intrinsic("llvm.vector.reduce.fadd", 0.0, w)
    b.intrinsic("llvm.memset", p, 0, 16, False), b.intrinsic("llvm.prefetch", p, 0, 3, 1)
    b.intrinsic("llvm.masked.load", p, 4, mask, v), b.intrinsic("llvm.masked.store", v, p, 4, mask)
    b.intrinsic("llvm.stackrestore", b.intrinsic("llvm.stacksave"))
    b.intrinsic("llvm.var.annotation", p, p, p, 1, p), b.intrinsic("llvm.fake.use", n)
    llvm_parse(str(function.module)).verify()
    assert str(b.intrinsic("__spirv_ocl_fma", w, 2.0, w).callee).startswith(
        "declare spir_func <4 x float> @_Z15__spirv_ocl_fmaDv4_fS_S_("
    )
    assert b.intrinsic("__spirv_IsNan", x).type is ir.I1
    assert b.intrinsic("genxpy.check.eq", n, 3).callee_name == "genxpy.check.eq.i32"
