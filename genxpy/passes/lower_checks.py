"""`lower-checks`: turns the run-time checks that a plugin inserted into branches to a trap."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.framework import Pass
from genxpy.ir import (
    I1,
    VOID,
    Alloca,
    Attribute,
    Attributes,
    Block,
    Builder,
    Call,
    Constant,
    FloatType,
    Function,
    FunctionType,
    IntType,
    MDNode,
    Module,
    PointerType,
    Value,
    VectorType,
    strip_casts,
    zero,
)


class _Check(NamedTuple):
    arguments: int
    """With one, it is compared with zero."""
    integer_fault: str
    float_fault: str


_CHECKS = {
    "genxpy.check.eq": _Check(2, "ne", "une"),
    "genxpy.check.ne": _Check(2, "eq", "oeq"),
    "genxpy.check.nz": _Check(1, "eq", "oeq"),
    "genxpy.fail.if": _Check(1, "ne", "une"),
}
_TRAP_ATTRIBUTES = Attributes(map(Attribute, ("cold", "noreturn", "nounwind")))


class LowerChecks(Pass):
    """Turn calls of genxpy.check.eq, .ne, .nz and genxpy.fail.if into a branch to a trap."""

    name = "lower-checks"

    def run(self, module: Module) -> None:
        declared = [f for f in module.functions if f.is_declaration and _is_check(f)]
        # All are looked at before any is lowered, so that a bad one leaves the module as it was.
        checks = {op: _check_of(op, f) for f in declared for op in f.users if _calls(op, f)}
        for function in module.definitions if checks else ():
            traps: dict[MDNode | None, Block] = {}
            for block in function.blocks:
                here = [op for op in block.instructions if isinstance(op, Call) and op in checks]
                if here and block is function.entry:
                    _hoist_allocas(block, here[0])
                # From the end, so that each instruction moves to a new block only once.
                tails = [_lower(op, checks[op], traps) for op in reversed(here)]
                for tail in reversed(tails):
                    tail.name = "checked"
        self.count("checks", len(checks))
        for function in declared:
            if not function.use_count:
                function.erase()


def _is_check(function: Function) -> bool:
    return (function.name or "").startswith(("genxpy.check.", "genxpy.fail."))


def _calls(op: Value, function: Function) -> bool:
    return isinstance(op, Call) and strip_casts(op.callee) is function


def _check_of(op: Value, function: Function) -> _Check:
    assert isinstance(op, Call)
    name = ".".join((function.name or "").split(".")[:3])  # what follows tells overloads apart
    check, types = _CHECKS.get(name), [argument.type for argument in op.arguments]
    if check is None:
        fault = f"unknown check '{name}'{did_you_mean(name, _CHECKS)}"
    elif len(types) != check.arguments or types[0] is not types[-1]:
        wanted = "one argument" if check.arguments == 1 else "two arguments of one type"
        fault = f"{name} takes {wanted}, not ({', '.join(map(str, types))})"
    elif not isinstance(types[0].scalar, (IntType, FloatType, PointerType)):
        fault = f"{name} compares integers, floats or pointers, not {types[0]}"
    elif op.use_count and op.type is not types[0]:
        fault = f"{name} returns void or its first argument, not {op.type}"
    else:
        return check
    raise GenxpyError(fault, op.location, op.module.source_line(op.line))


def _hoist_allocas(entry: Block, first_check: Call) -> None:
    """Outside the entry block, an alloca would be allocated at run time."""
    instructions = entry.instructions
    for op in instructions[instructions.index(first_check) :]:
        if isinstance(op, Alloca) and all(isinstance(count, Constant) for count in op.operands):
            op.move_before(first_check)


def _lower(op: Call, check: _Check, traps: dict[MDNode | None, Block]) -> Block:
    """Returns the block that goes on when the check holds."""
    block, failed = op.block, _failure(op, check)
    location = op.metadata.get("dbg")
    if location not in traps:  # one a source line, so that a debugger shows which check failed
        traps[location] = _trap(op)
    tail = block.split_before(op)
    block.terminator.set_operands([failed, traps[location], tail])
    block.terminator.set_metadata("dbg", location)
    if op.use_count:
        op.replace_with(op.arguments[0])
    else:
        op.erase()
    return tail


def _failure(op: Call, check: _Check) -> Value:
    """An i1: whether the check fails in any lane."""
    build, value = Builder.before(op), op.arguments[0]
    other = op.arguments[1] if check.arguments == 2 else zero(value.type)
    failed = value
    if value.type.scalar is not I1 or check is not _CHECKS["genxpy.fail.if"]:
        floats = isinstance(value.type.scalar, FloatType)
        failed = build.compare(check.float_fault if floats else check.integer_fault, value, other)
    if not isinstance(failed.type, VectorType):
        return failed
    if failed.type.count == 1:
        return build.extract_element(failed, 0)
    return build.intrinsic("llvm.genx.any", failed)


def _trap(op: Call) -> Block:
    block = op.function.add_block("trap")
    build = Builder(block, like=op)
    build.call(op.module.declare("llvm.trap", FunctionType(VOID, ()), _TRAP_ATTRIBUTES))
    build.unreachable()
    return block
