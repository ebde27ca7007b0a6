import genxpy
from genxpy.analysis import function_groups


def define(name, *callees, words="internal", attributes=""):
    calls = "".join(f"  call void @{callee}()\n" for callee in callees)
    return f"define {words} void @{name}() {attributes} {{\n{calls}  ret void\n}}\n"


def groups(*parts):
    found = function_groups(genxpy.parse("".join(parts)))
    return {group.head.name: [f.name for f in group.functions[1:]] for group in found}


def test_a_subroutine_belongs_to_every_head_that_reaches_it():
    assert groups(
        define("leaf"),
        define("middle", "leaf"),
        define("a", "middle", words="dllexport"),
        define("b", "leaf", words="spir_kernel"),
        define("c", attributes='"CMGenxMain"', words=""),
        define("unused", "leaf"),
    ) == {"a": ["leaf", "middle"], "b": ["leaf"], "c": []}


def test_a_stack_call_heads_a_subgroup_that_its_caller_does_not_enter():
    parts = [
        define("k", "stack", words="dllexport"),
        define("stack", "leaf", "stack", attributes='"VCStackCall"'),
        define("leaf", "leaf"),
    ]
    assert groups(*parts) == {"k": [], "stack": ["leaf"]}
    assert [g.is_subgroup for g in function_groups(genxpy.parse("".join(parts)))] == [False, True]


def test_a_taken_address_makes_a_stack_call_but_a_cast_callee_does_not():
    kernel = """define dllexport void @k() {
      call void bitcast (void ()* @cast to void (i32)*)(i32 0)
      call void @taken()
      ret void
    }
    @table = global void ()* @taken
    """
    assert groups(kernel, define("cast"), define("taken")) == {"k": ["cast"], "taken": []}


def test_callees_come_before_their_callers():
    calls = {"a": "cb", "b": "c", "c": "cd", "e": "b"}
    module = genxpy.parse(
        "declare void @d()\n"
        + "".join(
            f"define void @{name}() {{ {''.join(map('call void @{}() '.format, callees))}ret void}}"
            for name, callees in calls.items()
        )
    )
    assert [f.name for f in genxpy.analysis.callees_first(module)] == list("cbae")
    reached = genxpy.analysis.reachable_functions(module.function("e"))
    assert [f.name for f in reached] == list("cbe")
