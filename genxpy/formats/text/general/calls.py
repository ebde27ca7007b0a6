"""Parses `call`, `invoke` and `callbr` from tokens."""

from __future__ import annotations

from genxpy import ir
from genxpy.formats.text.general.attributes import AttributeParser
from genxpy.formats.text.general.keywords import FLAGS
from genxpy.formats.text.general.metadata import MetadataParser
from genxpy.ir.values.types import LABEL, METADATA

_INTEL = ("llvm.genx.", "llvm.vc.")


class CallParser:
    def __init__(self, attributes: AttributeParser, metadata: MetadataParser) -> None:
        self.lex, self.types, self.values = attributes.lex, attributes.types, metadata.values
        self.attributes, self.metadata = attributes, metadata

    def label(self) -> ir.Value:
        self.lex.expect("label")
        return self.values.value(LABEL)

    def labels(self) -> list[ir.Value]:
        return self.lex.list_of(self.label, "[]")

    def operands(self, brackets: str) -> list[ir.Value]:
        return self.lex.list_of(lambda: self._argument(self.types.value_type()), brackets)

    def _argument(self, type: ir.Type) -> ir.Value:
        if type is METADATA:
            return ir.MetadataOperand(self.metadata.operand())
        return self.values.value(type)

    def call(self, opcode: str, tail: str | None) -> ir.Instruction:
        flags, convention = self.lex.any_of(FLAGS), self.attributes.convention()
        result_attributes = self.attributes.read()
        space, spelt = self.types.address_space(), self.types.type()
        # The callee's type depends on the arguments, so it is read after them.
        callee_place = self.lex.place
        self.values.skip_value()
        self.lex.expect("(")
        arguments: list[ir.Value] = []
        attributes: list[ir.Attributes] = []
        places = []
        for _ in self.lex.items(")"):
            if tail == "musttail" and self.lex.accept("..."):
                continue
            places.append(self.lex.place)
            argument_type = self.types.value_type()
            attributes.append(self.attributes.read())
            arguments.append(self._argument(argument_type))
        if isinstance(spelt, ir.FunctionType):
            type = spelt
            extra = len(arguments) - len(type.parameters)
            if extra < 0 or (extra and not type.variadic):
                raise self.lex.error(f"{len(arguments)} arguments don't fit {type}", callee_place)
            for argument, wanted, place in zip(arguments, type.parameters, places, strict=False):
                self.types.agree("this argument", argument.type, wanted, place)
        else:
            type = ir.FunctionType(spelt, [argument.type for argument in arguments])
        resume = self.lex.previous_end
        self.lex.seek(*callee_place)
        callee = self._callee(type, self.types.function_pointer(type, space))
        self.lex.seek(*resume)

        function_attributes = self.attributes.read(ends_statement=True)
        bundles = []
        if self.lex.accept("["):
            for _ in self.lex.items("]"):
                tag, bundle = self.lex.string(), self.operands("()")
                bundles.append((tag, len(bundle)))
                arguments += bundle
        targets = self._call_targets(opcode)
        signature = ir.Signature(
            type,
            tail,
            convention,
            result_attributes,
            tuple(attributes) if any(attributes) else (),
            function_attributes,
            tuple(bundles),
            len(targets),
        )
        kind = ir.Call if opcode == "call" else ir.Invoke
        return kind(opcode, type.result, [*arguments, *targets, callee], signature, flags)

    def _callee(self, type: ir.FunctionType, pointer: ir.Type) -> ir.Value:
        """As in LLVM 22, a call is enough to declare one of LLVM's own intrinsics."""
        module, name = self.values.module, self.lex.token[1:].strip('"')
        own = self.lex.token[:1] == "@" and name.startswith("llvm.") and not name.startswith(_INTEL)
        if not own or (name in module._symbols and module._symbols[name].line):
            return self.values.value(pointer)
        self.lex.advance()
        version, function = module._version, module.declare(name, type)
        module._version = version  # so an untouched module prints no new line
        if function.name != name:  # one name serves several types, which no `declare` can say
            overloads = (function, module._symbols[name])
            module._added = [added for added in module._added if added not in overloads]
        return function

    def _call_targets(self, opcode: str) -> list[ir.Value]:
        if opcode == "call":
            return []
        self.lex.expect("to")
        normal = self.label()
        if opcode == "callbr":
            return [normal, *self.labels()]
        self.lex.expect("unwind")
        return [normal, self.label()]
