"""The rule `predefined-register`."""

from __future__ import annotations

from genxpy.framework import Rule
from genxpy.genx import PREDEFINED_REGISTERS
from genxpy.ir import Function, ReadWritePredefReg
from genxpy.rules.restrictions import report_violations


class PredefinedRegister(Rule):
    """A call names a predefined register that does not exist, or writes one that is read-only."""

    name = "predefined-register"

    def visit_function(self, function: Function) -> None:
        report_violations(self, function)

    def visit_read_write_predef_reg(self, op: ReadWritePredefReg) -> None:
        if op.arguments and op.register_name is None:
            fault = "is not a constant" if op.register is None else "does not exist"
            known = ", ".join([f"{n} {name}" for n, name in enumerate(PREDEFINED_REGISTERS)])
            message = f"predefined register {op.arguments[0].label} {fault}"
            self.report(op, message, notes=[f"pass one of {known}"])
