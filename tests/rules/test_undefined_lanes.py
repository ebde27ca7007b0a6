"""The rule `undefined-lanes` sees through each operation whose record says that it is lanewise."""

import re

import pytest

import genxpy
from genxpy.genx.catalogue import opcodes

INTEGERS, FLOATS, POINTERS = "<8 x i32>", "<8 x float>", "<8 x ptr>"
CASTS = {
    "trunc": (INTEGERS, "<8 x i16>"),
    **dict.fromkeys(("zext", "sext"), (INTEGERS, "<8 x i64>")),
    "fptrunc": (FLOATS, "<8 x half>"),
    "fpext": (FLOATS, "<8 x double>"),
    **dict.fromkeys(("sitofp", "uitofp"), (INTEGERS, FLOATS)),
    **dict.fromkeys(("fptosi", "fptoui"), (FLOATS, INTEGERS)),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr"), (POINTERS, "<8 x i64>")),
    "inttoptr": (INTEGERS, POINTERS),
    "addrspacecast": (POINTERS, "<8 x ptr addrspace(4)>"),
}
SPELT = {
    "icmp": (INTEGERS, f"icmp ult {INTEGERS} %a, %b", "<8 x i1>"),
    "fcmp": (FLOATS, f"fcmp olt {FLOATS} %a, %b", "<8 x i1>"),
    "fneg": (FLOATS, f"fneg {FLOATS} %a", FLOATS),
    "freeze": (INTEGERS, f"freeze {INTEGERS} %a", INTEGERS),
    "select": (INTEGERS, f"select <8 x i1> %m, {INTEGERS} %a, {INTEGERS} %b", INTEGERS),
    **{name: (a, f"{name} {a} %a to {b}", b) for name, (a, b) in CASTS.items()},
}
RECORDS = {**opcodes(), **genxpy.parse("").catalogue.operations}
LANEWISE = [name for name, record in RECORDS.items() if "lanewise" in record.traits]


def messages(type, code, result, declaration=""):
    """Lanes 4 to 7 of %a and %b are undefined, and those of %x are not. The result is stored."""
    half = "<8 x i32> <" + ", ".join(f"i32 {n}" for n in (0, 1, 2, 3, 8, 8, 8, 8)) + ">"
    text = f"""define spir_kernel void @k({type} %x, {type} %y, <8 x i1> %m, ptr addrspace(1) %p) {{
      %a = shufflevector {type} %x, {type} undef, {half}
      %b = shufflevector {type} %y, {type} undef, {half}
      {code}
      store {result} %r, ptr addrspace(1) %p
      ret void
    }}
    {declaration}"""
    found = genxpy.audit(genxpy.parse(text), select=["undefined-lanes"])
    return [(finding.severity, finding.message) for finding in found]


def messages_of_call(name, values):
    record = RECORDS[name]
    types = [p if re.fullmatch(r"i\d+", p) else INTEGERS for p in record.arguments]
    given = [f"{t} {v if t == INTEGERS else 1}" for t, v in zip(types, values, strict=False)]
    result, code = INTEGERS, "%r"
    if len(record.results) > 1:
        result = "{" + ", ".join([INTEGERS] * len(record.results)) + "}"
        code = "%s"
    code += f" = call {result} @{name}({', '.join(given)})"
    if result != INTEGERS:
        code += f"\n%r = extractvalue {result} %s, 1"
    return messages(INTEGERS, code, INTEGERS, f"declare {result} @{name}({', '.join(types)})")


def never_written(type):
    return [("error", f"lanes 4..7 of {type} %r are stored, but never written")]


@pytest.mark.parametrize("name", [name for name in LANEWISE if name in opcodes()])
def test_undefined_lanes_pass_through_a_lanewise_instruction(name):
    type = FLOATS if name[0] == "f" else INTEGERS
    type, code, result = SPELT.get(name, (type, f"{name} {type} %a, %b", type))
    code = f"%r = {code}"
    if result == "<8 x i1>":
        code, result = f"%c{code[2:]}\n%r = zext {result} %c to {INTEGERS}", INTEGERS
    assert messages(type, code, result) == never_written(result)


def test_undefined_lanes_pass_through_every_lanewise_call():
    calls = [name for name in LANEWISE if name not in opcodes()]
    assert {"llvm.genx.umax", "llvm.genx.umulh", "llvm.genx.addc"} <= set(calls)
    for name in calls:
        # One undefined operand is enough, unless the operation may leave it unused.
        others = "%b" if "may-ignore" in RECORDS[name].traits else "%x"
        assert messages_of_call(name, ["%a", *[others] * 5]) == never_written(INTEGERS), name


@pytest.mark.parametrize("name", ["llvm.genx.bfn", "llvm.fshl", "__spirv_ocl_select"])
def test_an_operand_that_may_go_unused_is_no_error(name):
    assert messages_of_call(name, ["%x", "%a", "%y", "%y"]) == []
