"""`canonicalize` on global variables, their constructors, and calls through casts."""

import pytest

from tests.support.jit import run
from tests.support.rewriting import body, define, rewritten

PAIR = "{ i8, [2 x i32], <2 x half> }"
TABLE = (
    f"@t = constant {PAIR} {{ i8 1, [2 x i32] [i32 258, i32 -3], <2 x half> <half 1.0, half 2.0> }}"
)


def canonical(signature, statements, rest):
    return rewritten(define(signature, statements, rest), "canonicalize")


@pytest.mark.parametrize(
    ("type", "offset"),
    [("i8", 0), ("i32", 8), ("i8", 5), ("i64", 4), ("<2 x i32>", 4), ("float", 4), ("i32", 12)],
)
def test_a_load_of_a_constant_gives_what_the_jit_reads(type, offset):
    statements = f"%p = getelementptr i8, ptr @t, i32 {offset}; %v = load {type}, ptr %p, align 1; "
    text = define(f"{type} @f()", f"{statements}ret {type} %v", TABLE)
    after = rewritten(text, "canonicalize")
    assert body(after).startswith("ret ")
    assert run(after, "f") == run(text, "f")


@pytest.mark.parametrize("offset", [-4, 1, 13, 16])
def test_a_load_of_padding_or_past_the_end_stays(offset):
    statements = f"%v = load i32, ptr getelementptr (i8, ptr @t, i32 {offset}); ret i32 %v"
    assert body(canonical("i32 @f()", statements, TABLE)) == statements


@pytest.mark.parametrize(
    ("variable", "folds"),
    [
        ("@g = internal global i32 7", True),
        ("@g = private unnamed_addr constant i32 7", True),
        ("@g = weak_odr constant i32 7", True),
        ("@g = global i32 7", False),
        ("@g = weak constant i32 7", False),
        ("@g = external constant i32", False),
        ("@g = internal externally_initialized global i32 7", False),
        ('@g = internal global i32 7 #0\nattributes #0 = { "genx_volatile" }', False),
        ('@g = internal global i32 7 #0\nattributes #0 = { "Unknown" }', False),
        ("@g = internal global i32 7\n@escape = global i32* @g", False),
        ("@g = internal global i32 7\n@escape = global i64 ptrtoint (i32* @g to i64)", False),
        (
            "@g = internal global i32 7\n" + define("void @h()", "store i32 1, i32* @g; ret void"),
            False,
        ),
        (
            "@g = internal global i32 7\n"
            + define("void @h()", "%v = load volatile i32, i32* @g; ret void"),
            False,
        ),
        (
            "@g = internal global i32 7\n"
            + define("void @h()", "e:; ret void; dead:; store i32 1, i32* @g; ret void"),
            True,
        ),
    ],
)
def test_only_a_variable_that_cannot_change_is_folded(variable, folds):
    after = canonical("i32 @f()", "%v = load i32, i32* @g; ret i32 %v", variable)
    assert (body(after) == "ret i32 7") == folds


def test_shared_local_memory_has_no_initial_value():
    statements = "%v = load i32, i32 addrspace(3)* @g; ret i32 %v"
    rest = "@g = internal addrspace(3) global i32 0"
    assert body(canonical("i32 @f()", statements, rest)) == statements


def test_an_access_through_a_constant_pointer_becomes_direct():
    after = canonical(
        "void @f()",
        "%p = load i32*, i32** @p; store i32 1, i32* %p; "
        "%q = getelementptr inbounds [2 x i32], [2 x i32]* @a, i32 0, i32 1; store i32 2, i32* %q; "
        "ret void",
        "@g = global i32 0\n@p = constant i32* @g\n@a = global [2 x i32] [i32 0, i32 0]",
    )
    assert body(after) == (
        "store i32 1, i32* @g; "
        "store i32 2, i32* getelementptr inbounds ([2 x i32], [2 x i32]* @a, i32 0, i32 1); "
        "ret void"
    )
    assert "@a = global [2 x i32] zeroinitializer" in after


@pytest.mark.parametrize(("integer", "direct"), [("i64", True), ("i32", False)])
def test_an_address_kept_whole_in_an_integer_is_known(integer, direct):
    statements = f"%n = ptrtoint ptr @g to {integer}; %p = inttoptr {integer} %n to ptr; "
    after = canonical(
        "void @f()", f"{statements}store i32 1, ptr %p; ret void", "@g = global i32 0"
    )
    assert (body(after) == "store i32 1, ptr @g; ret void") == direct


