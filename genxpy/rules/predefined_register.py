"""The rule `predefined-register`."""

from __future__ import annotations

from genxpy.framework import Rule
from genxpy.genx import PREDEFINED_REGISTERS
from genxpy.ir import ReadWritePredefReg, WritePredefReg

_READ_ONLY = frozenset({"X", "Y", "GROUP_ID_X", "GROUP_ID_Y", "GROUP_ID_Z"})


class PredefinedRegister(Rule):
    """A call names a predefined register that does not exist, or writes one that is read-only."""

    name = "predefined-register"

    def visit_read_write_predef_reg(self, op: ReadWritePredefReg) -> None:
        if not op.arguments:
            return
        name, writes = op.register_name, isinstance(op, WritePredefReg)
        if name is None:
            fault = "is not a constant" if op.register is None else "does not exist"
            known = ", ".join([f"{n} {name}" for n, name in enumerate(PREDEFINED_REGISTERS)])
            message = f"predefined register {op.arguments[0].label} {fault}"
            self.report(op, message, notes=[f"pass one of {known}"])
        elif writes and name in _READ_ONLY:
            way_out = "the dispatcher sets it; keep a changed copy in an ordinary value"
            self.report(op, f"predefined register {name} is read-only", "warning", [way_out])
