"""Replaces values that very wide phis use, so that each phi is rewritten once and not once each."""

from __future__ import annotations

from genxpy.ir import Builder, Freeze, Instruction, Phi, Value

_WIDE = 256


class Replacements:
    """Until `finish`, a replaced instruction stays in place for its wide phis alone."""

    def __init__(self) -> None:
        # A `freeze` of each replacement keeps that alive, and follows it if it is replaced in turn.
        self._pending: dict[Instruction, Freeze] = {}
        self.held: set[Instruction] = set()
        """The instructions that wait, and their `freeze`s. Nothing else may rewrite them."""

    def replace(self, op: Instruction, value: Value) -> None:
        users = op.users
        if not any(map(_is_wide, users)) or value in users:
            op.replace_with(value)
            return
        if isinstance(value, Instruction) and value.is_erased:
            Builder.before(op).insert(value)
        holder = self._pending[op] = Builder.before(op).freeze(value)
        self.held.update((op, holder))
        for user in users:
            if not _is_wide(user):
                user.set_operands([value if v is op else v for v in user.operands])

    def finish(self) -> None:
        pending, self._pending = self._pending, {}
        self.held.clear()
        values: dict[Value, Value] = {
            op: holder.source for op, holder in pending.items() if not holder.is_erased
        }
        for phi in {user: None for op in values for user in op.users if _is_wide(user)}:
            phi.set_operands([values.get(v, v) for v in phi.operands])
        for op, holder in pending.items():
            if not holder.is_erased:
                if not op.is_erased:
                    op.replace_with(holder.source)
                holder.erase()


def _is_wide(user: Value) -> bool:
    return type(user) is Phi and len(user.operands) > _WIDE
