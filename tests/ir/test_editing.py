"""Changes keep the use lists right, and print as a small, valid diff."""

import difflib
import gc
import subprocess
import weakref

import pytest

import genxpy
from genxpy import Builder, GenxpyError, ir
from tests.support.places import tool

NUMBERED = """\
; a heading
define i32 @f(i32 %0, i1 %c) {
  %2 = add i32 %0, 0   ; adds nothing to %0
  ; CHECK: stays
  %3 = mul   i32 %2, %2
  call void asm "%3", ""()
  br i1 %c, label %4, label %6

4:                                                ; preds = %1
  %5 = sub i32 %3, 1
  br label %6

6:                                                ; preds = %4, %1
  %7 = phi i32 [ %3, %1 ], [ %5, %4 ]
  ret i32 %7
}
"""


def ops(text):
    module = genxpy.parse(text)
    return module, module.definitions[0].instructions


def changed_lines(before, after):
    diff = difflib.ndiff(before.splitlines(), after.splitlines())
    return [line for line in diff if line[0] in "+-"]


def test_the_interface_gives_contents_in_order():
    module, (add, mul, _, branch, sub, _, phi, ret) = ops(NUMBERED)
    function = module.function("f")
    entry, middle, last = function.blocks
    assert [a.name for a in function.arguments] == [None, "c"]
    assert (entry.successors, last.predecessors) == ([middle, last], [entry, middle])
    assert (last.phis, last.instructions, entry.terminator) == ([phi], [phi, ret], branch)
    assert (add.opcode, add.line, str(add.type)) == ("add", 3, "i32")
    assert [(use.user, use.index) for use in add.uses] == [(mul, 0), (mul, 1)]
    assert (add.users, mul.users) == ([mul], [sub, phi])
    with pytest.raises(GenxpyError, match="did you mean '@f'"):
        module.function("ff")


def test_a_changed_function_is_renumbered_and_keeps_its_comments():
    module, (add, *_) = ops(NUMBERED)
    add.replace_with(add.operands[0])
    assert str(module) == (
        "; a heading\ndefine i32 @f(i32 %0, i1 %c) {\n  ; CHECK: stays\n  %2 = mul i32 %0, %0\n"
        '  call void asm "%3", ""()\n  br i1 %c, label %3, label %5\n\n'
        f"{'3:':50}; preds = %1\n  %4 = sub i32 %2, 1\n  br label %5\n\n"
        f"{'5:':50}; preds = %3, %1\n  %6 = phi i32 [ %2, %1 ], [ %4, %3 ]\n  ret i32 %6\n}}\n"
    )
    assert len(changed_lines(NUMBERED, module.to_text(keep_numbers=True))) == 3


def test_a_new_replacement_inherits_the_name_so_that_one_line_changes():
    module, (add, *_) = ops(NUMBERED)
    add.replace_with(Builder.before(add).xor(add.operands[0], 0))
    assert changed_lines(NUMBERED, str(module))[1:] == ["+   %2 = xor i32 %0, 0"]


def test_a_stale_preds_comment_is_rewritten():
    module, (*_, branch, _, _, _, _) = ops(NUMBERED)
    entry, middle, last = module.function("f").blocks
    Builder.before(branch).br(last)
    branch.erase()
    middle.erase()
    assert f"\n\n{'4:':50}; preds = %1\n  %5 = phi i32 [ %3, %1 ]\n" in str(module)
    assert last.predecessors == [entry]


def test_llvm_14_takes_split_and_merged_blocks_with_numbered_types_and_globals():
    module, (first, load, *_) = ops(
        "%0 = type { i32 }\n@0 = internal global i8 0\n@1 = global %0 zeroinitializer\n"
        "define i32 @f() {\n  %1 = alloca %0\n  %2 = load %0, %0* @1\n"
        "  %3 = extractvalue %0 %2, 0\n  ret i32 %3\n}\n"
    )
    module.variables[0].erase()
    head = first.block
    tail = head.split_before(load)
    first.erase()
    for step in (lambda: None, lambda: head.absorb(tail)):
        step()
        subprocess.run(
            [tool("llvm-as-14"), "-disable-output"], input=str(module).encode(), check=True
        )
    assert "%1 = load %0, %0* @0" in str(module)


def test_erasing_a_used_value_or_replacing_across_types_raises():
    module, (add, mul, *_) = ops(NUMBERED)
    with pytest.raises(GenxpyError, match="still used on line 5"):
        add.erase()
    with pytest.raises(GenxpyError, match="of type i1"):
        mul.replace_with(module.function("f").arguments[1])
    assert str(module) == NUMBERED


