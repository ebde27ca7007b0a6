"""The target and the features that a pipeline is given."""

import pytest

import genxpy
from tests.support.cli import genxpy as command

PLAIN = "define void @f() {\n  ret void\n}\n"
NAMED = PLAIN.replace("()", '() "target-cpu"="XeLP"')


class Sees(genxpy.Pass):
    def visit_function(self, function):
        self.seen = self.target, function.target


class HasOption(Sees):
    target: genxpy.Target | None = None


def seen(text, pass_=None, **settings):
    module, pass_ = genxpy.parse(text), pass_ or Sees()
    before = module.target
    genxpy.run_passes(module, pass_, settings=settings)
    assert module.target is before and str(module) == text
    return pass_.seen


def test_the_given_target_wins_over_the_modules_own():
    assert seen(PLAIN) == (None, None)
    assert [str(target) for target in seen(NAMED)] == ["XeLP", "XeLP"]
    assert [str(target) for target in seen(NAMED, target="pvc")] == ["XeHPC", "XeHPC"]


def test_features_go_by_intels_names_or_by_ours():
    target, _ = seen(NAMED, features="+feature_has_add3,-HasSampler,+slm_128k,+grf_byte_size_64")
    assert target.has("HasAdd3") and not target.has("HasSampler")
    assert (target.setting("MaxSLMSize"), target.grf_bytes) == (128, 64)


def test_an_option_called_target_keeps_its_meaning():
    own = genxpy.parse(NAMED).target
    assert seen(PLAIN, HasOption(), target="pvc")[0].name == "XeHPC"
    assert seen(PLAIN, HasOption(target=own), target="pvc")[0] is own

    class Needs(Sees):
        target: genxpy.Target

    with pytest.raises(genxpy.GenxpyError, match="needs the option 'target'"):
        seen(PLAIN, Needs)


def test_an_unknown_feature_is_a_warning_and_an_unknown_target_an_error(tmp_path):
    (path := tmp_path / "f.ll").write_text(PLAIN)
    arguments = "run-pass", path, "-p", "region-stats"
    done = command(*arguments, "--target", "Xe2", "--features=+ocl_runtime,-fp46")
    assert done.status == 0 and "Xe2 moves" in done.err
    assert done.err.count("unknown feature") == 1 and "'fp46'" in done.err
    assert "there is no target" in command(*arguments, "--features=+fp64").err
    done = command(*arguments, "--target", "pvv")
    assert done.status == 2 and "unknown target 'pvv'" in done.err
