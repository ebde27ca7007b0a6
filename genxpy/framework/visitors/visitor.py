"""The visitor. Its methods specify the `visit_*` hooks, and each falls back one step."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from genxpy import ir
from genxpy.framework.visitors.dispatch import walk
from genxpy.framework.visitors.hierarchy import check_hooks

if TYPE_CHECKING:
    from genxpy.analysis.cfg.groups import FunctionGroup
    from genxpy.ir.containers.walk import Unit


class Visitor:
    """Calls, for each instruction, the most specific `visit_*` hook that the subclass defines.

    `super()` goes on to the next more general hook. A hook may erase, replace or insert anywhere:
    the walk visits each surviving original once, and nothing new.
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        check_hooks(cls)

    def visit(self, unit: Unit) -> Any:
        """Walk a module, function group, function or block; or visit one instruction.

        For one instruction, it returns what the hook returned.
        """
        return walk((self,), unit)

    # Containers, each before its contents

    def visit_module(self, module: ir.Module, /) -> Any:
        """Called first in the walk of a module."""

    def visit_function_group(self, group: FunctionGroup, /) -> Any:
        """Called for each group of a module, before any function."""

    def visit_function(self, function: ir.Function, /) -> Any:
        """Called for each definition."""

    def visit_block(self, block: ir.Block, /) -> Any:
        """Called for each block, reachable or not."""

    # Instructions

    def visit_instruction(self, op: ir.Instruction, /) -> Any:
        """Any instruction that no more specific hook takes."""

    def visit_call(self, op: ir.Call, /) -> Any:
        """Any call, also of an `llvm.genx.*` name that is not in the catalogue."""
        return self.visit_instruction(op)

    def visit_internal_intrinsic(self, op: ir.InternalIntrinsic, /) -> Any:
        """A known `llvm.vc.internal.*`."""
        return self.visit_call(op)

    def visit_genx_intrinsic(self, op: ir.GenXIntrinsic, /) -> Any:
        """A known `llvm.genx.*`. A region call whose operands describe no region stops here."""
        return self.visit_call(op)

    def visit_rd_region(self, op: ir.RdRegion, /) -> Any:
        """`rdregioni` and `rdregionf`."""
        return self.visit_genx_intrinsic(op)

    def visit_wr_region(self, op: ir.WrRegion, /) -> Any:
        """`wrregioni`, `wrregionf` and `wrconstregion`."""
        return self.visit_genx_intrinsic(op)

    def visit_read_write_predef_reg(self, op: ir.ReadWritePredefReg, /) -> Any:
        return self.visit_genx_intrinsic(op)

    def visit_read_predef_reg(self, op: ir.ReadPredefReg, /) -> Any:
        return self.visit_read_write_predef_reg(op)

    def visit_write_predef_reg(self, op: ir.WritePredefReg, /) -> Any:
        return self.visit_read_write_predef_reg(op)

    def visit_phi(self, op: ir.Phi, /) -> Any:
        return self.visit_instruction(op)

    def visit_unary_op(self, op: ir.UnaryOp, /) -> Any:
        return self.visit_instruction(op)

    def visit_binary_op(self, op: ir.BinaryOp, /) -> Any:
        return self.visit_instruction(op)

    def visit_compare(self, op: ir.Compare, /) -> Any:
        return self.visit_instruction(op)

    def visit_cast(self, op: ir.Cast, /) -> Any:
        return self.visit_instruction(op)

    def visit_select(self, op: ir.Select, /) -> Any:
        return self.visit_instruction(op)

    def visit_freeze(self, op: ir.Freeze, /) -> Any:
        return self.visit_instruction(op)

    def visit_extract_element(self, op: ir.ExtractElement, /) -> Any:
        return self.visit_instruction(op)

    def visit_insert_element(self, op: ir.InsertElement, /) -> Any:
        return self.visit_instruction(op)

    def visit_shuffle_vector(self, op: ir.ShuffleVector, /) -> Any:
        return self.visit_instruction(op)

    def visit_extract_value(self, op: ir.ExtractValue, /) -> Any:
        return self.visit_instruction(op)

    def visit_insert_value(self, op: ir.InsertValue, /) -> Any:
        return self.visit_instruction(op)

    def visit_alloca(self, op: ir.Alloca, /) -> Any:
        return self.visit_instruction(op)

    def visit_load(self, op: ir.Load, /) -> Any:
        return self.visit_instruction(op)

    def visit_store(self, op: ir.Store, /) -> Any:
        return self.visit_instruction(op)

    def visit_atomic_rmw(self, op: ir.AtomicRMW, /) -> Any:
        return self.visit_instruction(op)

    def visit_cmp_xchg(self, op: ir.CmpXchg, /) -> Any:
        return self.visit_instruction(op)

    def visit_fence(self, op: ir.Fence, /) -> Any:
        return self.visit_instruction(op)

    def visit_get_element_ptr(self, op: ir.GetElementPtr, /) -> Any:
        return self.visit_instruction(op)

    def visit_va_arg(self, op: ir.VAArg, /) -> Any:
        return self.visit_instruction(op)

    def visit_landing_pad(self, op: ir.LandingPad, /) -> Any:
        return self.visit_instruction(op)

    def visit_funclet_pad(self, op: ir.FuncletPad, /) -> Any:
        return self.visit_instruction(op)

    def visit_terminator(self, op: ir.Terminator, /) -> Any:
        return self.visit_instruction(op)

    def visit_return(self, op: ir.Return, /) -> Any:
        return self.visit_terminator(op)

    def visit_branch(self, op: ir.Branch, /) -> Any:
        return self.visit_terminator(op)

    def visit_switch(self, op: ir.Switch, /) -> Any:
        return self.visit_terminator(op)

    def visit_indirect_branch(self, op: ir.IndirectBranch, /) -> Any:
        return self.visit_terminator(op)

    def visit_invoke(self, op: ir.Invoke, /) -> Any:
        return self.visit_terminator(op)

    def visit_unreachable(self, op: ir.Unreachable, /) -> Any:
        return self.visit_terminator(op)

    def visit_unwind(self, op: ir.Unwind, /) -> Any:
        return self.visit_terminator(op)