def test_a_name_that_is_taken_gets_a_suffix():
    module, (add, *_) = ops(NUMBERED)
    add.name = "c"
    assert "%c1 = add i32 %0, 0   ; adds nothing to %0\n" in str(module)
    assert "%2 = mul i32 %c1, %c1" in str(module)


@pytest.mark.parametrize(
    ("mention", "declaration"),
    [
        (
            "call void @d(metadata i32 %x, metadata !DIArgList(i32 %x))",
            "declare void @d(metadata, metadata)",
        ),
        ("#dbg_value(i32 %x, !DIArgList(i32 %x))", ""),
    ],
)
def test_metadata_follows_a_replacement_and_is_no_use(mention, declaration):
    module, (x, y, *_) = ops(
        f"define void @f() {{\n  %x = add i32 1, 2\n  %y = add i32 3, 4\n  {mention}\n"
        f"  ret void\n}}\n{declaration}\n"
    )
    assert x.uses == []
    x.replace_with(y)
    assert mention.replace("%x", "%y") in str(module)
    y.erase()
    assert mention.replace("%x", "undef") in str(module)


def test_a_global_is_replaced_and_renamed_inside_constants_and_metadata():
    module = genxpy.parse(
        "@a = global i8 0\n@b = global i8 1\n@t = global [1 x ptr] [ptr @a]\n"
        "define void @g() {\n  #dbg_value(ptr @a, !0)\n  ret void\n}\n"
        "define i64 @f() {\n  ret i64 ptrtoint (ptr @a to i64)\n}\n!n = !{!0}\n!0 = !{ptr @a}\n"
    )
    a, b, _ = module.variables
    assert len(a.uses) == 2
    a.replace_uses_with(b)
    a.erase()
    b.name = "c"
    assert str(module).count("@c") == 5
    assert str(genxpy.parse(str(module))) == str(module)


def test_new_metadata_is_numbered_and_unused_metadata_can_go():
    module, (ret,) = ops("define void @f() {\n  ret void, !a !3\n}\n!3 = !{!4}\n!4 = !{}\n")
    ret.set_metadata("a", ir.MDNode(["x", ir.MDNode([ir.TRUE])]))
    module.drop_unused_metadata()
    assert str(module).endswith('ret void, !a !0\n}\n!0 = !{!"x", !1}\n!1 = !{i1 true}\n')


def test_visit_operands_sees_phis_and_terminators():
    module, instructions = ops(NUMBERED)
    users, results = [], []
    genxpy.visit_operands(
        module, on_use=lambda use: users.append(use.user), on_result=results.append
    )
    assert users == [op for op in instructions for _ in op.operands]
    assert [op.opcode for op in results] == ["add", "mul", "sub", "phi"]


def test_order_holds_through_many_insertions_at_one_place():
    _, (add, mul, *_) = ops(NUMBERED)
    previous = add
    for _ in range(300):
        new = Builder.after(add).add(add, 1)
        assert add.comes_before(new) and new.comes_before(mul)
        assert previous is add or new.comes_before(previous)
        previous = new


def test_an_analysis_is_cached_until_what_it_reads_changes():
    module, (add, *_, ret) = ops(NUMBERED)
    function, runs = module.function("f"), []
    whole = ir.analysis()(lambda f: runs.append("function"))
    graph = ir.analysis("cfg")(lambda f: runs.append("cfg"))
    for change in (
        None,
        None,
        lambda: add.uses[0].set(add.operands[0]),
        lambda: ret.block.split_before(ret),
    ):
        if change:
            change()
        whole(function), graph(function)
    assert runs == ["function", "cfg", "function", "function", "cfg"]


def test_a_module_that_is_dropped_is_freed():
    text = "%t = type {i8}\n@g = global %t zeroinitializer\n@p = global i8* bitcast (%t* @g to i8*)"
    reference = weakref.ref(genxpy.parse(text))
    gc.collect()
    assert reference() is None


def test_a_node_that_is_changed_in_place_is_printed_and_counts_as_a_change():
    module = genxpy.parse('!named = !{!0}\n!0 = !{!"old"}\n')
    before = module.version
    module.named_metadata["named"][0].set_operands(["new"])
    assert str(module) == '!named = !{!0}\n!0 = !{!"new"}\n'
    assert module.version > before
