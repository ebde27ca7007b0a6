import pytest

import genxpy
from genxpy import Builder, GenxpyError, Region, ir
from tests.support.jit import run


def start(pointer="i8*"):
    module = genxpy.parse(
        f"define void @f(<16 x float> %v, <8 x i16> %w, i16 %at, {pointer} %p) {{\n"
        "  ret void, !dbg !0\n}\n!0 = !DILocation(line: 1, scope: !1)\n"
        "!1 = distinct !DISubprogram(isDefinition: false)\n"
    )
    function = module.function("f")
    return module, Builder.before(function.instructions[0]), *function.arguments


def test_regions_are_mangled_and_declared_once():
    module, builder, v, _, at, _ = start()
    region = Region.parse("<8;2,1>", count=4, byte_offset=8)
    read = builder.rd_region(v, region, name="r")
    builder.rd_region(v, region, offset=at)
    write = builder.wr_region(v, read, region)
    assert (read.region, write.region, write.old, write.new) == (region, region, v, read)
    assert str(read) == (
        "%r = call <4 x float> @llvm.genx.rdregionf.v4f32.v16f32.i16"
        "(<16 x float> %v, i32 8, i32 2, i32 1, i16 8, i32 0), !dbg !0"
    )
    assert [f.name for f in module.functions][2:] == ["llvm.genx.wrregionf.v16f32.v4f32.i16.i1"]
    assert str(genxpy.parse(str(module))) == str(module)


def test_a_read_of_one_lane_is_a_vector_unless_the_type_says_otherwise():
    _, builder, v, *_ = start()
    one = Region(0, 1, 0, 1)
    assert str(builder.rd_region(v, one).type) == "<1 x float>"
    assert builder.rd_region(v, one, type=ir.FLOAT).type is ir.FLOAT


def test_a_region_for_another_element_size_is_refused():
    _, builder, _, w, *_ = start()
    with pytest.raises(GenxpyError, match="element_bytes=2"):
        builder.rd_region(w, Region.parse("<1>", count=2, byte_offset=8))


def test_an_intrinsic_gets_its_result_type_from_the_catalogue():
    _, builder, v, w, *_ = start()
    assert builder.intrinsic("llvm.genx.absi", w).callee.name == "llvm.genx.absi.v8i16"
    assert builder.intrinsic("absf", [v]).type is v.type
    assert str(builder.intrinsic("group.id.x").type) == "i32"
    wide = builder.intrinsic("ssmul", w, w, type=ir.VectorType(ir.I32, 8))
    assert wide.callee.name == "llvm.genx.ssmul.v8i32.v8i16"
    assert builder.intrinsic("llvm.genx.ssmul.v8i64.v8i16", w, 3).type is ir.VectorType(ir.I64, 8)
    assert builder.intrinsic("llvm.genx.smax", w, 0).callee.name == "llvm.genx.smax.v8i16.v8i16"
    assert builder.intrinsic("llvm.fabs", v).callee.name == "llvm.fabs.v16f32"
    with pytest.raises(GenxpyError, match="pass type="):
        builder.intrinsic("umadw", w, w, w)
    with pytest.raises(GenxpyError, match=r"did you mean 'llvm\.genx\.absi'"):
        builder.intrinsic("llvm.genx.absii", w)


@pytest.mark.parametrize(
    ("pointer", "slot", "fill"), [("i8*", "<2 x i8>* %s", "undef"), ("ptr", "ptr %s", "poison")]
)
def test_what_is_built_is_in_the_dialect_of_the_input(pointer, slot, fill):
    module, builder, *_ = start(pointer)
    type = ir.VectorType(ir.I8, 2)
    builder.store(ir.Poison(type), builder.alloca(type, name="s"))
    assert f"store <2 x i8> {fill}, {slot}" in str(module)


def test_a_call_changes_class_with_its_operands():
    _, builder, v, *_ = start()
    read = builder.rd_region(v, Region(0, 4, 1, 4))
    read.set_operand(2, ir.constant(ir.I32, 0))
    assert type(read) is genxpy.GenXIntrinsic
    read.set_operand(2, ir.constant(ir.I32, 2))
    assert read.region.indices == (0, 1, 0, 1)


def test_a_declaration_in_the_file_outranks_the_catalogue():
    module, builder, _, _, at, _ = start()
    older = module.declare("llvm.genx.fence", ir.FunctionType(ir.VOID, [ir.I16]))
    assert builder.intrinsic("llvm.genx.fence", at).callee is older


