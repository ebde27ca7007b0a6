"""`strip-debug`: removes debug information and debugger traps."""

from __future__ import annotations

from genxpy.framework import Pass
from genxpy.genx import Operation
from genxpy.ir import Call, Function, Instruction, MDNode, Module

_ATTACHMENTS = ("dbg", "DIAssignID", "heapallocsite")
_NAMED = ("llvm.dbg.", "llvm.debugify", "llvm.gcov")
_FLAGS = ("Debug Info Version", "Dwarf Version", "CodeView", "debug-info-assignment-tracking")


class StripDebug(Pass):
    """Remove debug intrinsics, records, locations and types, and calls of llvm.debugtrap."""

    name = "strip-debug"

    def run(self, module: Module) -> None:
        version = module.version
        emptied: set[MDNode] = set()
        for function in module.definitions:
            for op in function.instructions:
                self._strip(op, emptied)
        for value in module.globals:
            value.set_metadata("dbg", None)
            if (
                isinstance(value, Function)
                and _is_for_debugger(value.operation)
                and not value.use_count
            ):
                value.erase()
        _strip_named_metadata(module)
        if module.version != version:
            module.drop_unused_metadata()

    def _strip(self, op: Instruction, emptied: set[MDNode]) -> None:
        """`emptied` gathers the loop nodes that held only locations. Latches may share one."""
        if op.records:
            self.count("records", len(op.records))
            op.records = ()
        if isinstance(op, Call) and _is_for_debugger(op.operation) and not op.use_count:
            self.count("calls")
            op.erase()
            return
        for kind, node in op.metadata.items():
            if kind in _ATTACHMENTS:
                self.count("locations", kind == "dbg")
                op.set_metadata(kind, None)
            elif kind == "llvm.loop":
                if _strip_loop(node) and node.operands == (node,):
                    emptied.add(node)
                if node in emptied:
                    op.set_metadata(kind, None)


def _strip_loop(loop: MDNode) -> bool:
    """A loop's node, and those of its follow-up loops, hold where it starts and ends."""
    stack, seen, changed = [loop], {loop}, False
    while stack:
        node = stack.pop()
        kept = [item for item in node.operands if not (isinstance(item, MDNode) and item.kind)]
        if len(kept) < len(node.operands) and not node.inline:
            node.set_operands(kept)
            changed = True
        for item in kept:
            if isinstance(item, MDNode) and item not in seen:
                seen.add(item)
                stack.append(item)
    return changed


def _is_for_debugger(record: Operation | None) -> bool:
    return record is not None and not record.traits.isdisjoint(("debug", "breakpoint"))


def _strip_named_metadata(module: Module) -> None:
    for name, nodes in module.named_metadata.items():
        if name.startswith(_NAMED):
            module.set_named_metadata(name, None)
        elif name == "llvm.module.flags":
            kept = [n for n in nodes if len(n.operands) < 2 or n.operands[1] not in _FLAGS]
            if len(kept) < len(nodes):
                module.set_named_metadata(name, kept or None)
