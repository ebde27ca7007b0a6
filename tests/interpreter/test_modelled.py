"""The list in the docs is what the table and the models hold."""

import runpy

from genxpy.genx import builtin_catalogue
from genxpy.interpreter.models import models
from genxpy.semantics.table import table
from tests.support.places import ROOT


def test_the_list_in_the_docs_is_current():
    page = runpy.run_path(str(ROOT / "tools/list_modelled.py"))["page"]()
    assert (ROOT / "docs/modelled.md").read_text("utf-8") == page, "run tools/list_modelled.py"


def test_each_modelled_intrinsic_is_in_the_catalogue_with_that_arity():
    known = builtin_catalogue().intrinsics
    assert not table().keys() & models().keys()
    for name in (*table(), *models()):
        if name.startswith(("llvm.genx.", "llvm.vc.")):
            assert name in known
            if name in models() and models()[name].shape != "*":
                assert len(models()[name].shape) - 2 == len(known[name].arguments), name