@pytest.mark.parametrize(
    ("value", "offset", "initial"),
    [
        ("<2 x i16> <i16 1, i16 2>", 0, "{ [2 x i16] [i16 1, i16 2], float 0.000000e+00, i8 0 }"),
        ("i48 u0x3F8000000003", 2, "{ [2 x i16] [i16 0, i16 3], float 1.000000e+00, i8 0 }"),
        ("i8 1", 0, None),
        ("i16 1", 8, None),
    ],
)
def test_a_constructor_may_store_whole_members_as_another_type(value, offset, initial):
    text = define(
        "internal void @init()",
        f"store {value}, ptr getelementptr (i8, ptr @g, i32 {offset}), align 1; ret void",
        "@g = global { [2 x i16], float, i8 } zeroinitializer\n"
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] "
        "[{ i32, ptr, ptr } { i32 1, ptr @init, ptr null }]",
    )
    after = rewritten(text, "canonicalize")
    assert (initial or "i8 } zeroinitializer") in after
    assert ("global_ctors" in after) == (initial is None)


def constructors(*entries):
    entry = "{ i32, void ()*, i8* }"
    listed = ", ".join(f"{entry} {{ i32 {p}, void ()* @{name}, i8* null }}" for p, name in entries)
    element = "i32* getelementptr ([2 x i32], [2 x i32]* @a, i32 0, i32 1)"
    return define(
        "i32 @f()",
        f"%v = load i32, {element}; ret i32 %v",
        f"@llvm.global_ctors = appending global [{len(entries)} x {entry}] [{listed}]\n"
        "@a = internal global [2 x i32] zeroinitializer\n"
        + define("internal void @one()", f"%n = add i32 0, 1; store i32 %n, {element}; ret void")
        + define("internal void @two()", f"store i32 2, {element}; ret void")
        + define(
            "internal void @more()",
            f"%v = load i32, {element}; %n = mul i32 %v, 10; store i32 %n, {element}; ret void",
        ),
    )


def test_constructors_become_initial_values_in_order_of_priority():
    after = rewritten(constructors((9, "one"), (5, "two")), "canonicalize")
    assert "[2 x i32] [i32 0, i32 1]" in after
    assert not any(name in after for name in ("global_ctors", "@one", "@two"))


def test_a_constructor_that_does_more_stops_the_later_ones():
    after = rewritten(constructors((1, "two"), (2, "more"), (3, "one")), "canonicalize")
    assert "[2 x i32] [i32 0, i32 2]" in after
    assert "@llvm.global_ctors = appending global [2 x " in after
    assert "@two" not in after


CALLEES = """
declare i32 @plain(i32)
declare i8* @pointers(i8*)
declare i32 @variadic(i32, ...)
declare spir_func i32 @other(i32)
declare void @copy(i8* byval(i8))
declare void @sink(i8*)
define void @calls_back(i8* %p) {
  call void @f(i32* null)
  ret void
}
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "%r = call i32 (...) bitcast (i32 (i32)* @plain to i32 (...)*)(i32 signext 1)",
            "%r = call i32 @plain(i32 signext 1)",
        ),
        (
            "call void bitcast (i32 (i32)* @plain to void (i32)*)(i32 1)",
            "%1 = call i32 @plain(i32 1)",
        ),
        (
            "%n = ptrtoint i32 (i32)* @plain to i64; %c = inttoptr i64 %n to i32 (i32)*; "
            "%r = call i32 %c(i32 1)",
            "%r = call i32 @plain(i32 1)",
        ),
        (
            "%r = call i32* bitcast (i8* (i8*)* @pointers to i32* (i32*)*)(i32* %p); "
            "store i32 0, i32* %r",
            "%1 = bitcast i32* %p to i8*; %2 = call i8* @pointers(i8* %1); "
            "%r = bitcast i8* %2 to i32*; store i32 0, i32* %r",
        ),
        ("%r = call i32 bitcast (i32 (i32)* @plain to i32 (i64)*)(i64 1)", None),
        ("%r = call i32 bitcast (i32 (i32)* @plain to i32 ()*)()", None),
        ("%r = call i32 bitcast (i32 (i32, ...)* @variadic to i32 (i32)*)(i32 1)", None),
        ("%r = call i32 (...) bitcast (i32 (i32)* @other to i32 (...)*)(i32 1)", None),
        ("%r = call i32* bitcast (void (i8*)* @sink to i32* (i32*)*)(i32* returned %p)", None),
        ("call void bitcast (void (i8*)* @calls_back to void (i32*)*)(i32* %p)", None),
        ("call void bitcast (void (i8*)* @copy to void (i32*)*)(i32* %p)", None),
    ],
)
def test_a_call_through_a_cast_becomes_direct_if_it_fits(before, after):
    text = canonical("void @f(i32* %p)", f"{before}; ret void", CALLEES)
    assert body(text) == f"{after or before}; ret void"


def test_a_call_by_a_variadic_type_becomes_plain_with_opaque_pointers():
    statements = "%r = call i32 (ptr, ...) @g(ptr null); ret i32 %r"
    after = canonical("i32 @f()", statements, "declare i32 @g(ptr)")
    assert body(after) == "%r = call i32 @g(ptr null); ret i32 %r"
