"""The rewrite driver, as a pattern's author meets it."""

import pytest

import genxpy
from genxpy import BinaryOp, GenxpyError, RdRegion, pattern
from genxpy.framework import apply_patterns
from genxpy.ir import as_int
from tests.support.rewriting import body, define, rewritten

READ = "call <{0} x i32> @llvm.genx.rdregioni.v{0}i32.v{1}i32.i16(<{1} x i32> {2}, i32 0, i32 {0}, i32 {3}, i16 {4}, i32 undef)"  # noqa: E501
DECLARE = "declare <{0} x i32> @llvm.genx.rdregioni.v{0}i32.v{1}i32.i16(<{1} x i32>, i32, i32, i32, i16, i32)\n"  # noqa: E501
READS = DECLARE.format(8, 16) + DECLARE.format(2, 8)
VOLATILE = '@r = internal global <16 x i32> undef #0\nattributes #0 = { "genx_volatile" }\n'


@pattern(RdRegion)
def read_of_read(op, rewrite):
    match op.source:
        case RdRegion(source=vector, region=outer) if rewrite.can_use(vector):
            both = outer.compose(op.region)
            return rewrite.rd_region(vector, both, type=op.type) if both else None
    return None


@pattern("mul")
def double_to_shift(op, rewrite):
    return rewrite.shl(op.lhs, 1) if as_int(op.rhs) == 2 else None


@pattern("shl")
def shift_to_double(op, rewrite):
    return rewrite.mul(op.lhs, 2) if as_int(op.rhs) == 1 else None


def scalar(statements, rest=""):
    return genxpy.parse(define("i32 @f(i32 %x)", statements, rest))


def two_reads(first="", source="%x"):
    statements = f"{first}%a = {READ.format(8, 16, source, 2, 4)}; "
    statements += f"%b = {READ.format(2, 8, '%a', 1, 8)}; ret <2 x i32> %b"
    return genxpy.parse(define("<2 x i32> @f(<16 x i32> %x)", statements, READS + VOLATILE))


def test_a_replacement_takes_the_name_and_its_orphans_go():
    module = two_reads()
    assert apply_patterns(module, [read_of_read]) == {"read_of_read": 1}
    read, _ = module.function("f").instructions
    assert (read.name, read.source.name, read.region.indices) == ("b", "x", (5, 7))


def test_a_register_gets_no_new_user_even_from_a_careless_pattern():
    @pattern(RdRegion)
    def careless(op, rewrite):
        if isinstance(op.source, RdRegion):
            return rewrite.rd_region(op.source.source, op.source.region.compose(op.region))
        return None

    module = two_reads("%v = load volatile <16 x i32>, <16 x i32>* @r; ", "%v")
    before = body(str(module))
    assert not apply_patterns(module, [read_of_read, careless])
    assert body(str(module)) == before


def test_pinned_and_unreachable_instructions_are_not_offered():
    offered = []
    module = two_reads("%v = load volatile <16 x i32>, <16 x i32>* @r; ", "%v")
    spy = pattern(RdRegion, BinaryOp)(lambda op, rewrite: offered.append(op.name))
    apply_patterns(module, [spy])
    apply_patterns(scalar("e:; ret i32 0; d:; %a = add i32 %a, 1; br label %d"), [spy])
    assert offered == ["b"]


def test_a_pattern_can_ask_for_an_intrinsic():
    module = scalar(
        "%a = call i32 @llvm.genx.absi.i32(i32 %x); %b = call i32 @llvm.genx.absinthe(i32 %a); "
        "ret i32 %b",
        "declare i32 @llvm.genx.absi.i32(i32)\ndeclare i32 @llvm.genx.absinthe(i32)",
    )
    offered = []
    apply_patterns(module, [pattern("llvm.genx.absi")(lambda op, _: offered.append(op.name))])
    assert offered == ["a"]


def test_what_a_pattern_builds_in_vain_is_taken_back():
    @pattern("add")
    def hesitant(op, rewrite):
        rewrite.mul(rewrite.add(op.lhs, 3), 5)

    module = scalar("%0 = add i32 %x, 1; ret i32 %0".replace("%0", "%1"))
    before = str(module)
    assert not apply_patterns(module, [hesitant])
    assert str(module) == before


def test_a_pattern_may_change_things_itself_and_return_nothing():
    @pattern("add")
    def by_hand(op, rewrite):
        op.replace_with(op.lhs)

    module = scalar("%a = add i32 %x, 0; %b = add i32 %a, 0; ret i32 %b")
    assert apply_patterns(module, [by_hand]) == {"by_hand": 2}
    assert body(str(module)) == "ret i32 %x"


def test_code_that_was_dead_before_goes_only_on_request():
    module = scalar("%a = add i32 %x, 1; %b = add i32 %a, 1; ret i32 %x")
    apply_patterns(module, [])
    assert len(module.function("f").instructions) == 3
    apply_patterns(module, [], erase_dead=True)
    assert body(str(module)) == "ret i32 %x"


