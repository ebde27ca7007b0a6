"""Translates methods that work on integers and arrays of them from Python to LLVM IR.

The search for races visits every byte of every access. It is written once, in Python, and runs as
that for a small launch, which would not repay a compiler's start. An attribute of the object is an
`int` or a flat `memoryview`. Nothing checks an index once it is compiled, and no value may need
more than 64 bits.
"""

from __future__ import annotations

import ast
import ctypes
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from genxpy import libllvm
from genxpy.runtime.machine_code import machine_code

_BINARY = {
    ast.Add: "add nsw", ast.Sub: "sub nsw", ast.Mult: "mul nsw", ast.FloorDiv: "udiv",
    ast.Mod: "urem", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl",
    ast.RShift: "ashr",
}  # fmt: skip
_COMPARE = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "slt", ast.LtE: "sle", ast.Gt: "sgt", ast.GtE: "sge",
}  # fmt: skip
_Fields = tuple[tuple[str, int], ...]
"""Each attribute, with the bytes of its elements, or 0 if it is a number."""


def call_compiled(method: Any, argument: int) -> int:
    """As `method(argument)`, for a bound method. Other threads run meanwhile."""
    state = vars(method.__self__)
    cls: type = type(method.__self__)
    fields = tuple([(name, getattr(value, "itemsize", 0)) for name, value in state.items()])
    slots = np.array(
        [np.asarray(state[name]).ctypes.data if size else state[name] for name, size in fields],
        np.int64,
    )
    result = _compiled(cls, method.__name__, fields)(slots.ctypes.data, argument)
    state.update(
        {name: slot for (name, n), slot in zip(fields, slots.tolist(), strict=True) if not n}
    )
    return result


@cache
def _compiled(cls: type, entry: str, fields: _Fields) -> Callable[[int, int], int]:
    texts: dict[str, str] = {}
    pending = [entry]
    while pending:
        if (name := pending.pop()) not in texts:
            function = _Function(getattr(cls, name), fields)
            texts[name] = function.text("" if name == entry else "internal")
            pending += function.callees
    code = machine_code("\n".join(texts.values()), is_hot=True, is_scalar=True)
    address = libllvm.link_into_process(code, {}, [entry])[entry]
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)(address)


