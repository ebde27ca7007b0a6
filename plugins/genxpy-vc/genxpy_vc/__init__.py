"""Passes that do the jobs of six passes of Intel's vector compiler."""

from genxpy import Module, Pass, hookimpl
from genxpy.framework import Run

from .abi import Abi
from .clone_indirect import CloneIndirect
from .jump_tables import JumpTables
from .prolog_epilog import PrologEpilog
from .slm import Slm
from .translate_intrinsics import TranslateIntrinsics

__all__ = ["Abi", "CloneIndirect", "JumpTables", "PrologEpilog", "Slm", "TranslateIntrinsics", "Vc"]


class Vc(Pass):
    """Run all six passes of genxpy-vc."""

    name = "vc"

    def run(self, module: Module) -> None:
        passes = [TranslateIntrinsics, CloneIndirect, Abi, Slm, JumpTables, PrologEpilog]
        self.run_pipeline(module, passes)


@hookimpl
def genxpy_run_pass(pass_: Pass, run: Run) -> None:
    if type(pass_).__module__.startswith(__name__):
        run.state[__name__] = True


@hookimpl
def genxpy_finish_run(module: Module, run: Run) -> None:
    """After any of these passes, print as `opt` does, so that the result can go to FileCheck."""
    if __name__ in run.state:
        module.reformat()
