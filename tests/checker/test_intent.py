"""What a pass declares is set aside, and nothing else is."""

import pytest

import genxpy
from genxpy.checker import check
from genxpy.framework import PassError
from genxpy.testing.checks import assert_pass_refines

KERNEL = """
define dllexport spir_kernel void @k({parameters}) "VCSLMSize"="{size}" "oclrt"="{runtime}" {{
  %v = add i32 %x, {addend}
  store i32 %v, ptr %out
  {more}
  ret void
}}
!genx.kernels = !{{!0}}
!0 = !{{ptr @k, !"k", !1, i32 {slm}}}
!1 = !{{{kinds}}}
"""
PLAIN = {
    "parameters": "ptr %out, i32 %x", "size": 0, "runtime": 1, "addend": 1, "more": "", "slm": 0,
    "kinds": "i32 0, i32 0",
}  # fmt: skip
WIDER = {"parameters": "ptr %out, ptr %new, i32 %n, i32 %x", "kinds": "i32 0, i32 8, i32 8, i32 0"}


def kernel(**changes):
    return genxpy.parse(KERNEL.format(**PLAIN | changes))


def outcome(declared, **changes):
    (found,) = check(kernel(), kernel(**changes), changes_on_purpose=declared)
    return found.outcome


@pytest.mark.parametrize(
    ("declared", "changes"),
    [
        ("attribute:VCSLMSize", {"size": 64}),
        ("attribute:VC*", {"size": 64}),
        ("metadata:genx.kernels", {"slm": 64}),
        ("signature", WIDER),
        ("signature", {"parameters": "i32 %x, ptr %out"}),
    ],
)
def test_a_declared_change_is_allowed_and_the_rest_is_checked(declared, changes):
    assert outcome([], **changes) == "undecided"
    assert outcome([declared], **changes) == "proved"
    assert outcome([declared], **changes, addend=2) == "differs"
    assert outcome([declared], **changes, runtime=0) == "undecided"


def test_the_modules_stay_as_they_were():
    before, after = kernel(), kernel(**WIDER, size=8)
    texts = str(before), str(after)
    check(before, after, changes_on_purpose=["signature", "attribute:*"])
    assert (str(before), str(after)) == texts


def test_a_misspelt_declaration_is_an_error():
    with pytest.raises(genxpy.GenxpyError, match="'attributes' is no change"):
        outcome(["attributes"])


class Resize(genxpy.Pass):
    changes_on_purpose = ("attribute:VCSLMSize",)
    wrong: bool = False

    def visit_function(self, function):
        function.attributes = function.attributes.without("VCSLMSize")

    def visit_binary_op(self, op):
        if self.wrong:
            op.replace_with(op.lhs)


class Silent(Resize):
    changes_on_purpose = ()


def test_each_pass_is_checked_under_its_own_declaration():
    def run(*passes):
        return genxpy.run_passes(kernel(), passes, settings={"check": True})

    assert not run(Resize).warnings
    assert "VCSLMSize" in run(Silent).warnings[0].message
    with pytest.raises(PassError, match="changed what @k computes"):
        run(Resize(wrong=True))
    assert_pass_refines(Resize, kernel(), proved=True)