class _Function:
    """Every value is an `i64`, and every variable a stack slot."""

    def __init__(self, function: Any, fields: _Fields) -> None:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        assert isinstance(tree, ast.FunctionDef)
        self._name, self._constants = tree.name, function.__globals__
        self._fields = {name: (index, size) for index, (name, size) in enumerate(fields)}
        self._parameters = [parameter.arg for parameter in tree.args.args[1:]]
        self._variables = dict.fromkeys(self._parameters)
        self._lines = [f"store i64 %arg.{name}, ptr %{name}" for name in self._parameters]
        self._numbers = count()
        self._loops: list[tuple[str, str]] = []
        self.callees: list[str] = []
        self._block(tree.body)

    def text(self, linkage: str) -> str:
        parameters = "".join(f", i64 %arg.{name}" for name in self._parameters)
        head = f"define {linkage} i64 @{self._name}(ptr noalias %self{parameters}) nounwind {{"
        slots = [f"%{name} = alloca i64" for name in self._variables]
        return "\n".join([head, *slots, *self._lines, "ret i64 0", "}"])

    def _fresh(self) -> str:
        return f"t.{next(self._numbers)}"

    def _emit(self, text: str) -> str:
        self._lines.append(f"%{(name := self._fresh())} = {text}")
        return f"%{name}"

    def _end(self, terminator: str, following: str | None = None) -> None:
        self._lines += [terminator, f"{following or self._fresh()}:"]

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Assign(targets, value):
                given = self._value(value)
                for target in targets:
                    self._assign(target, given)
            case ast.AugAssign(target, op, value):
                self._assign(target, self._value(ast.BinOp(target, op, value)))
            case ast.Return(value):
                self._end(f"ret i64 {self._value(value) if value else 0}")
            case ast.Continue() | ast.Break():
                self._end(f"br label %{self._loops[-1][isinstance(node, ast.Break)]}")
            case ast.If(test, body, other):
                yes, no, end = self._fresh(), self._fresh(), self._fresh()
                self._branch(test, yes, no, yes)
                self._block(body)
                self._end(f"br label %{end}", no)
                self._block(other)
                self._end(f"br label %{end}", end)
            case ast.While(test, body, []):
                self._loop(test, body, [])
            case ast.For(target, ast.Call(ast.Name("range"), [*first, last]), body, []):
                limit = ast.Name(self._fresh())
                self._assign(limit, self._value(last))
                self._assign(target, self._value(*first) if first else "0")
                step = ast.AugAssign(target, ast.Add(), ast.Constant(1))  # type: ignore[arg-type]
                self._loop(ast.Compare(target, [ast.Lt()], [limit]), body, [step])
            case _:
                raise NotImplementedError(ast.unparse(node))

    def _loop(self, test: ast.expr, body: list[ast.stmt], step: list[ast.stmt]) -> None:
        head, inside, latch, end = (self._fresh() for _ in range(4))
        self._end(f"br label %{head}", head)
        self._branch(test, inside, end, inside)
        self._loops.append((latch, end))
        self._block(body)
        self._loops.pop()
        self._end(f"br label %{latch}", latch)
        self._block(step)
        self._end(f"br label %{head}", end)

    def _branch(self, node: ast.expr, yes: str, no: str, following: str) -> None:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                self._branch(operand, no, yes, following)
            case ast.Compare(value, [ast.In()], [ast.Tuple(choices)]):
                tests: list[ast.expr] = [ast.Compare(value, [ast.Eq()], [c]) for c in choices]
                self._branch(ast.BoolOp(ast.Or(), tests), yes, no, following)
            case ast.BoolOp(op, [*others, last]):
                for other in others:
                    more = self._fresh()
                    targets = (more, no) if isinstance(op, ast.And) else (yes, more)
                    self._branch(other, *targets, more)
                self._branch(last, yes, no, following)
            case _:
                flag = self._emit(f"icmp ne i64 {self._value(node)}, 0")
                self._end(f"br i1 {flag}, label %{yes}, label %{no}", following)

    def _place(self, node: ast.expr) -> tuple[str, str]:
        """The type and the address of a variable, an attribute or an element."""
        match node:
            case ast.Name(name):
                self._variables[name] = None
                return "i64", f"%{name}"
            case ast.Attribute(ast.Name("self"), name):
                slot = self._fields[name][0]
                return "i64", self._emit(f"getelementptr i64, ptr %self, i64 {slot}")
            case ast.Subscript(ast.Attribute(_, name) as array, index):
                type, at = f"i{8 * self._fields[name][1]}", self._value(index)
                base = self._emit(f"load ptr, ptr {self._place(array)[1]}")
                return type, self._emit(f"getelementptr inbounds {type}, ptr {base}, i64 {at}")
        raise NotImplementedError(ast.unparse(node))

    def _assign(self, target: ast.expr, value: str) -> None:
        type, address = self._place(target)
        value = value if type == "i64" else self._emit(f"trunc i64 {value} to {type}")
        self._lines.append(f"store {type} {value}, ptr {address}")

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int() as number):
                return str(int(number))
            case ast.Name(name) if name not in self._variables:
                return str(int(self._constants[name]))
            case ast.UnaryOp(ast.USub(), operand):
                return self._emit(f"sub i64 0, {self._value(operand)}")
            case ast.BinOp(a, op, b):
                return self._emit(f"{_BINARY[op.__class__]} i64 {self._value(a)}, {self._value(b)}")
            case ast.Compare(a, [test], [b]):
                operands = f"{self._value(a)}, {self._value(b)}"
                flag = self._emit(f"icmp {_COMPARE[test.__class__]} i64 {operands}")
                return self._emit(f"zext i1 {flag} to i64")
            case ast.IfExp(condition, a, b):
                result = ast.Name(self._fresh())
                self._statement(
                    ast.If(condition, [ast.Assign([result], a)], [ast.Assign([result], b)])
                )
                return self._value(result)
            case ast.Call(ast.Name("min" | "max" as name), [a, b]):
                operands = f"i64 {self._value(a)}, i64 {self._value(b)}"
                return self._emit(f"call i64 @llvm.s{name}.i64({operands})")
            case ast.Call(ast.Attribute(ast.Name("self"), name), arguments):
                self.callees.append(name)
                operands = "".join(f", i64 {self._value(argument)}" for argument in arguments)
                return self._emit(f"call i64 @{name}(ptr %self{operands})")
        type, address = self._place(node)
        loaded = self._emit(f"load {type}, ptr {address}")
        widen = "zext" if type == "i8" else "sext"
        return loaded if type == "i64" else self._emit(f"{widen} {type} {loaded} to i64")
