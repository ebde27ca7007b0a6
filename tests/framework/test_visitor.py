import re
from collections import Counter

import pytest

import genxpy
from genxpy import GenxpyError, Visitor, hookimpl, ir
from genxpy.framework.visitors.dispatch import walk
from genxpy.framework.visitors.hierarchy import HOOKS, INSTRUCTION_HOOKS, hooks_for
from genxpy.genx import builtin_catalogue
from tests.support.places import corpus_files, llvm_parse
from tests.support.snippets import DEAD_ADD, read, with_lines

FAMILIES = with_lines(
    read("read"),
    read("no_width", width=0),
    "  %r = call i64 @llvm.genx.read.predef.reg.i64.i64(i32 10, i64 undef)",
    "  %w = call i64 @llvm.genx.write.predef.reg.i64.i64(i32 10, i64 %r)",
    "  %i = call i16 @llvm.vc.internal.cast.to.bf16.i16.f32(float 1.0)",
    "  call void @llvm.genx.no.such.thing()",
) + (
    "declare i64 @llvm.genx.read.predef.reg.i64.i64(i32, i64)\n"
    "declare i64 @llvm.genx.write.predef.reg.i64.i64(i32, i64)\n"
    "declare i16 @llvm.vc.internal.cast.to.bf16.i16.f32(float)\n"
    "declare void @llvm.genx.no.such.thing()\n"
)


def tracer(log):
    """A visitor whose every hook logs its name and calls `super()`."""

    def hook(name):
        def method(self, anything):
            log.append(name)
            return getattr(super(cls, self), name)(anything)

        return method

    cls = type("Tracer", (Visitor,), {name: hook(name) for name in HOOKS})
    return cls()


def test_super_goes_one_step_to_the_left():
    chains = []
    for op in genxpy.parse(FAMILIES).function("f").instructions:
        tracer(log := []).visit(op)
        chains.append(" ".join(name.removeprefix("visit_") for name in log))
    assert chains == [
        "rd_region genx_intrinsic call instruction",
        "genx_intrinsic call instruction",
        "read_predef_reg read_write_predef_reg genx_intrinsic call instruction",
        "write_predef_reg read_write_predef_reg genx_intrinsic call instruction",
        "internal_intrinsic call instruction",
        "call instruction",
        "return terminator instruction",
    ]


@pytest.mark.parametrize("cls", INSTRUCTION_HOOKS, ids=lambda cls: cls.__name__)
def test_the_fallbacks_and_the_table_agree(cls):
    getattr(tracer(log := []), INSTRUCTION_HOOKS[cls])(None)
    assert tuple(log) == hooks_for(cls)


def test_each_concrete_class_of_instruction_has_a_hook():
    classes = [getattr(ir, name) for name in ir.__all__]
    found = {c for c in classes if isinstance(c, type) and issubclass(c, ir.Instruction)}
    assert found - set(INSTRUCTION_HOOKS) == {ir.CallSite, ir.RegionCall, ir.MemoryAccess}


def test_a_call_goes_to_the_most_specific_hook_defined_and_visit_returns_its_result():
    class Names(Visitor):
        def visit_call(self, call):
            return "call"

        def visit_read_write_predef_reg(self, whatever):
            return "register"

    ops = genxpy.parse(FAMILIES).function("f").instructions
    assert [Names().visit(op) for op in ops] == [
        "call", "call", "register", "register", "call", "call", None,
    ]  # fmt: skip


def test_containers_come_before_their_contents_and_groups_before_functions():
    module = genxpy.parse(
        "define internal void @alone() {\n ret void\n}\n"
        "define dllexport void @k() {\n call void @sub()\n ret void\n}\n"
        "define internal void @sub() {\n ret void\n}\ndeclare void @outside()\n"
    )
    seen = []

    class Containers(Visitor):
        def visit_module(self, module):
            seen.append("module")

        def visit_function_group(self, group):
            seen.append(f"group {group.head.name}")

        def visit_function(self, function):
            seen.append(function.name)

        def visit_block(self, block):
            seen.append("block")

    Containers().visit(module)
    assert seen == ["module", "group k", "alone", "block", "k", "block", "sub", "block"]
    seen.clear()
    Containers().visit(genxpy.function_groups(module)[0])
    assert seen == ["group k", "k", "block", "sub", "block"]


def test_the_walk_visits_each_surviving_original_once_and_nothing_new():
    module = genxpy.parse(DEAD_ADD + DEAD_ADD.replace("@f", "@g") + DEAD_ADD.replace("@f", "@h"))
    f, g, h = module.functions
    seen = []

    class Meddler(Visitor):
        def visit_instruction(self, op):
            seen.append(f"{op.function.name}.{op.name}")
            if op.function is f and op.name == "dead":
                op.move_before(f.entry.terminator)
                genxpy.Builder.before(g.entry.terminator).add(*g.arguments * 2)
                g.instructions[0].erase()
                h.erase()

    Meddler().visit(module)
    assert seen == ["f.dead", "f.live", "f.None", "g.live", "g.None"]


def test_a_wrapper_wraps_the_inherited_hook_and_all_more_specific_ones():
    class Base(Visitor):
        def visit_call(self, op):
            return "call"

        def visit_rd_region(self, op):
            return "read " + super().visit_rd_region(op)

    class Wrapped(Base):
        @hookimpl(wrapper=True)
        def visit_call(self, anything):
            return f"<{(yield)}>"

    ops = genxpy.parse(FAMILIES).function("f").instructions
    assert [Wrapped().visit(op) for op in (*ops[:2], ops[-1])] == ["<read call>", "<call>", None]


