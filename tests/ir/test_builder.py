import pytest

import genxpy
from genxpy import Builder, GenxpyError, Region, ir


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
    with pytest.raises(GenxpyError, match="pass type="):
        builder.intrinsic("ssmul", w, w)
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
