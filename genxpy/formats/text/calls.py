"""Parses `call`, `invoke` and `callbr` from tokens."""

from __future__ import annotations

from genxpy.formats.text.metadata import MetadataParser
from genxpy.ir.instructions.calls import Call, Invoke, Signature
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.attributes import Attributes
from genxpy.ir.values.metadata import MetadataOperand
from genxpy.ir.values.types import LABEL, METADATA, FunctionType, Type
from genxpy.ir.values.value import Value


class CallParser(MetadataParser):
    def _label(self) -> Value:
        self.expect("label")
        return self.value(LABEL)

    def _labels(self) -> list[Value]:
        self.expect("[")
        return [self._label() for _ in self.items("]")]

    def _argument(self, type: Type) -> Value:
        return MetadataOperand(self.metadata()) if type is METADATA else self.value(type)

    def _call(self, opcode: str, tail: str | None) -> Instruction:
        flags, convention, result_attributes = self.flags(), self.convention(), self.attributes()
        space = self.address_space()
        spelt = self.type()
        # The callee's type depends on the arguments, so it is read after them.
        callee_place = self.place
        self.skip_value()
        self.expect("(")
        arguments: list[Value] = []
        attributes: list[Attributes] = []
        places = []
        for _ in self.items(")"):
            if tail == "musttail" and self.accept("..."):
                continue
            places.append(self.place)
            argument_type = self.value_type()
            attributes.append(self.attributes())
            arguments.append(self._argument(argument_type))
        if isinstance(spelt, FunctionType):
            type = spelt
            extra = len(arguments) - len(type.parameters)
            if extra < 0 or (extra and not type.variadic):
                raise self.error(f"{len(arguments)} arguments don't fit {type}", callee_place)
            for argument, wanted, place in zip(arguments, type.parameters, places, strict=False):
                self.agree("this argument", argument.type, wanted, place)
        else:
            type = FunctionType(spelt, [argument.type for argument in arguments])
        resume = self.previous_end
        self.seek(*callee_place)
        if space is None:
            space = self.module.layout.default_space("P")
        callee = self.value(self.pointer_to(type, space))
        self.seek(*resume)

        function_attributes = self.attributes(ends_statement=True)
        bundles = []
        if self.accept("["):
            for _ in self.items("]"):
                tag = self.string()
                self.expect("(")
                bundle = [self._argument(self.value_type()) for _ in self.items(")")]
                bundles.append((tag, len(bundle)))
                arguments += bundle
        targets = self._call_targets(opcode)
        signature = Signature(
            type,
            tail,
            convention,
            result_attributes,
            tuple(attributes) if any(attributes) else (),
            function_attributes,
            tuple(bundles),
            len(targets),
        )
        kind = Call if opcode == "call" else Invoke
        return kind(opcode, type.result, [*arguments, *targets, callee], signature, flags)

    def _call_targets(self, opcode: str) -> list[Value]:
        if opcode == "call":
            return []
        self.expect("to")
        normal = self._label()
        if opcode == "callbr":
            return [normal, *self._labels()]
        self.expect("unwind")
        return [normal, self._label()]
