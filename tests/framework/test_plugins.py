import pytest

import genxpy
from genxpy import GenxpyError
from genxpy.framework.plugins.registry import Registry, registry
from tests.support.snippets import DEAD_ADD, with_lines, write, write_plugin

MINE = 'class Mine(genxpy.Pass):\n    name = "{}"\n'


def install(folder, name, source):
    """What pip leaves in site-packages."""
    write_plugin(folder / f"{name}.py", source)
    info = folder / f"{name}-1.0.dist-info"
    write(info / "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    write(info / "entry_points.txt", f"[genxpy]\n{name} = {name}\n")


def test_only_classes_that_the_file_defines_with_a_name_of_their_own_are_registered(tmp_path):
    write_plugin(tmp_path / "beside_it.py", MINE.format("borrowed"))
    source = """
        from beside_it import Mine
        class Base(genxpy.Pass): pass
        class Named(Base): name = "named"
        class Child(Named): pass
        class Check(genxpy.Rule): name = "named"
    """
    plugins = registry([write_plugin(tmp_path / "types.py", source)])
    assert set(plugins.passes) - set(registry().passes) == {"named"}
    assert plugins.find_pass("named").__name__ == "Named"
    assert plugins.find_rule("named").__name__ == "Check"


def test_a_package_registers_what_it_exposes_of_its_own_submodules(tmp_path):
    write(tmp_path / "pack" / "__init__.py", "from .inner import Mine\n")
    write_plugin(tmp_path / "pack" / "inner.py", MINE.format("inner"))
    assert "inner" in registry([tmp_path / "pack"]).passes


def test_the_default_registry_is_cached_and_a_registry_is_returned_as_it_is():
    assert registry() is registry([]) is registry(registry())


def test_two_passes_with_one_name_name_both_plugins_and_one_file_twice_is_fine(tmp_path):
    one, two = (write_plugin(tmp_path / name, MINE.format("same")) for name in ("a.py", "b.py"))
    assert "same" in registry([one, tmp_path / "." / "a.py"]).passes
    with pytest.raises(GenxpyError, match=r"'same': Mine of .*a\.py and Mine of .*b\.py"):
        registry([one, two])


def test_blocking_removes_a_plugin_or_lets_another_take_a_name(tmp_path):
    mine = write_plugin(tmp_path / "a.py", MINE.format("dce"))
    assert registry(["no:dce", mine]).find_pass("dce").__name__ == "Mine"
    assert "dce" not in registry(["no:genxpy.passes.dce"]).passes
    assert not registry(["no:rules"]).rules
    with pytest.raises(GenxpyError, match="did you mean 'no:dce'"):
        registry(["no:dec"])


def test_a_broken_installed_plugin_gets_a_warning_and_the_rest_go_on(tmp_path, monkeypatch, capsys):
    install(tmp_path, "broken_one", "import not_installed_at_all")
    install(tmp_path, "first_one", MINE.format("twin"))
    install(tmp_path, "second_one", MINE.format("twin") + MINE.format("fine").replace("Mine", "B"))
    monkeypatch.syspath_prepend(tmp_path)
    plugins = Registry()
    assert "skipped the plugin broken_one of broken-one" in capsys.readouterr().err
    assert plugins.passes["fine"].origin == "second-one"
    with pytest.raises(GenxpyError, match="first-one and Mine of second-one"):
        plugins.find_pass("twin")
    assert not Registry(["no:broken_one"]).warnings


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f(:", "p.py:2:7: error: cannot load the plugin: SyntaxError"),
        ("1 / 0", 'p.py", line 2, in <module>'),
        ("raise SystemExit(0)", "cannot load the plugin: SystemExit"),
        ("class A(genxpy.Pass):\n def visit_lod(self, op): pass", "p.py:3: error: A.visit_lod"),
        ("class A(genxpy.Pass): name = 'a,b'", "not 'a,b'"),
        ("def genxpy_targets(): pass", "needs the decorator"),
        ("@genxpy.hookimpl\ndef genxpy_target(): pass", "did you mean 'genxpy_targets'"),
        ("@genxpy.hookimpl\ndef genxpy_run_pass(modul): pass", "modul"),
        ("@genxpy.hookimpl\ndef visit_phi(op): pass", "must be a method of a Pass"),
    ],
)
def test_a_broken_plugin_file_is_one_message(tmp_path, source, message):
    with pytest.raises(GenxpyError) as raised:
        registry([write_plugin(tmp_path / "p.py", source)])
    assert message in str(raised.value)


def test_a_missing_plugin_gets_a_near_name(tmp_path):
    write(tmp_path / "mine.py", "")
    with pytest.raises(GenxpyError, match=r"did you mean '.*mine\.py'"):
        registry([tmp_path / "mien.py"])
    with pytest.raises(GenxpyError, match="no plugin file or module 'no_such_module'"):
        registry(["no_such_module"])


def test_a_plugin_adds_intrinsics_and_targets_also_to_a_module_already_loaded(tmp_path):
    source = """
        @genxpy.hookimpl
        def genxpy_intrinsics():
            yield genxpy.Intrinsic("llvm.genx.fancy", ("i32",), (), memory="none")
        @genxpy.hookimpl
        def genxpy_targets():
            return [genxpy.Target("Future", 128)]
    """
    text = with_lines("  %a = call i32 @llvm.genx.fancy()") + "declare i32 @llvm.genx.fancy()\n"
    module = genxpy.parse(text)
    genxpy.run_passes(module, "dce")
    assert "fancy" in str(module)
    genxpy.run_passes(module, "dce", plugins=[write_plugin(tmp_path / "p.py", source)])
    assert "fancy" not in str(module) and module.catalogue.target("future").grf_bytes == 128


def test_implementations_are_positional_and_in_calling_order_with_or_without_a_wrapper():
    class Early:
        @genxpy.hookimpl(tryfirst=True)
        def genxpy_fold(self):
            return "early"

    class Late:
        @genxpy.hookimpl
        def genxpy_fold(self, op):
            return op

    class Around:
        @genxpy.hookimpl(wrapper=True)
        def genxpy_fold(self):
            return f"<{(yield)}>"

    def results(*plugins):
        return [fold("op") for fold in registry(plugins).implementations("genxpy_fold")]

    assert results(Early(), Late()) == ["early", "op"]
    assert results(Late(), Around()) == ["<op>"]


def test_a_modules_own_wrapper_goes_round_the_hooks_of_every_walk(tmp_path, capsys):
    source = """
        @genxpy.hookimpl(wrapper=True)
        def visit_binary_op(it):
            print("(", end="")
            result = yield
            print(")", end="")
            return result
        class Names(genxpy.Pass):
            name = "names"
            def visit_instruction(self, op):
                print(op.opcode, end="")
    """
    plugin = write_plugin(tmp_path / "p.py", source)
    genxpy.run_passes(genxpy.parse(DEAD_ADD), "names", plugins=plugin)
    assert capsys.readouterr().out == "(add)(mul)ret"


def test_a_pattern_that_no_pass_applies_extends_canonicalize(tmp_path):
    source = """
        class Beside(genxpy.Pass): name = "beside"
        @genxpy.pattern(genxpy.BinaryOp)
        def square_is_identity(op, rewrite):
            return op.operands[0] if op.opcode == "mul" else None
    """
    module = genxpy.parse(DEAD_ADD, plugins=[write_plugin(tmp_path / "p.py", source)])
    genxpy.run_passes(module, "canonicalize")
    assert "ret i32 %x" in str(module)