def test_offers_grow_linearly_with_a_chain():
    def offers(length):
        seen = []

        @pattern("add")
        def join(op, rewrite):
            seen.append(op)
            if isinstance(op.lhs, BinaryOp):
                return rewrite.add(op.lhs.lhs, as_int(op.lhs.rhs) + as_int(op.rhs))
            return None

        chain = "".join(f"%v{i + 1} = add i32 %v{i}, 1; " for i in range(length))
        module = scalar(f"%v0 = add i32 %x, 0; {chain}ret i32 %v{length}")
        apply_patterns(module, [join])
        assert body(str(module)) == f"%v{length} = add i32 %x, {length}; ret i32 %v{length}"
        return len(seen)

    assert offers(3000) <= 10.5 * offers(300)


def test_patterns_that_undo_each_other_are_named():
    module = scalar("%a = mul i32 %x, 2; ret i32 %a")
    with pytest.raises(GenxpyError, match="'double_to_shift' and 'shift_to_double' undo") as caught:
        apply_patterns(module, [read_of_read, double_to_shift, shift_to_double])
    assert caught.value.line == 2


def test_a_pattern_that_matches_its_own_result_is_named():
    @pattern("add")
    def commute(op, rewrite):
        return rewrite.add(op.rhs, op.lhs)

    with pytest.raises(GenxpyError, match="pattern 'commute' keeps matching"):
        apply_patterns(scalar("%a = add i32 %x, 2; ret i32 %a"), [commute])


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ((), "needs the instructions"),
        (("addd",), "did you mean 'add'"),
        ((len,), "len is no class"),
    ],
)
def test_a_wrong_kind_is_an_error_at_once(kinds, message):
    with pytest.raises(GenxpyError, match=message):
        pattern(*kinds)


def test_an_exception_names_its_pattern():
    @pattern("add")
    def broken(op, rewrite):
        return 0

    with pytest.raises(TypeError, match="returns a genxpy value") as caught:
        apply_patterns(scalar("%a = add i32 %x, 2; ret i32 %a"), [broken])
    assert caught.value.__notes__ == ["in pattern 'broken', on line 2"]


PATTERN = """
@genxpy.pattern("mul")
def by_four(op, rewrite):
    return rewrite.shl(op.lhs, 2) if genxpy.ir.as_int(op.rhs) == 4 else None
"""
HOOK = """
@genxpy.hookimpl
def genxpy_patterns():
    return [by_four]
"""
FOLD = """
@genxpy.hookimpl
def genxpy_fold(op):
    if isinstance(op, genxpy.Call) and op.callee_name == "lanes":
        return genxpy.constant(op.type, 16)
"""


@pytest.mark.parametrize("source", [PATTERN, PATTERN + HOOK])
def test_canonicalize_applies_the_patterns_of_a_plugin(tmp_path, source):
    (plugin := tmp_path / "mine.py").write_text(f"import genxpy\n{source}")
    module = scalar("%a = mul i32 2, %x; %b = mul i32 %a, 2; ret i32 %b")
    run = genxpy.run_passes(module, "canonicalize", plugins=[plugin])
    assert body(str(module)) == "%b = shl i32 %x, 2; ret i32 %b"
    assert run.counts["canonicalize"]["by_four"] == 1


def test_canonicalize_asks_the_fold_hook(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(f"import genxpy\n{FOLD}")
    statements = "%n = call i32 @lanes(); %b = sub i32 %n, 1; ret i32 %b"
    text = define("i32 @f()", statements, "declare i32 @lanes()")
    assert body(rewritten(text, "canonicalize", plugins=[plugin])) == "ret i32 15"


def test_a_pattern_that_undoes_the_work_on_blocks_is_named(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(
        "import genxpy\n"
        "@genxpy.pattern('ret')\n"
        "def return_alone(op, rewrite):\n"
        "    if op.prev:\n"
        "        op.block.split_before(op)\n"
    )
    module = scalar("%a = mul i32 %x, %x; ret i32 %a")
    with pytest.raises(GenxpyError, match="'return_alone' and 'merge_blocks' undo each other"):
        genxpy.run_passes(module, "canonicalize", plugins=[plugin])


IDLE_PASS = """
class Mine(genxpy.Pass):
    name = "mine"

    def run(self, module):
        pass
"""
RULE = """
class Mine(genxpy.Rule):
    name = "mine"

    def visit_phi(self, op):
        pass
"""


@pytest.mark.parametrize(
    ("rest", "joins"),
    [
        (IDLE_PASS, True),
        (RULE, True),
        (IDLE_PASS.replace("pass\n", "genxpy.apply_patterns(module, [by_four])\n"), False),
    ],
)
def test_a_pattern_joins_canonicalize_unless_a_pass_beside_it_applies_it(tmp_path, rest, joins):
    (plugin := tmp_path / "mine.py").write_text(f"import genxpy\n{PATTERN}{rest}")
    module = scalar("%a = mul i32 %x, 4; ret i32 %a")
    genxpy.run_passes(module, "canonicalize", plugins=[plugin])
    assert ("shl" in str(module)) == joins


def test_a_pattern_named_as_a_pass_gets_the_way_out(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(f"import genxpy\n{PATTERN}")
    with pytest.raises(GenxpyError, match="it is a pattern, which `-p canonicalize`"):
        genxpy.run_passes(scalar("ret i32 0"), "by-four", plugins=[plugin])
