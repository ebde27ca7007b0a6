"""`vc-jump-tables`: turns a switch into what becomes vISA's `switchjmp`."""

from genxpy import Builder, Pass, Switch, ir

_MOST_CASES = 32  # of one `switchjmp`


class JumpTables(Pass):
    """Replace a switch over consecutive numbers by a range check and an indirect branch."""

    name = "vc-jump-tables"
    min_cases: int = 4
    """With fewer cases, a few compares are no slower."""

    def visit_switch(self, op: Switch) -> None:
        target = op.function.target
        if target and (not target.has("HasSwitchjmp") or target.has("DisableJumpTables")):
            return
        cases = sorted(op.cases, key=lambda case: case[0].signed)
        if not max(self.min_cases, 1) <= len(cases) <= _MOST_CASES:
            return
        first, last = cases[0][0], cases[-1][0]
        if last.signed - first.signed != len(cases) - 1 or first.type.bits < 8:
            return
        home, index, build = op.block, op.condition, Builder.before(op)
        table = op.function.add_block(f"{home.name or ''}.jt", after=home)
        if first.signed:
            index = build.sub(index, first, name=f"{index.name or ''}.new.jt.cond")
        inside = build.icmp("ule", index, len(cases) - 1, name=".jt.default")
        build.cond_br(inside, table, op.default)

        targets = [block for _, block in cases]
        addresses = [ir.block_address(block) for block in targets]
        jump = Builder(table, like=op)
        chosen = jump.intrinsic(
            "llvm.vc.internal.jump.table", index, *addresses, type=addresses[0].type
        )
        chosen.name = "switch.jt"
        jump.indirect_br(chosen, targets)
        for block in home.successors:
            for phi in block.phis:
                added = [(phi.value_from(home), table)] * targets.count(block)
                first_edge = phi.blocks.index(home) if block is op.default else None
                pairs = enumerate(phi.incoming)
                phi.set_incoming(
                    [p for n, p in pairs if p[1] is not home or n == first_edge] + added
                )
        op.erase()
        self.count("tables")