@pytest.mark.parametrize(
    ("mask", "spelt"),
    [(None, "i1 true"), (False, "i1 false"), ([1, 0], "<2 x i1> <i1 true, i1 false>")],
)
def test_python_values_serve_as_part_offset_and_mask(mask, spelt):
    _, builder, _, w, *_ = start()
    write = builder.wr_region(w, 0, Region.parse("<1>", count=2), mask, offset=6)
    assert (str(write.mask), write.region.indices, write.new.is_zero) == (spelt, (3, 4), True)


PAIR = Region.parse("<1>", count=2)
MISTAKES = {
    "no add of <16 x float>": lambda b, v, w: b.add(v, v),
    "name='sum'": lambda b, v, w: b.add(w, w, "sum"),
    "expected a type": lambda b, v, w: b.zext(w, "<8 x i32>"),
    "expected a Region": lambda b, v, w: b.rd_region(v, "<0;8,1>"),
    "does not divide": lambda b, v, w: Region.parse("<0;3,1>", count=8),
    "offset is an i16": lambda b, v, w: b.rd_region(w, PAIR, offset=v),
    "doesn't fit": lambda b, v, w: b.rd_region(w, PAIR, offset=1 << 15),
    "a mask is one i1": lambda b, v, w: b.wr_region(w, 0, PAIR, [1, 0, 1]),
    "must be <8 x i16>": lambda b, v, w: b.intrinsic("smax", w, v),
    "llvm.fabs does not fit": lambda b, v, w: b.intrinsic("llvm.fabs", w),
    "unknown intrinsic": lambda b, v, w: b.intrinsic("ssmul.sta", w, w),
    "another function": lambda b, v, w: b.add(w, start()[3]),
    "after a ret": lambda b, v, w: Builder.after(b.block.terminator),
    "Builder.at_end": lambda b, v, w: Builder.before(b.block),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(message):
    module, builder, v, w, *_ = start()
    text = str(module)
    with pytest.raises((GenxpyError, TypeError), match=message):
        MISTAKES[message](builder, v, w)
    assert (str(module), v.uses, w.uses) == (text, [], [])


def test_a_builder_keeps_its_place_when_its_instruction_is_replaced():
    module, builder, _, _, at, _ = start()
    old = builder.add(at, 1)
    builder.xor(old, 2)
    there = Builder.before(old)
    old.replace_with(there.sub(at, 1))
    there.mul(at, 3)
    assert [op.opcode for op in module.functions[0].instructions] == ["sub", "mul", "xor", "ret"]


def test_an_erased_instruction_cannot_come_back():
    _, builder, _, w, *_ = start()
    gone, other = builder.rd_region(w, PAIR), builder.rd_region(w, PAIR)
    user = builder.add(other, 1)
    gone.erase()
    for attempt in (
        lambda: other.replace_with(gone),
        lambda: user.set_operand(0, gone),
        lambda: builder.add(gone, 1),
        lambda: builder.insert(gone),
        lambda: gone.source,
        lambda: gone.region,
    ):
        with pytest.raises(GenxpyError, match="was erased"):
            attempt()


def test_an_erased_global_is_no_operand():
    module, builder, v, *_ = start()
    variable = module.add_global("gone", v.type)
    variable.erase()
    with pytest.raises(GenxpyError, match="@gone was erased"):
        builder.store(v, variable)


def test_a_value_of_another_function_is_refused_though_its_name_would_fit():
    _, builder, _, _, at, _ = start()
    op, foreign = builder.add(at, 1), start()[4]
    for attempt in at.uses[0].set, op.replace_with, at.replace_uses_with:
        with pytest.raises(GenxpyError, match="%at belongs to another function"):
            attempt(foreign)


def test_a_function_built_from_nothing_computes_what_was_meant():
    module = genxpy.parse("")
    pair = ir.StructType([ir.I32, ir.FLOAT])
    attributes = ir.NO_ATTRIBUTES.plus(ir.Attribute("nounwind"))
    function = module.add_function("f", ir.FunctionType(ir.FLOAT, [ir.I32]), attributes)
    entry, loop, end = (function.add_block(name) for name in ("entry", "loop", "end"))
    b = Builder.at_end(entry)
    slot = b.alloca(pair)
    b.store(ir.constant(pair, [0, 1.0]), slot)
    field = b.gep(pair, slot, [0, 1])
    b.br(loop)
    b = Builder.at_end(loop)
    count = b.phi(ir.I32, [(function.arguments[0], entry)])
    b.store(b.fadd(b.fmul(b.load(ir.FLOAT, field), 2.0), 1.0), field)
    count.add_incoming(left := b.sub(count, 1), loop)
    b.cond_br(b.icmp("sgt", left, 0), loop, end)
    b = Builder.at_end(end)
    b.ret(b.fneg(b.extract_value(b.load(pair, slot), 1)))
    genxpy.verify(module)
    assert run(str(module), "f", 3) == -15.0
