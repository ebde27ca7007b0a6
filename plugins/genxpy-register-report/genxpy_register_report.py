"""Reports, for each function group, its predefined registers and its internal intrinsics."""

import json
from collections import Counter
from typing import Literal

import genxpy


class Uses(genxpy.Visitor):
    """Counts over whatever it visits."""

    def __init__(self) -> None:
        self.reads: Counter[str] = Counter()
        self.writes: Counter[str] = Counter()
        self.intrinsics: Counter[str] = Counter()

    def visit_read_predef_reg(self, op: genxpy.ReadPredefReg) -> None:
        self.reads[register_name(op)] += 1

    def visit_write_predef_reg(self, op: genxpy.WritePredefReg) -> None:
        self.writes[register_name(op)] += 1

    def visit_internal_intrinsic(self, op: genxpy.InternalIntrinsic) -> None:
        self.intrinsics[op.intrinsic.short_name] += 1


def register_name(op: genxpy.ReadWritePredefReg) -> str:
    return op.register_name or ("variable" if op.register is None else f"#{op.register}")


class RegisterReport(genxpy.Pass):
    """Report each function group's use of predefined registers and internal intrinsics."""

    name = "register-report"
    format: Literal["text", "json"] = "text"

    def visit_function_group(self, group: genxpy.FunctionGroup) -> None:
        uses = Uses()
        uses.visit(group)
        self.count("groups")
        registers = {
            name: {"reads": uses.reads[name], "writes": uses.writes[name]}
            for name in sorted(uses.reads + uses.writes)
        }
        intrinsics = dict(sorted(uses.intrinsics.items()))
        members = [function.label for function in group.functions]
        if self.format == "json":
            record = {"group": group.head.label, "functions": members}
            self.print(json.dumps({**record, "registers": registers, "intrinsics": intrinsics}))
            return
        rows = [
            f"{name}: {n['reads']} read, {n['writes']} written" for name, n in registers.items()
        ]
        rows += [f"llvm.vc.internal.{name}: {count}" for name, count in intrinsics.items()]
        self.print(f"group {group.head.label} ({', '.join(members)})")
        for row in rows or ["no predefined registers or internal intrinsics"]:
            self.print(f"  {row}")
