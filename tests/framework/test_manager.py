import pytest

import genxpy
from genxpy import GenxpyError, Pass, hookimpl, run_passes
from genxpy.framework import PassError
from tests.support.snippets import DEAD_ADD, READ, read, with_lines


class Tally(Pass):
    name = "tally"

    def visit_binary_op(self, op):
        self.count(op.opcode)
        self.warn(op, f"{op.label} is arithmetic")


def test_a_pipeline_takes_text_classes_and_instances_and_warns_once():
    module = genxpy.parse(DEAD_ADD)
    run = run_passes(module, [Tally, "dce", Tally()])
    assert run.counts["tally"] == {"add": 1, "mul": 2}
    assert [(w.line, w.rule) for w in module.warnings] == [(2, "tally"), (3, "tally")]


def test_each_run_makes_a_new_instance():
    instances = []

    class Keeps(Pass):
        name = "keeps"

        def visit_module(self, module):
            instances.append(self)

    run_passes(genxpy.parse(""), "keeps,keeps", plugins=[Keeps])
    assert len(instances) == 2 and instances[0] is not instances[1]


def test_a_mistake_late_in_a_pipeline_stops_it_before_any_pass_runs():
    module = genxpy.parse(DEAD_ADD)
    with pytest.raises(GenxpyError, match="unknown pass"):
        run_passes(module, "dce,nonsense")
    assert str(module) == DEAD_ADD


def test_only_the_declarations_that_the_run_orphaned_are_dropped():
    class Declares(Pass):
        def run(self, module):
            module.declare("wanted", module.function("unused").value_type)
            builder = genxpy.Builder.before(module.function("f").entry.terminator)
            builder.intrinsic("barrier").erase()

    module = genxpy.parse(with_lines(read("dead")) + "declare void @unused()\n")
    run_passes(module, [Declares, "dce"])
    assert [function.name for function in module.functions] == ["f", "unused", "wanted"]
    assert READ not in str(module)


def test_a_wrapper_sees_nested_passes_and_a_plain_hook_can_skip_one():
    log = []

    class Outer(Pass):
        name = "outer"

        def run(self, module):
            self.run_pipeline(module, "cse,dce")

    class Spy:
        @hookimpl(wrapper=True)
        def genxpy_run_pass(self, run):
            log.append("/".join(run.active))
            return (yield)

        @hookimpl(specname="genxpy_run_pass")
        def skip_dce(self, pass_):
            return pass_.name == "dce" or None

    module = genxpy.parse(DEAD_ADD)
    run_passes(module, Outer, plugins=[Spy()])
    assert log == ["outer", "outer/cse", "outer/dce"]
    assert "%dead" in str(module)


def test_a_pipeline_that_runs_itself_is_stopped():
    class Loop(Pass):
        name = "loop"

        def run(self, module):
            self.run_pipeline(module, "loop")

    with pytest.raises(PassError, match="runs itself"):
        run_passes(genxpy.parse(""), "loop", plugins=[Loop])


class Divides(Pass):
    name = "divides"

    def visit_return(self, op):
        return 1 / 0


class Loops(Pass):
    name = "loops"

    def run(self, module):
        for instruction in module.function("f").instructions:
            assert 1 / len(instruction.users or instruction.name or "")


@pytest.mark.parametrize("cls", [Divides, Loops])
def test_a_plugins_exception_keeps_its_type_and_gains_the_pass_and_the_line(cls):
    with pytest.raises(ZeroDivisionError) as raised:
        run_passes(genxpy.parse(DEAD_ADD), cls)
    [note] = raised.value.__notes__
    assert f":4:3: error: pass '{cls.name}' raised" in note and "ret i32 %live" in note


def test_a_misuse_of_the_ir_names_the_line_of_ir_and_the_line_of_the_plugin():
    class Erases(Pass):
        def visit_binary_op(self, op):
            op.erase()

    with pytest.raises(PassError, match="cannot erase %live") as raised:
        run_passes(genxpy.parse(DEAD_ADD), Erases)
    assert raised.value.line == 3 and f"in visit_binary_op, at {__file__}" in str(raised.value)