def test_visitors_share_a_walk_in_pluggys_order_each_with_its_own_fallback():
    log = []

    def visitor(label, hook, **options):
        return type(label, (Visitor,), {hook: hookimpl(**options)(lambda s, op: log.append(label))})

    class Around(Visitor):
        @hookimpl(wrapper=True, specname="visit_rd_region")
        def around(self, op):
            log.append("(")
            result = yield
            log.append(")")
            return result

    visitors = [
        visitor("last", "visit_rd_region", trylast=True)(),
        visitor("a", "visit_instruction")(),
        visitor("b", "visit_call")(),
        visitor("first", "visit_genx_intrinsic", tryfirst=True)(),
    ]
    op = genxpy.parse(FAMILIES).function("f").instructions[0]
    walk(visitors, op)
    walk([*visitors, Around()], op)
    assert " ".join(log) == "first a b last ( first a b last )"


def test_a_hook_may_come_from_a_mixin_or_be_set_on_the_instance():
    class Mixin:
        def visit_binary_op(self, op):
            seen.append(op.name)

    class Mixed(Mixin, Visitor):
        def __init__(self):
            self.visit_return = lambda op: seen.append("ret")

    seen = []
    Mixed().visit(genxpy.parse(DEAD_ADD))
    assert seen == ["dead", "live", "ret"]


@pytest.mark.parametrize(
    ("name", "method", "message"),
    [
        ("visit_rdregion", lambda self, op: None, "did you mean 'visit_rd_region'"),
        ("visitWrRegion", lambda self, op: None, "did you mean 'visit_wr_region'"),
        ("vist_phi", lambda self, op: None, "did you mean 'visit_phi'"),
        ("visit_add", lambda self, op: None, "did you mean 'visit_binary_op'"),
        ("visit_phi", lambda self: None, "write def visit_phi(self, op)"),
        ("visit_block", lambda self, a, b: None, "write def visit_block(self, block)"),
        ("visit_phi", lambda self, op: (yield), "wrapper=True"),
    ],
)
def test_a_hook_that_would_never_work_is_refused_at_its_line(name, method, message):
    with pytest.raises(GenxpyError, match=re.escape(message)) as raised:
        type("Bad", (Visitor,), {name: method})
    assert raised.value.line == method.__code__.co_firstlineno


OPCODES = {
    "phi": "phi", "load": "load", "store": "store", "branch": "br", "return": "ret",
    "switch": "switch", "select": "select", "alloca": "alloca", "compare": "icmp fcmp",
    "get_element_ptr": "getelementptr", "shuffle_vector": "shufflevector", "freeze": "freeze",
    "extract_element": "extractelement", "insert_element": "insertelement", "fence": "fence",
    "extract_value": "extractvalue", "insert_value": "insertvalue", "unary_op": "fneg",
    "atomic_rmw": "atomicrmw", "cmp_xchg": "cmpxchg", "unreachable": "unreachable",
    "indirect_branch": "indirectbr",
    "binary_op": "add sub mul udiv sdiv urem srem shl lshr ashr and or xor "
    "fadd fsub fmul fdiv frem",
    "cast": "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast "
    "addrspacecast",
}  # fmt: skip
HOOK_OF = {opcode: hook for hook, opcodes in OPCODES.items() for opcode in opcodes.split()}


def llvmlite_hook(op, known):
    """The most specific hook for an instruction, from llvmlite's view of it alone."""
    if op.opcode != "call":
        return HOOK_OF[op.opcode]
    *arguments, callee = op.operands
    parts = callee.name.split(".") if callee.value_kind.name == "function" else []
    prefixes = (".".join(parts[:n]) for n in range(len(parts), 0, -1))
    name = next((prefix for prefix in prefixes if prefix in known), "")
    if found := re.fullmatch(r"llvm\.genx\.(?:(rd)region[if]|wrregion[if]|wrconstregion)", name):
        strides = arguments[1:4] if found[1] else arguments[2:5]
        if (
            len(arguments) == (6 if found[1] else 8)
            and all(value.value_kind.name == "constant_int" for value in strides)
            and strides[1].get_constant_value() > 0
        ):
            return "rd_region" if found[1] else "wr_region"
    if found := re.fullmatch(r"llvm\.genx\.(read|write)\.predef\.reg", name):
        return f"{found[1]}_predef_reg"
    if name.startswith("llvm.vc.internal."):
        return "internal_intrinsic"
    return "genx_intrinsic" if name.startswith("llvm.genx.") else "call"


def test_hook_counts_over_the_corpus_equal_those_made_with_llvmlite_alone():
    known = set(builtin_catalogue().intrinsics)
    ours, total, files = Counter(), Counter(), 0

    def counting(name):
        def hook(self, unit):
            # LLVM reads a call of llvm.dbg.* as a record, which is no instruction.
            if not (isinstance(unit, ir.Call) and unit.callee_name.startswith("llvm.dbg.")):
                ours[name.removeprefix("visit_")] += 1

        return hook

    hooks = HOOKS - {"visit_module", "visit_function_group"}
    visitor = type("Counting", (Visitor,), {name: counting(name) for name in hooks})()
    for path in corpus_files():
        try:
            reference = llvm_parse(path.read_text(encoding="utf-8"))
            reference.verify()
        except RuntimeError:
            continue
        theirs = Counter()
        for function in reference.functions:
            theirs["function"] += not function.is_declaration
            for block in function.blocks:
                theirs["block"] += 1
                theirs.update(llvmlite_hook(op, known) for op in block.instructions)
        ours.clear()
        visitor.visit(genxpy.load(path))
        assert ours == theirs, path
        total += theirs
        files += 1
    assert files > 600 and min(total[hook] for hook in ("rd_region", "write_predef_reg")) > 0
